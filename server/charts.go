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

// The colours of use, of what was asked for and not used, and of the rest.
const usedColour, askedColour, otherColour = "#1f6fb2", "#e08a12", "#9aa5b1"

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

// usageCharts set a job's use against its request, over its run where agents saw that.
func usageCharts(j job.Job, course *job.Course) []chart {
	gib := func(b job.Bytes) float64 { return float64(b) / float64(job.GiB) }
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
	o := charts.NewLineChartOptionWithData([][]float64{used, slices.Repeat([]float64{asked}, len(used))})
	o.Theme = palette(usedColour, askedColour)
	o.YAxis = []charts.YAxisOption{axis}
	o.Symbol = charts.Symbol{Shape: charts.SymbolNone}
	o.LineStrokeWidth = 2.5
	o.XAxis = charts.XAxisOption{Labels: labels, LabelCount: 5, BoundaryGap: new(false), LabelFontStyle: labelFont}
	o.Legend = charts.LegendOption{SeriesNames: []string{"Used", "Requested"}, FontStyle: labelFont}
	return draw(func(p *charts.Painter) error { return p.LineChart(o) })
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
