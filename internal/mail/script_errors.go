package mail

import (
	"cmp"
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// ScriptErrors is what the linter found in a job's script. It is zero for other kinds.
type ScriptErrors struct {
	// Count is in words, as in "2 errors".
	Count string
	List  []job.ScriptError
	// Part is the engine's word for Entry.Work, such as rule, or "" if its name is lost.
	Part string
}

func (e *Entry) addScriptErrors(a job.Alert, title string) {
	if a.Kind != job.ScriptErrors {
		return
	}
	const maxLength = 400
	e.Errors.Count = text.Count(len(a.Errors), "error")
	if len(a.Errors) == 1 {
		e.Errors.Count = "an error"
	}
	if pipeline := cmp.Or(a.Pipeline, a.Job.Pipeline()); pipeline.Rule != "" {
		e.Errors.Part = pipeline.Noun()
	}
	e.Facts = []fact{{"Job", title}, {"Owner", e.User}}
	for _, found := range a.Errors {
		found.Rule = shown(found.Rule)
		found.Source = shown(strings.TrimSpace(found.Source))
		found.Message = text.Clip(text.Visible(found.Message), maxLength)
		found.Fix = text.Clip(text.Visible(found.Fix), maxLength)
		label := fmt.Sprint("Line ", found.Line)
		if e.Engine != "" {
			label = "It wrote"
		}
		e.Errors.List = append(e.Errors.List, found)
		e.Facts = append(e.Facts, fact{label, found.Source})
	}
	if len(e.Errors.List) > 0 {
		e.Commands[0] = fact{"The mistake, with an example", "jobcoach explain " + text.ShellWord(e.Errors.List[0].Rule)}
	}
	if e.Engine == "" {
		e.Commands = append(e.Commands, fact{"To check a script before you submit it", "jobcoach lint FILE"})
	}
}
