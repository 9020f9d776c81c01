package advice

import (
	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/job"
)

// findStorm reports whether the workload only fails, and for a cause that no request would cure.
// Such runs show nothing of what it needs, so there is no figure to give.
func (e *evaluation) findStorm() (hidesNeeds bool) {
	storm := diagnose.StormIn(e.workload.Runs)
	// A chain of jobs runs into its time limit on purpose.
	if storm == nil || storm.Cause == job.CauseTimeout && e.script().IsChain() {
		return false
	}
	e.Storm = storm
	if storm.Cause == job.CauseTimeout || e.workload.Runs[len(e.workload.Runs)-1].RanOutOfMemory() {
		return false
	}
	e.Labels = Labels{}
	e.explain()
	e.Notes = []string{diagnose.StormAdvice(storm)}
	return true
}
