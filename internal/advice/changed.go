package advice

import (
	"slices"

	"jobcoach/internal/job"
)

// A job that was changed while it waited ran with a request that its script does not make. Its
// use is evidence like any other, but the request to advise on is the one that was submitted.

// restoreRequests leaves a job that still waits as it is: that is the request to change.
func (e *evaluation) restoreRequests() {
	e.latest = new(e.latest.AsSubmitted())
	if e.Job.State != job.Pending {
		e.Job = e.Job.AsSubmitted()
	}
}

// wasCutFrom is true of a run that was submitted with so many cores, and given fewer.
func wasCutFrom(run *job.Job, cores int) bool {
	return run.Original.Cores == cores && run.CoresChosen() < cores
}

// heedFailedCut keeps the cores where a run that was given fewer ran out of time.
func (e *evaluation) heedFailedCut() {
	i := slices.IndexFunc(e.recent, func(run *job.Job) bool {
		return run.State == job.Timeout && wasCutFrom(run, e.Job.CoresChosen()) && run.CoresChosen() >= e.Cores
	})
	if !e.hasFewerCores() || i < 0 {
		return
	}
	e.Cores = 0
	e.note("Job %s was given fewer cores before it started, and ran out of time. So keep the cores.", e.recent[i].ID)
}

// boundLongerRun is for a job that is changed in place, whose time limit cannot grow.
func (e *evaluation) boundLongerRun() {
	if e.hasFewerCores() && !e.isSteadySerial() {
		e.LongestRun = e.longestOn(e.Cores)
	}
}
