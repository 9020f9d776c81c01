package decide

import (
	"cmp"
	"time"

	"jobcoach/internal/advice/resize"
	"jobcoach/internal/job"
	"jobcoach/internal/script/rerun"
)

// beforeCheck decides all that can be decided without the script. Whoever asks for a restart
// waives the limits that are there for the owner's sake.
func beforeCheck(a *Assessment, state RunningState, pass Pass, stage warningStage) Decision {
	d := Decision{Step: CheckRestart, By: a.Requester(), stage: stage}
	switch {
	case state.IsSettled:
		d.Step = Settled
		return d
	case stage == overdue && pass.isFull():
		return wait(job.ReasonTooManyStops)
	case stage == unwarned && pass.OutOfTime:
		return Decision{} // its turn comes in the next pass
	}
	j := a.Job
	j.Interactive = a.Policy.site.IsInteractive(&j)
	obstacle := NeverRestarted(&j)
	if d.By == "" && state.WasRestarted {
		obstacle = cmp.Or(obstacle, job.ReasonRestartedBefore.Reason())
	}
	if d.By == "" {
		obstacle = cmp.Or(obstacle, a.Policy.tooOldAfter(&j, 0))
	}
	if !obstacle.IsZero() {
		return d.leaveRunning(obstacle)
	}
	return d
}

// RestartCheck is what a job's script and its scheduler say of a restart.
type RestartCheck struct {
	// Obstacle is zero if the job can be restarted.
	Obstacle job.Reason
	Rerun    job.Rerun
}

// AfterCheck completes a decision whose step is CheckRestart.
func AfterCheck(a *Assessment, d Decision, check RestartCheck) Decision {
	needsConsent := d.By == "" && check.Rerun.Basis == ""
	tooOldAtDeadline := a.Policy.tooOldAfter(&a.Job, seconds(a.Policy.strikeGap))
	switch {
	case check.Obstacle.Code == job.ReasonAwaitingAccounting:
		return Decision{Reason: check.Obstacle}
	case !check.Obstacle.IsZero():
		return d.leaveRunning(check.Obstacle)
	case d.stage == unwarned && !needsConsent && !tooOldAtDeadline.IsZero():
		return d.leaveRunning(tooOldAtDeadline)
	case d.stage == unwarned:
		d.Step = Warn
	case needsConsent && check.Rerun.Doubt != "":
		return d.leaveRunning(job.Reason{Code: job.ReasonNotRepeatable, Detail: check.Rerun.Doubt})
	case needsConsent:
		return d.leaveRunning(job.ReasonSiteNeedsConsent.Reason())
	default:
		d.Step = Restart
	}
	return d
}

func (d Decision) leaveRunning(obstacle job.Reason) Decision {
	d.Step = LeaveRunning
	d.Reason = obstacle
	return d
}

// NeverRestarted returns the obstacle that nobody can waive, if there is one.
func NeverRestarted(j *job.Job) job.Reason {
	switch {
	case j.Interactive:
		return job.ReasonInteractive.Reason()
	case j.NoRerun:
		return job.ReasonNotRerunnable.Reason()
	case j.GPUs > 0:
		return job.ReasonUsesGPU.Reason()
	case j.FirstNodeOnly && job.WholeCores(meanLoad(j)) > 1:
		return job.ReasonFirstNodeOnly.Reason()
	}
	return job.Reason{}
}

// tooOldAfter returns the obstacle, if a restart after a delay would lose too much work.
func (p Policy) tooOldAfter(j *job.Job, delay job.Seconds) job.Reason {
	limit := seconds(p.restartUntil)
	switch {
	case j.Elapsed.Value > limit:
		return job.Reason{Code: job.ReasonTooOld, Limit: limit}
	case j.Elapsed.Value+delay > limit:
		return job.Reason{Code: job.ReasonSoonTooOld, Limit: limit}
	}
	return job.Reason{}
}

// Shrink returns the shape with an alert's cores, or the obstacle to it.
func Shrink(a job.Alert, detail job.Detail) (job.Shape, job.Reason) {
	if detail.AskAgain && a.By == "" {
		return job.Shape{}, job.ReasonAwaitingAccounting.Reason()
	}
	shape, err := resize.Shrink(a.Job, detail, a.SuggestedCores)
	if err != nil {
		return shape, job.Reason{Code: job.ReasonCannotShrink, Detail: err.Error()}
	}
	return shape, job.Reason{}
}

// CheckScript holds what a second run of the script would do against the policy.
func CheckScript(a job.Alert, p Policy, v rerun.Verdict) RestartCheck {
	switch {
	case v.Obstacle != "":
		return RestartCheck{Obstacle: job.Reason{Code: job.ReasonScriptWouldBreak, Detail: v.Obstacle}}
	case v.Refusal && a.By == "":
		return RestartCheck{Obstacle: job.ReasonScriptRefuses.Reason()}
	}
	return RestartCheck{Rerun: job.Rerun{
		Basis: p.basis(v), Doubt: cmp.Or(v.Danger, v.Unchecked, v.Doubt), Unsafe: v.Danger != "", Outputs: v.Outputs,
	}}
}

// basis returns what lets a job be restarted with no answer from its owner, or "".
func (p Policy) basis(v rerun.Verdict) job.Basis {
	switch {
	case v.Consent:
		return job.ScriptConsent
	case p.site.RequireConsent || v.Danger != "" || v.Unchecked != "":
		return ""
	case v.Doubt == "":
		return job.Proof
	case p.needsProof:
		return ""
	}
	return job.NoDangerSeen
}

// IsOwedReply reports whether an owner must hear that a job was left running, even after
// other mail about it: one who asked for the restart, or was warned and did not refuse it.
func IsOwedReply(a job.Alert, w Warning) bool {
	return a.By != "" || w.Exists() && !a.Job.NoRerun
}

// HasBecomeBusy compares a job just before its stop with the alert that decided the stop.
func HasBecomeBusy(a job.Alert, to job.Shape, j *job.Job, p Policy) bool {
	// Whole seconds of CPU time say nothing over a shorter while.
	const minWindow = 10
	var recent float64
	if window := j.Elapsed.Value - a.Job.Elapsed.Value; window >= minWindow {
		recent = float64((j.CPU.Value - a.Job.CPU.Value) / window)
	}
	hasOutgrown := j.Profile != nil && j.CoresFor(j.Profile.Recent) > to.Cores()
	return hasOutgrown || a.By == "" && !p.IsIdle(j, recent)
}

// StoppedRun is the attempt that a restart ended. It is zero if there was none.
type StoppedRun struct {
	At      time.Time
	Cores   int
	Elapsed job.Seconds
}

// IsFollowedBy tells a job's new run from the one that was stopped.
func (stopped StoppedRun) IsFollowedBy(j *job.Job) bool {
	isSmaller := j.Cores > 0 && j.Cores < stopped.Cores
	return stopped.Cores > 0 && (isSmaller || j.Start.After(stopped.At))
}

// AfterRestart returns the kind of alert for a restarted job's new run, if that failed
// or was over too soon to have done the work. Otherwise it returns "".
func AfterRestart(j *job.Job, stopped StoppedRun) job.Kind {
	switch {
	case !stopped.IsFollowedBy(j):
		return ""
	case j.State == job.Failed || j.State == job.Timeout || j.State == job.OutOfMemory:
		return job.RestartFailed
	case j.State == job.Completed && j.Elapsed.Known && j.Elapsed.Value < stopped.Elapsed/2:
		return job.RestartShort
	}
	return ""
}
