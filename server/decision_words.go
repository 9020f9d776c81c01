package server

import (
	"cmp"
	"strings"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

var kindNames = map[job.Kind]string{
	job.CPUStop: "Idle cores", job.CPUUnder: "Too many cores", job.CPUSerial: "A serial job on several cores", job.CPUOver: "Too few cores",
	job.MemUnder: "Too much memory", job.MemOver: "Too little memory", job.NodeIdle: "An idle node", job.Fragmented: "Spread over too many nodes",
	job.TimeUnder: "Too long a time limit", job.TimeOut: "Out of time", job.RepeatFailure: "The same failure again", job.Held: "Held",
	job.FailureStorm: "Many failures in a row", job.CostlyFailure: "A long job failed",
	job.RestartFailed: "Failed after a restart", job.RestartShort: "Ended soon after a restart",
	job.RestartHeld: "Held after a restart", job.RestartProblem: "Not restarted as planned",
	job.GPUIdle: "Idle GPUs", job.GPUUnder: "Little use of GPUs", job.Phases: "Uneven phases", job.TooShort: "Jobs of seconds",
	job.WaitingResize: "A waiting job's request", job.WaitingRestored: "A waiting job's old request",
	job.ScriptErrors: "Errors in the script",
}

var actionNames = map[job.Action]string{
	job.NoAction: "not mailed", job.Mail: "mailed", job.Warn: "warned", job.Resize: "restarted", job.Cancel: "cancelled",
	job.Change: "changed", job.Restore: "put back",
}

// mailNames claim no delivery: a decision's details say what became of the mail.
var mailNames = map[job.Action]string{job.Mail: "advice", job.Warn: "a warning"}

// describeDecision explains an entry of the log for people who do not know its kinds and actions.
func describeDecision(d api.Decision) string {
	if kindNames[d.Kind] == "" {
		return d.Text
	}
	action := cmp.Or(mailNames[d.Action], actionNames[d.Action], string(d.Action))
	if d.Would != "" {
		action = "would have been " + cmp.Or(actionNames[d.Would], string(d.Would))
	}
	return kindNames[d.Kind] + ": " + action + ". " + d.Details
}

// Happened is describeDecision for a reader who may not be the job's owner.
func (v view) Happened(d api.Decision) string {
	const maxLength = 1000
	return v.About(d.User, text.Clip(text.Visible(describeDecision(d)), maxLength))
}

// KindName names a kind of advice.
func (view) KindName(kind job.Kind) string { return cmp.Or(kindNames[kind], string(kind)) }

// Lines makes a text visible, and keeps its line ends.
func (view) Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = text.Visible(line)
	}
	return strings.Join(lines, "\n")
}
