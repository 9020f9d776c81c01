package server

import (
	"cmp"
	"strings"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

var actionNames = map[job.Action]string{
	job.NoAction: "not mailed", job.Mail: "mailed", job.Warn: "warned", job.Resize: "restarted", job.Cancel: "cancelled",
	job.Change: "changed", job.Restore: "put back",
}

// mailNames claim no delivery: a decision's details say what became of the mail.
var mailNames = map[job.Action]string{job.Mail: "advice", job.Warn: "a warning"}

// describeDecision explains an entry of the log for people who do not know its kinds and actions.
func describeDecision(d api.Decision) string {
	if d.Kind.Title() == "" {
		return d.Text
	}
	action := cmp.Or(mailNames[d.Action], actionNames[d.Action], string(d.Action))
	if d.Would != "" {
		action = "would have been " + cmp.Or(actionNames[d.Would], string(d.Would))
	}
	return d.Kind.Title() + ": " + action + ". " + d.Details
}

// Happened is describeDecision for a reader who may not be the job's owner.
func (v view) Happened(d api.Decision) string {
	const maxLength = 1000
	return v.About(d.User, text.Clip(text.Visible(describeDecision(d)), maxLength))
}

// KindName names a kind of advice.
func (view) KindName(kind job.Kind) string { return cmp.Or(kind.Title(), string(kind)) }

// Lines makes a text visible, and keeps its line ends.
func (view) Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = text.Visible(line)
	}
	return strings.Join(lines, "\n")
}
