package monitor

import (
	"context"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// forgottenStep returns a step that was done and no longer shows, or "". Slurm's controller
// saves its state some seconds after it has answered, so a crash undoes its last commands,
// though not the killing of the job's processes.
func forgottenStep(r store.Restart, now scheduler.Status) string {
	switch {
	case !r.Stopped || r.Step == stopping:
		return ""
	case isSameAttempt(r.Alert.Job, now):
		return stopping
	case r.Step != reshaping && r.Failure == "" && now.HeldByStop && !now.Shape.Same(r.To):
		return reshaping
	}
	return ""
}

// diedOfForgottenStop is true where the scheduler took our own signal for the job's failure.
func diedOfForgottenStop(r store.Restart, now scheduler.Status) bool {
	return r.Sent && r.Failure == "" && now.Terminated && isStoppedRun(r, now)
}

func isStoppedRun(r store.Restart, now scheduler.Status) bool {
	j := r.Alert.Job
	return now.User == j.User && now.Start.Equal(j.Start) && now.Restarts == j.Restarts
}

// endedOfOurStop is true of a run that the stop may have killed, and that cannot be brought back,
// as when its script caught the signal and chose its own exit status.
func endedOfOurStop(r store.Restart, now scheduler.Status) bool {
	mayBeOurStop := r.Sent && now.State == job.Failed || r.Stopped && now.State == job.Completed
	return mayBeOurStop && isStoppedRun(r, now)
}

// mayBeForgotten is true of a start that the controller may not have saved yet.
func (p *pass) mayBeForgotten(now scheduler.Status) bool {
	const surelySaved = 10 * time.Second
	if now.State == job.Running {
		return now.Elapsed.Known && now.Elapsed.Value.Duration() < surelySaved
	}
	return now.State.Ended() && p.now.Sub(now.Start).Abs() < surelySaved
}

// mayHaveRun is true of a held job that has been started since our stop. After a crash the
// controller can start it a second time, and hold it when the node refuses; it then knows
// nothing of how the first went.
func mayHaveRun(r store.Restart, now scheduler.Status) bool {
	ourStops := 1
	if r.Late {
		ourStops++
	}
	return now.LaunchFailed || now.State == job.Pending && now.Held && now.Restarts > r.Alert.Job.Restarts+ourStops
}

func (p *pass) revive(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	if !p.isFirstTry("revive", now.Job) {
		return nextPass
	}
	p.stopped[r.Alert.Job.Attempt()] = true
	if err := p.Controller.Stop(ctx, now.Job); err != nil {
		p.reportJobError(now.Job, "queueing it again after a stop that the scheduler forgot", err)
	}
	return p.moveTo(r, stopping)
}
