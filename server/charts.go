package server

import (
	"html/template"
	"math"
	"slices"

	"github.com/go-analyze/charts"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
)

// chart is a drawing, and the same in words for those who cannot see it.
type chart struct {
	Title, AltText string
	SVG            template.HTML
}

const chartWidth, chartHeight = 460, 230

// The colours of use, of what was asked for and not used, of what is advised, and of the rest.
const usedColour, askedColour, advisedColour, otherColour = "#1f6fb2", "#e08a12", "#1e6b34", "#9aa5b1"

func palette(colours ...string) charts.ColorPalette {
	var parsed []charts.Color
	for _, colour := range colours {
		parsed = append(parsed, charts.ParseColor(colour))
	}
	return charts.GetTheme(charts.ThemeLight).WithSeriesColors(parsed)
}

// draw may be given only our own words and figures: the library escapes nothing.
func draw(paint func(*charts.Painter) error) template.HTML {
	p := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: chartWidth, Height: chartHeight})
	if paint(p) != nil {
		return ""
	}
	svg, _ := p.Bytes()
	return template.HTML(svg)
}

var labelFont = charts.FontStyle{FontSize: 11}

// axisTo runs from zero in four round steps.
func axisTo(peak float64) charts.ValueAxisOption {
	const steps = 4
	step := math.Pow(10, math.Floor(math.Log10(max(peak, 0.4)/steps)))
	for _, times := range []float64{1, 2, 3, 4, 5, 6, 8, 10} {
		if step*times*steps >= peak {
			step *= times
			break
		}
	}
	return charts.ValueAxisOption{Min: new(0.0), Max: new(step * steps), LabelCount: steps + 1, LabelFontStyle: labelFont, ValueFormatter: report.Figure}
}

func gib(b job.Bytes) float64 { return float64(b) / float64(job.GiB) }

// usageCharts set a job's use against its request, over its run where agents saw that.
func usageCharts(j job.Job, course *job.Course) []chart {
	load, measured := j.Load()
	cores := []float64{load}
	memory := []float64{gib(j.MemPeak)}
	var labels []string
	if course != nil {
		cores, memory = course.Used, nil
		for i, b := range course.Mem {
			memory = append(memory, gib(b))
			labels = append(labels, roundDuration(course.Step*job.Seconds(i)))
		}
	}
	var drawn []chart
	all := gaugesOf(entry{Job: j})
	if measured && j.Cores > 0 {
		drawn = append(drawn, chart{"Cores", "On average " + all[0].Text + " " + j.CoresWord() + " were busy.", againstRequest(cores, float64(j.PhysicalCores()), labels, "Mean use")})
	}
	if j.MemPeak > 0 && j.Mem > 0 {
		drawn = append(drawn, chart{"Memory, in GiB", "At its peak it used " + all[1].Text + ".", againstRequest(memory, gib(j.Mem), labels, "Peak use")})
	}
	return drawn
}

func roundDuration(s job.Seconds) string {
	switch {
	case s >= 3600:
		return report.Figure(float64(s)/3600) + " h"
	case s >= 120:
		return report.Figure(math.Round(float64(s)/60)) + " min"
	}
	return report.Figure(math.Round(float64(s))) + " s"
}

// againstRequest draws lines over time, or without labels two bars.
func againstRequest(used []float64, asked float64, labels []string, single string) template.HTML {
	axis := axisTo(max(slices.Max(used), asked) * 1.02)
	if labels == nil {
		o := charts.NewBarChartOptionWithData([][]float64{used, {asked}})
		o.Theme = palette(usedColour, askedColour)
		o.ValueAxis = []charts.ValueAxisOption{axis}
		o.Legend = charts.LegendOption{SeriesNames: []string{single, "Requested"}, FontStyle: labelFont}
		o.CategoryAxis.Labels = []string{" "}
		return draw(func(p *charts.Painter) error { return p.BarChart(o) })
	}
	o := lines(labels, axis, []string{"Used", "Requested"}, used, slices.Repeat([]float64{asked}, len(used)))
	return draw(func(p *charts.Painter) error { return p.LineChart(o) })
}

// lines has up to three series: use, the request, and what is advised.
func lines(labels []string, axis charts.ValueAxisOption, names []string, series ...[]float64) charts.LineChartOption {
	o := charts.NewLineChartOptionWithData(series)
	o.Theme = palette(usedColour, askedColour, advisedColour)
	o.YAxis = []charts.YAxisOption{axis}
	o.Symbol = charts.Symbol{Shape: charts.SymbolNone}
	o.LineStrokeWidth = 2.5
	o.XAxis = charts.XAxisOption{Labels: labels, LabelCount: min(5, len(labels)), BoundaryGap: new(false), LabelFontStyle: labelFont}
	o.Legend = charts.LegendOption{SeriesNames: names, FontStyle: labelFont}
	return o
}

// gpuCharts has one for each of a job's first devices: over its run where agents saw that, and else in all.
func gpuCharts(j job.Job, course *job.Course) (drawn []chart) {
	const maxCharts = 8
	percent := charts.ValueAxisOption{Min: new(0.0), Max: new(100.0), LabelCount: 5, LabelFontStyle: labelFont, ValueFormatter: report.Figure}
	names := []string{"Busy, in %", "Memory, in %"}
	for _, d := range j.GPUDevices[:min(len(j.GPUDevices), maxCharts)] {
		alone := j
		alone.GPUDevices = []job.GPUDevice{d}
		row := alone.GPURows()[0]
		c := chart{Title: row.Name, AltText: row.Name + " was " + row.String() + "."}
		busy, memory, labels := deviceCourse(d, course)
		if labels != nil {
			o := lines(labels, percent, names[:min(len(memory), 1)+1], slices.DeleteFunc([][]float64{busy, memory}, func(s []float64) bool { return s == nil })...)
			c.SVG = draw(func(p *charts.Painter) error { return p.LineChart(o) })
		} else {
			o := charts.NewBarChartOptionWithData([][]float64{{100 * row.Busy}, {100 * row.MemShare}})
			o.Theme, o.ValueAxis, o.CategoryAxis.Labels = palette(usedColour, askedColour), []charts.ValueAxisOption{percent}, []string{" "}
			o.Legend = charts.LegendOption{SeriesNames: names, FontStyle: labelFont}
			c.SVG = draw(func(p *charts.Painter) error { return p.BarChart(o) })
		}
		drawn = append(drawn, c)
	}
	return drawn
}

// deviceCourse is in percent. It has no labels where no agent saw the device, and no memory where its size is unknown.
func deviceCourse(d job.GPUDevice, course *job.Course) (busy, memory []float64, labels []string) {
	if course == nil {
		return nil, nil, nil
	}
	at := slices.IndexFunc(course.GPUs, func(g job.GPUCourse) bool { return g.ID == d.ID && g.Node == d.Node })
	if at < 0 {
		return nil, nil, nil
	}
	for i, share := range course.GPUs[at].Busy {
		busy = append(busy, 100*share)
		labels = append(labels, roundDuration(course.Step*job.Seconds(i)))
		if d.MemTotal > 0 {
			memory = append(memory, 100*float64(course.GPUs[at].Mem[i])/float64(d.MemTotal))
		}
	}
	return busy, memory, labels
}

// monthChart stacks each month's core-hours.
func monthChart(trend []report.Usage) template.HTML {
	series := make([][]float64, 3)
	peak := 0.0
	var labels []string
	for _, u := range trend {
		for i, hours := range []float64{u.Cores.Used, u.Cores.Unused(), max(u.CoreHours-u.Cores.Requested, 0)} {
			series[i] = append(series[i], hours)
		}
		labels = append(labels, u.Name)
		peak = max(peak, u.CoreHours)
	}
	o := charts.NewBarChartOptionWithData(series)
	o.Theme, o.StackSeries, o.ValueAxis = palette(usedColour, askedColour, otherColour), new(true), []charts.ValueAxisOption{axisTo(peak)}
	o.CategoryAxis = charts.CategoryAxisOption{Labels: labels, LabelFontStyle: labelFont}
	o.Legend = charts.LegendOption{SeriesNames: []string{"Used", "Idle", "Not measured"}, FontStyle: labelFont}
	return draw(func(p *charts.Painter) error { return p.BarChart(o) })
}
