package decide

import (
	"math"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

// GPUState is what is remembered of a running job with GPUs.
type GPUState struct {
	IsKept            bool
	Warning, Reminder Warning
	// IsSettled says that this attempt's cancel was decided on already.
	IsSettled bool
}

// GPUs warns of GPUs that every sample has found idle, and cancels the job only where a site
// has chosen that. It returns the step, and the alert that goes with it.
func GPUs(a *Assessment, state GPUState, pass Pass, now time.Time) (Step, job.Alert) {
	j, p := &a.Job, &a.Policy
	idleFor := gpusIdleTooLong(j, p)
	if idleFor == 0 {
		return Wait, job.Alert{}
	}
	seen := j.GPUsSeen()
	allowed := p.allowedGPUIdle(seen)
	alert := job.Alert{Advice: job.Advice{Kind: job.GPUIdle, Lately: seen.Idle}, At: now, Job: *j}
	siteCancels := p.gpuCancel && p.site.Mode != config.Notify && !p.site.RequireConsent
	if !siteCancels || pass.TooManyIdle || state.IsKept || mayBeKept(j) {
		return Advise, alert
	}
	// Any work on a GPU since the warning starts it all afresh.
	hasWorkedSince := now.Sub(state.Warning.At) > idleFor && j.Array() == ""
	left := state.Warning.timeLeft(now)
	reminderRuns := state.Reminder.Exists() && state.Reminder.timeLeft(now) > 0
	switch {
	case !state.Warning.Exists() || hasWorkedSince:
		return Warn, withGrace(alert, p.gpuGrace)
	case left > 0 && left <= p.gpuGrace/4 && !state.Reminder.Exists():
		return Remind, withGrace(alert, left)
	case left > 0 || reminderRuns || pass.isFull():
		return Wait, job.Alert{}
	case idleFor < allowed+p.gpuGrace: // a task that came after its array's warning
		return Wait, job.Alert{}
	case state.IsSettled:
		return Settled, job.Alert{}
	}
	return Cancel, alert
}

func (p *Policy) allowedGPUIdle(seen job.GPUActivity) time.Duration {
	if seen.Worked {
		return p.gpuQuietFor
	}
	return p.gpuIdleAfter
}

// gpusIdleTooLong returns how long all of a job's GPUs have been idle, or 0 while the policy allows that.
func gpusIdleTooLong(j *job.Job, p *Policy) time.Duration {
	seen := j.GPUsSeen()
	if j.GPUs == 0 || seen.Idle.Duration() < p.allowedGPUIdle(seen) || isShortSession(j, p.site) {
		return 0
	}
	return seen.Idle.Duration()
}

func withGrace(a job.Alert, grace time.Duration) job.Alert {
	a.Action = job.Warn
	a.Grace = seconds(grace)
	return a
}

// timeLeft counts to the deadline, which only the warning's delivery sets.
func (w Warning) timeLeft(now time.Time) time.Duration {
	if w.Delivered.IsZero() {
		return math.MaxInt64
	}
	return w.Delivered.Add(w.Grace.Duration()).Sub(now)
}

func isShortSession(j *job.Job, site *config.Monitor) bool {
	const maxLimit = 8 * 3600
	return site.IsInteractive(j) && j.GPUs == 1 && j.TimeLimit > 0 && j.TimeLimit <= maxLimit
}

// mayBeKept allows for PBS, whose ids name a server. There a kept job shows only
// as not rerunnable, and an array's task cannot be marked at all.
func mayBeKept(j *job.Job) bool {
	return j.ID != job.ShortID(j.ID) && (j.NoRerun || j.Array() != "")
}

// StillCancels is the last check of a job with idle GPUs, before each try to cancel it.
func StillCancels(a job.Alert, j *job.Job, site *config.Monitor) bool {
	isStillIdle := j.GPUsSeen().Idle >= max(a.Lately-1, 1)
	return site.Stops() && isStillIdle && j.Answer != job.Keep && !mayBeKept(j)
}
