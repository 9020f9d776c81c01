package advice

import (
	"slices"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/job"
)

// findStorm reports whether the workload only fails, and for a cause that no request would cure.
// Such runs show nothing of what it needs, so there is no figure to give.
func (e *evaluation) findStorm() (hidesNeeds bool) {
	runs := e.workload.AllRuns()
	storm := diagnose.StormIn(runs)
	// A chain of jobs runs into its time limit on purpose.
	if storm == nil || storm.Cause == job.CauseTimeout && e.script().IsChain() {
		return false
	}
	if e.Job.State == job.Running && storm.IsOutlivedBy(e.Job.Elapsed.Value) {
		return false
	}
	e.Storm = storm
	if storm.Cause == job.CauseTimeout || storm.Cause == job.CauseOutOfMemory && slices.ContainsFunc(e.recent, (*job.Job).RanOutOfMemory) {
		return false
	}
	e.Labels = Labels{}
	e.explain()
	e.Notes = []string{diagnose.StormAdvice(storm)}
	return true
}
