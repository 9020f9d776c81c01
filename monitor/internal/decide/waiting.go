package decide

import (
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/resize"
	"jobcoach/internal/job"
	"jobcoach/internal/script/rerun"
)

// minAgreeingRuns is how many finished runs must have left their cores idle before a waiting job loses any.
const minAgreeingRuns = 3

// IsWaitingCandidate is false of the many waiting jobs that are not worth a look, or a line in the log.
func IsWaitingCandidate(j *job.Job, p Policy) bool {
	return p.resizeWaiting && !j.Stuck && p.IsIdle(j, 0)
}

// isIdleRun is true of a whole run, with at least so many cores, that would have earned a strike.
// One that was changed does not count: it had no cores to spare, and could not show that it wants more.
func isIdleRun(run *job.Job, cores int, p Policy) bool {
	isWhole := run.State == job.Completed && !isShort(run, p) && measure.ShowsCores(run)
	return isWhole && !run.WasChanged() && run.CoresChosen() >= cores && p.IsIdle(run, meanLoad(run))
}

// HasIdleRuns reports whether an owner's jobs, of whatever work, are enough to agree. If not, no script need be read.
func HasIdleRuns(j *job.Job, history []job.Job, p Policy) bool {
	count := 0
	for i := len(history) - 1; i >= 0 && count < minAgreeingRuns; i-- {
		if isIdleRun(&history[i], j.CoresChosen(), p) {
			count++
		}
	}
	return count == minAgreeingRuns
}

// Baseline is how a workload fared with the request that it was submitted with.
type Baseline struct {
	// IdleRuns counts those that agree, and Mean is their length.
	IdleRuns int
	Mean     job.Seconds
	// Longest is of any run that completed.
	Longest   job.Seconds
	FailShare float64
}

// BaselineOf sums up the runs of a waiting job's workload.
func BaselineOf(j *job.Job, runs []*job.Job, p Policy) (b Baseline) {
	var ended, failed int
	var total job.Seconds
	for _, run := range runs {
		if run.WasChanged() {
			continue
		}
		ended++
		if hasFailed(run) {
			failed++
		}
		if run.State == job.Completed {
			b.Longest = max(b.Longest, run.Elapsed.Value)
		}
		if isIdleRun(run, j.CoresChosen(), p) {
			b.IdleRuns++
			total += run.Elapsed.Value
		}
	}
	b.Mean = total / job.Seconds(max(b.IdleRuns, 1))
	b.FailShare = float64(failed) / float64(max(ended, 1))
	return b
}

func hasFailed(run *job.Job) bool {
	return run.State == job.Failed || run.State == job.Timeout || run.RanOutOfMemory()
}

// WhyLeftWaiting returns the reason, if there is one that needs no script, never to change a waiting job.
func WhyLeftWaiting(j *job.Job, p Policy, isKept bool) job.Reason {
	switch {
	case p.site.Exempt.Cover(*j):
		return job.ReasonExempt.Reason()
	case isKept || j.Answer == job.Keep:
		return job.ReasonKept.Reason()
	case p.site.IsInteractive(j):
		return job.ReasonNotChanged.Because(job.ReasonInteractive.Reason())
	case j.GPUs > 0:
		return job.ReasonNotChanged.Because(job.ReasonUsesGPU.Reason())
	}
	return job.Reason{}
}

// WaitingJob is all that a decision on a waiting job goes by.
type WaitingJob struct {
	resize.Waiting
	// Count is how many tasks, or similar jobs, wait with it.
	Count          int
	Recommendation *advice.Recommendation
	Baseline       Baseline
	// RunningLoad is the most cores that a running job of the same work keeps busy.
	RunningLoad float64
	// FaredWorse says that an earlier change to this work was put back.
	FaredWorse bool
	Warning    Warning
	// WarnedCores is what the warning promised to leave it.
	WarnedCores int
}

// WaitingDecision is what to do about a waiting job. Its step is Wait, LeaveAlone, Warn or Change.
type WaitingDecision struct {
	Step   Step
	Reason job.Reason
	// To is set from the warning on.
	To job.Request
}

// Waiting lowers only cores, and only after a warning, under either policy.
func Waiting(w WaitingJob, p Policy, pass Pass, now time.Time) WaitingDecision {
	r := w.Recommendation
	switch {
	case w.FaredWorse:
		return WaitingDecision{Step: LeaveAlone, Reason: job.ReasonNotChanged.Because(job.ReasonFaredWorse.Reason())}
	case w.Baseline.IdleRuns < minAgreeingRuns:
		return WaitingDecision{Reason: job.ReasonTooFewRuns.Reason()}
	case r.Cores == 0 || !p.IsIdle(&w.Job, r.PeakCores) || r.Cores >= w.Job.CoresChosen():
		return WaitingDecision{Reason: job.ReasonRunsDisagree.Reason()}
	case w.Job.CoresFor(w.RunningLoad) > r.Cores:
		return WaitingDecision{Reason: job.ReasonRunsDisagree.Reason()}
	}
	to, obstacle := fewerCores(w)
	atStake := float64(w.Count*(w.Request.Cores()-to.Cores())) * float64(w.Baseline.Mean) / 3600
	switch {
	case !obstacle.IsZero():
		return WaitingDecision{Step: LeaveAlone, Reason: job.ReasonNotChanged.Because(obstacle)}
	case pass.TooManyIdle:
		return WaitingDecision{Reason: job.ReasonTooManyIdle.Reason()}
	case !w.Warning.Exists() && atStake < p.LostCoreHours:
		return WaitingDecision{Reason: job.ReasonLittleToGain.Reason()}
	case !w.Warning.Exists() || w.Warning.Consent == SiteNeedsConsent && !p.site.RequireConsent:
		return WaitingDecision{Step: Warn, To: to}
	case p.site.RequireConsent:
		return WaitingDecision{Step: LeaveAlone, Reason: job.ReasonNotChanged.Because(job.ReasonChangeNeedsConsent.Reason())}
	case !w.Warning.IsDue(p, now):
		return WaitingDecision{Reason: job.ReasonWarnedOfChange.Reason(), To: to}
	case pass.isFull():
		return WaitingDecision{Reason: job.ReasonTooManyChanges.Reason(), To: to}
	}
	return WaitingDecision{Step: Change, To: to}
}

// fewerCores returns the smaller request, or the obstacle to it.
func fewerCores(w WaitingJob) (job.Request, job.Reason) {
	obstacle := func(detail string) job.Reason { return job.Reason{Code: job.ReasonCannotShrink, Detail: detail} }
	if err := w.Obstacle(); err != nil {
		return w.Request, obstacle(err.Error())
	}
	w.Detail.MinCores = max(w.Detail.MinCores, w.WarnedCores)
	to, err := w.FewerCores(w.Recommendation)
	switch {
	case err != nil:
		return w.Request, obstacle(err.Error())
	case rerun.ForbidsChange(w.Script):
		return w.Request, job.ReasonScriptRefuses.Reason()
	case w.Detail.Env == nil && w.Script.LaunchesTasks():
		return w.Request, obstacle("it starts tasks, and the scheduler does not show the variables that may fix their cores")
	case w.Detail.Scheduler != "slurm" && w.Job.IsInArray() && w.Script.Mentions("PBS_JOBNAME"):
		return w.Request, obstacle("its script reads the job's name, in which jobcoach keep would have to mark an array")
	}
	return to, job.Reason{}
}

// IsDue reports whether a warning was delivered, and the time that it gave has passed.
func (w Warning) IsDue(p Policy, now time.Time) bool {
	return !w.Delivered.IsZero() && hasElapsed(max(p.strikeGap, w.Grace.Duration()), w.Delivered, now)
}

// AsWaitingWarning turns the alert of a decision whose step is Warn into the warning.
func AsWaitingWarning(a job.Alert, p Policy) job.Alert {
	a.Action = job.Warn
	a.Grace = seconds(p.strikeGap)
	a.AskConsent = p.site.RequireConsent
	return a
}

// WhyWaitingWarningOutdated says why a warning would be false if it were sent now. The job is zero if none of it waits.
func WhyWaitingWarningOutdated(j job.Job, p Policy, state UnsentState) job.Reason {
	switch {
	case j.ID == "":
		return job.ReasonNoLongerWaiting.Reason()
	case !p.site.Stops() || !p.resizeWaiting:
		return job.ReasonNotEnforcing.Reason()
	case p.site.Exempt.Cover(j):
		return job.ReasonNowExempt.Reason()
	case j.Answer != "" || j.WasChanged() || state.IsKept:
		return job.ReasonAnswered.Reason()
	case !state.IsCurrent:
		return job.ReasonWarningExpired.Reason()
	}
	return job.Reason{}
}

// ChangedRuns is what is known of the jobs of one change. The counts take in the run that is judged.
type ChangedRuns struct {
	Baseline      Baseline
	Ended, Failed int
}

// Count adds a run that has ended.
func (c *ChangedRuns) Count(run *job.Job) {
	c.Ended++
	if hasFailed(run) {
		c.Failed++
	}
}

// WhyWorse says how a changed job, running or ended, fares worse than its workload did. It is zero if it does not.
func WhyWorse(run *job.Job, c ChangedRuns, p Policy) job.Reason {
	// Quick tasks end first, so the longest run so far is often not the longest.
	const muchLonger, fullShare = 2, 0.9
	expected := c.Baseline.FailShare * float64(c.Ended)
	if c.Baseline.FailShare > 0 {
		expected++
	}
	load, cores := meanLoad(run), float64(run.PhysicalCores())
	isMeasured := measure.ShowsCores(run) && !isShort(run, p)
	isSlow := c.Baseline.Longest > 0 && run.Elapsed.Value > muchLonger*c.Baseline.Longest
	worse := func(code job.ReasonCode) job.Reason { return job.Reason{Code: code, Detail: run.ID} }
	switch {
	case run.State == job.Timeout:
		return worse(job.ReasonChangedTimedOut)
	case run.RanOutOfMemory() && run.Mem < run.Original.Mem:
		return worse(job.ReasonChangedOutOfMemory)
	case hasFailed(run) && float64(c.Failed) > expected:
		return worse(job.ReasonChangedFailed)
	case isMeasured && load >= cores+float64(p.OverCores) && load > p.CoresAbove*cores:
		return worse(job.ReasonChangedOverloaded)
	case isMeasured && isSlow && load >= fullShare*cores:
		return worse(job.ReasonChangedSlow)
	}
	return job.Reason{}
}
