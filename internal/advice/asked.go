package advice

import (
	"strings"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

// Asked returns advice that someone has asked for, so it has no floor on the waste. If the script
// is lost, its edits are the lines to write. The scheduler may be "", as for Directives.
func Asked(j job.Job, scheduler directive.Dialect, detail func() job.Detail) []job.Advice {
	by, judged := Standard, j
	by.MinRuntime = 60
	switch j.State {
	case job.OutOfMemory:
		by.MinRuntime = 0
	case job.Running:
		judged.State = job.Failed // judged as a run that has not shown all it needs
	}
	advice := by.Finished(judged)
	ranOut := j.State == job.Timeout && j.TimeLimit > 0 && !j.Interactive
	if len(advice) == 0 && !ranOut {
		return nil
	}
	s, lost := ScriptOf(detail())
	if ranOut && !IsChain(s) {
		advice = append(advice, job.Advice{Kind: job.TimeOut, SuggestedTime: measure.Time(j.TimeLimit)})
	}
	for i, a := range advice {
		if lost == nil {
			a = withEdits(a, j, s)
		} else {
			a = WithDirectives(a, j, scheduler)
		}
		if j.Array() != "" && a.Kind == job.MemUnder {
			a.Instead = strings.TrimSpace("Other tasks of the array may need more: jobcoach predict sizes it for the largest. " + a.Instead)
		}
		advice[i] = a
	}
	return advice
}
