package server

import (
	"fmt"
	"slices"

	"github.com/go-analyze/charts"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// runMeasure is one resource of a workload's runs.
type runMeasure struct {
	title string
	// of returns a run's use and request. The use is 0 where it is unknown.
	of      func(job.Job) (used, asked float64)
	advised float64
}

// runCharts set each run's use against its request, and against what is advised.
func runCharts(w service.WorkloadRuns) (drawn []chart) {
	advised := w.Recommended
	if !w.IsWorthChanging {
		advised = job.Recommended{}
	}
	unit, unitName := job.Seconds(3600), "hours"
	if w.Last.TimeLimit > 0 && w.Last.TimeLimit <= 2*unit {
		unit, unitName = 60, "minutes"
	}
	for _, m := range []runMeasure{
		{"Cores", func(j job.Job) (float64, float64) {
			load, _ := j.Load()
			return load, float64(j.CoresChosen())
		}, float64(advised.Cores)},
		{"Memory, in GiB", func(j job.Job) (float64, float64) { return gib(j.MemPeak), gib(j.Mem) }, gib(advised.Mem)},
		{"Time, in " + unitName, func(j job.Job) (float64, float64) {
			return float64(j.Elapsed.Value / unit), float64(max(j.TimeLimit, 0) / unit)
		}, float64(advised.Time / unit)},
		{"GPUs", func(j job.Job) (float64, float64) { return j.GPUsUsed.Value, float64(j.GPUs) }, float64(advised.GPUs)},
	} {
		if c, isMeasured := m.chart(w.History); isMeasured {
			drawn = append(drawn, c)
		}
	}
	return drawn
}

func (m runMeasure) chart(runs []service.Ranked) (chart, bool) {
	var used, asked []float64
	var labels []string
	for _, run := range runs {
		if use, request := m.of(run.Job); use > 0 && run.State != job.Running {
			used, asked = append(used, use), append(asked, request)
			labels = append(labels, run.Start.Local().Format("2 Jan"))
		}
	}
	if len(used) == 0 {
		return chart{}, false
	}
	last := asked[len(asked)-1]
	c := chart{Title: m.title, AltText: fmt.Sprintf("%s used from %s to %s, and the last asked for %s.",
		text.Count(len(used), "run"), report.Figure(slices.Min(used)), report.Figure(slices.Max(used)), report.Figure(last))}
	if len(used) == 1 {
		c.SVG = againstRequest(used, last, nil, "Used")
		return c, true
	}
	names, series := []string{"Used", "Requested"}, [][]float64{used, asked}
	if m.advised > 0 {
		names, series = append(names, "Advised"), append(series, slices.Repeat([]float64{m.advised}, len(used)))
	}
	o := lines(labels, axisTo(max(slices.Max(used), slices.Max(asked), m.advised)*1.02), names, series...)
	o.SeriesList[0].Symbol = charts.Symbol{Shape: charts.SymbolDot}
	o.LineStrokeWidth = 1.5
	o.XAxis.LabelCount = min(len(labels), 3)
	c.SVG = draw(func(p *charts.Painter) error { return p.LineChart(o) })
	return c, true
}
