package advice

import (
	"cmp"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
)

// raiseCPUTime makes room under the cput of PBS or Torque for a run that either limit on time has stopped.
func (e *evaluation) raiseCPUTime() {
	var stopped *job.Job
	for _, run := range e.recent {
		if run.State == job.Timeout && run.CPULimit > 0 && (stopped == nil || run.CPU.Value > stopped.CPU.Value) {
			stopped = run
		}
	}
	if stopped == nil {
		return
	}
	limit := e.cpuLimit()
	// A limit that was raised since is left to prove itself.
	if limit == 0 || limit > stopped.CPULimit {
		return
	}
	needed := measure.Time(min(stopped.CPU.Value, stopped.CPULimit))
	if needed <= limit || e.script().IsChain() {
		return
	}
	if allowed := job.Seconds(e.queue().MaxCPUTime.Seconds()); allowed > 0 && needed > allowed {
		if allowed <= limit {
			e.note("It needs more than the %s of CPU time (cput) that its queue allows. "+
				"Use a queue for longer jobs, or save checkpoints and go on in a second job.", allowed)
			return
		}
		needed = allowed
	}
	e.CPUTime = needed
	if stopped.RanOutOfCPUTime() {
		e.note("A run was stopped at its cput of %s, which counts the time of all its cores together, and not at its walltime.", stopped.CPULimit)
		e.allowRestOfRun(measure.Time(stopped.Elapsed.Value))
	}
}

// cpuLimit returns the job's own cput. A script that has none gets the queue's, as its last run did.
func (e *evaluation) cpuLimit() job.Seconds {
	if e.Job.ID != "" || e.script() == nil {
		return e.Job.CPULimit
	}
	return cmp.Or(e.script().Submission.CPUTime(), e.latest.CPULimit)
}

// allowRestOfRun keeps walltime from stopping the run that the new cput lets go on.
func (e *evaluation) allowRestOfRun(needed job.Seconds) {
	switch limit := e.Job.TimeLimit; {
	case limit > 0 && needed > limit:
		e.Time = max(e.Time, needed)
	case e.Time < limit || limit <= 0:
		e.Time = 0
	}
}
