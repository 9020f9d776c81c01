package server

import (
	"cmp"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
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

func describeMessage(m api.OutboxEntry) string {
	if m.Decision == nil {
		return m.About
	}
	return "job " + m.Decision.Job + ": " + describeDecision(*m.Decision)
}
