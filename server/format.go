package server

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
)

// wasteOf is what the list is ranked by. A running job has only its idle cores so far.
func wasteOf(r service.Ranked) string {
	if !r.Waste.Known {
		return "–"
	}
	return report.Figure(r.Waste.Value)
}

// gauge is one resource of a job, as a bar with its figures.
type gauge struct {
	Label, Text string
	// Percent is the bar's length. Without Known there is none.
	Percent float64
	Known   bool
	Gap     string
}

func gaugesOf(e entry) []gauge {
	of := func(label string, used, asked float64, measured bool, gap any, write func(float64) string) gauge {
		g := gauge{Label: label, Text: "–", Gap: fmt.Sprint(gap), Known: measured && asked > 0}
		if measured {
			g.Text = write(used)
		}
		if asked > 0 {
			g.Text = g.Text + " of " + write(asked)
			g.Percent = min(100*used/asked, 100)
		}
		return g
	}
	load, measured := e.Load()
	gauges := []gauge{
		of("Cores", load, float64(e.CoresChosen()), measured, e.Labels.Cores, report.Figure),
		of("Memory", float64(e.MemPeak), float64(e.Mem), e.MemPeak > 0, e.Labels.Memory, func(n float64) string { return job.Bytes(n).String() }),
		of("Time", float64(e.Elapsed.Value), float64(e.TimeLimit), e.Elapsed.Known, e.Labels.Time, func(n float64) string { return job.Seconds(n).String() }),
	}
	if e.ThreadsNote() != "" {
		gauges[0] = of("Physical cores", load, float64(e.PhysicalCores()), measured, e.Labels.Cores, report.Figure)
	}
	if bound, peak := e.MemBound(); bound != "" {
		gauges[1] = of("Memory", float64(peak), float64(e.Mem), true, e.Labels.Memory, func(n float64) string { return job.Bytes(n).String() })
		gauges[1].Text = bound + " " + gauges[1].Text
	}
	if e.GPUs > 0 {
		gauges = append(gauges, of("GPUs", e.GPUsUsed.Value, float64(e.GPUs), e.GPUsUsed.Known, e.Labels.GPUs, report.Figure))
	}
	return gauges
}

// gpuGauges are a device's use and its memory.
func gpuGauges(row job.GPURow) []gauge {
	use := gauge{Text: row.Use, Percent: 100 * row.Busy, Known: true}
	if row.IsUntouched {
		use.Text, use.Gap = "untouched", string(advice.TooMuch)
	}
	return []gauge{use, {Text: cmp.Or(row.Memory, "–"), Percent: 100 * row.MemShare, Known: row.MemShare > 0}}
}

func chargeOf(e entry) string { return report.JobCharge(&e.Job, e.Cost, e.Currency) }

// describeRequest has the resources that a recommendation changes, or all if it changes none.
func describeRequest(w service.Evaluated) string {
	asked := job.Recommended{Cores: w.Request.Cores, Mem: w.Request.Mem, Time: max(w.Request.Time, 0), GPUs: w.Request.GPUs}
	if !w.IsWorthChanging {
		return asked.String()
	}
	var changed job.Recommended
	if w.Recommended.Nodes > 0 {
		changed.Nodes = len(w.Last.Nodes)
	}
	if w.Recommended.Cores > 0 {
		changed.Cores = asked.Cores
	}
	if w.Recommended.Mem > 0 {
		changed.Mem = asked.Mem
	}
	if w.Recommended.Time > 0 {
		changed.Time = asked.Time
	}
	if w.Recommended.GPUs > 0 || w.Recommended.GPUType != "" {
		changed.GPUs = asked.GPUs
	}
	return changed.String()
}

// describeStates has the most frequent first, as in "22 completed, 2 out of memory".
func describeStates(counts map[job.State]int) string {
	states := slices.SortedFunc(maps.Keys(counts), func(a, b job.State) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	parts := make([]string, len(states))
	for i, state := range states {
		parts[i] = report.Figure(float64(counts[state])) + " " + strings.ReplaceAll(string(state), "_", " ")
	}
	return strings.Join(parts, ", ")
}

func describeKind(w service.Evaluated) string {
	if p := w.Last.Pipeline(); p.Engine != "" {
		return p.Engine.Title() + " " + p.Noun()
	}
	return map[workload.Kind]string{workload.ByArray: "array", workload.ByScript: "script", workload.ByName: "jobs of one name"}[w.Kind]
}
