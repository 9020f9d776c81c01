package server

import (
	"cmp"
	"fmt"
	"strings"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

var plainWords = map[string]string{
	"cpu_stop": "Idle cores", "cpu_under": "Too many cores", "cpu_serial": "A serial job on several cores", "cpu_over": "Too few cores",
	"mem_under": "Too much memory", "mem_over": "Too little memory", "node_idle": "An idle node", "fragmented": "Spread over too many nodes",
	"time_under": "Too long a time limit", "time_out": "Out of time", "repeat_failure": "The same failure again", "held": "Held",
	"restart_failed": "Failed after a restart", "restart_short": "Ended soon after a restart",
	"restart_held": "Held after a restart", "restart_problem": "Not restarted as planned",
	"gpu_idle": "Idle GPUs", "gpu_under": "Little use of GPUs", "phases": "Unlike phases",
	"none": "not mailed", "mail": "mailed", "warn": "warned", "resize": "restarted", "cancel": "cancelled",
}

// mailActions claim no delivery: the end of the line says what became of the mail.
var mailActions = map[string]string{"mail": "advice", "warn": "a warning"}

var kindAndAction = text.Pattern(`([a-z_]+)  (would )?([a-z]+)  `)

// plain words a line of the log for people who do not know its kinds and actions.
func plain(line string) string {
	m := kindAndAction().FindStringSubmatch(line)
	if m == nil || plainWords[m[1]] == "" {
		return line
	}
	action := cmp.Or(mailActions[m[3]], plainWords[m[3]], m[3])
	if m[2] != "" {
		action = "would have been " + cmp.Or(plainWords[m[3]], m[3])
	}
	return strings.Replace(line, m[0], plainWords[m[1]]+": "+action+". ", 1)
}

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
	if e.GPUs > 0 {
		gauges = append(gauges, of("GPUs", e.GPUsUsed.Value, float64(e.GPUs), e.GPUsUsed.Known, e.Labels.GPUs, report.Figure))
	}
	return gauges
}
