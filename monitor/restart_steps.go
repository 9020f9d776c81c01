package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

func isSameAttempt(j job.Job, now scheduler.Status) bool {
	return now.State == job.Running && now.Start.Equal(j.Start) && now.Restarts == j.Restarts
}

// objection says why a decision to stop no longer holds, or returns "".
func (p *pass) objection(ctx context.Context, r store.Restart, now scheduler.Status) job.ReasonCode {
	a := r.Alert
	switch {
	case !isSameAttempt(a.Job, now):
		return job.ReasonOtherAttempt
	case r.Stopped:
		return "" // its processes are gone, whatever the scheduler says
	case p.Config.Mode != config.Enforce && !isCommand(a):
		return job.ReasonNotEnforcing
	case p.Config.Exempt.Cover(a.Job) && !isCommand(a):
		return job.ReasonNowExempt
	case p.now.Sub(a.At) >= stopTimeout:
		return job.ReasonStopRefused
	case now.NoRerun || now.Answer == job.Keep && !isCommand(a):
		return job.ReasonKept
	case !isCommand(a) && p.hasRelayedKeep(ctx, a.Job):
		return job.ReasonKept
	}
	fresh := p.Observer.Measure(ctx, []job.Job{now.Job}).Jobs
	p.addProfiles(ctx, fresh)
	if len(fresh) == 0 || !fresh[0].CPU.Known {
		if r.Accepted {
			return "" // a stop that the scheduler has forgotten leaves nothing to measure
		}
		return job.ReasonNotMeasuredAgain
	}
	if decide.HasBecomeBusy(a, r.To, &fresh[0], p.policyFor(&fresh[0])) {
		return job.ReasonJustBecameBusy
	}
	return ""
}

func (p *pass) save(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	if !isSameAttempt(r.Alert.Job, now) || p.now.Sub(r.Alert.At) >= stopTimeout {
		return p.finish(r)
	}
	saved, err := p.Controller.SaveOutput(ctx, r.Alert.Job, job.SavedOutput{})
	if err != nil {
		p.leaveRunning(ctx, r.Alert, job.Reason{Code: job.ReasonOutputNotSaved, Detail: err.Error()})
		return p.finish(r)
	}
	r.Alert.Output = saved
	return p.moveTo(r, stopping)
}

func (p *pass) stop(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	j := r.Alert.Job
	if now.Restarts > j.Restarts {
		r.SetFailure(job.Reason{})
		r.Stopped = true
		return p.moveTo(r, reshaping)
	}
	if p.stopped[j.Attempt()] {
		return nextPass
	}
	objection := cmp.Or(failureOf(r), p.objection(ctx, r, now).Reason())
	if objection.Code == job.ReasonNotMeasuredAgain && r.Sent && r.Failure == "" {
		// Either the stop killed it or it has finished, and the scheduler will learn which.
		return nextPass
	}
	if !objection.IsZero() {
		return p.callOff(ctx, r, now, objection)
	}
	p.stopped[j.Attempt()] = true
	err := p.Controller.Stop(ctx, j)
	if err != nil {
		p.reportJobError(j, "stopping it", err)
	}
	if !errors.Is(err, store.ErrLeaseLost) && store.CheckLease(ctx) != nil {
		r.Late = true
		p.reportLateStop(ctx, r)
	}
	r.Sent = true
	r.Accepted = r.Accepted || err == nil
	return p.journal(r)
}

// callOff keeps the journal open while an earlier stop may still take effect.
func (p *pass) callOff(ctx context.Context, r store.Restart, now scheduler.Status, objection job.Reason) outcome {
	j := r.Alert.Job
	if r.Failure == "" {
		r.SetFailure(objection)
		p.logNoAction(&j, job.ReasonCalledOff.Because(objection))
		p.journal(r)
	}
	if p.now.Sub(r.Alert.At) < stopTimeout {
		return nextPass
	}
	if now.HeldByStop {
		if err := p.Controller.Release(ctx, j); err != nil {
			p.reportJobError(j, "releasing it", err)
			return nextPass
		}
	}
	if isSameAttempt(j, now) && objection.Code == job.ReasonStopRefused {
		p.leaveRunning(ctx, r.Alert, objection)
	}
	return p.finish(r)
}

func (p *pass) reshape(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	j := r.Alert.Job
	if !now.Held || now.State != job.Pending {
		// It may have started, and emptied its log: the copy must stay as it is.
		if !now.Shape.Same(r.To) {
			r.SetFailure(job.ReasonReleasedEarly.Reason())
		}
		return p.moveTo(r, releasing)
	}
	if _, err := p.Controller.SaveOutput(ctx, j, r.Alert.Output); err != nil {
		p.reportJobError(j, "saving its last output", err)
	}
	refusal := p.Controller.Reshape(ctx, j, r.To, r.Alert.Output)
	after, err := p.Controller.Status(ctx, j)
	switch {
	case err != nil:
		p.reportJobError(j, "reading its new size", err)
		return nextPass
	case refusal == nil && after.Shape.Same(r.To):
		return p.moveTo(r, releasing)
	case refusal != nil && p.isFirstTry(reshaping, j):
		return atOnce // the scheduler may only have been away
	case refusal == nil:
		refusal = fmt.Errorf("asked for %+v, and got %+v", r.To, after.Shape)
	}
	p.reportJobError(j, "resizing it", refusal)
	r.SetFailure(job.ReasonSizeRefused.Reason())
	return p.moveTo(r, undoing)
}

func (p *pass) undo(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	if now.State == job.Pending && !now.Shape.Same(r.From) {
		// A job that is half changed may have lost memory, so it is worth waiting
		// for a controller that is down, but not for ever.
		if err := p.Controller.Reshape(ctx, r.Alert.Job, r.From, r.Alert.Output); err != nil {
			p.reportJobError(r.Alert.Job, "restoring its size", err)
			if p.now.Sub(r.Alert.At) < 3*stopTimeout {
				return nextPass
			}
		}
	}
	return p.moveTo(r, releasing)
}

func (p *pass) release(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	if now.Held {
		if err := p.Controller.Release(ctx, r.Alert.Job); err != nil {
			p.reportJobError(r.Alert.Job, "releasing it", err)
			return nextPass
		}
	}
	p.announceOnce(r)
	return p.moveTo(r, confirming)
}

// announceOnce is for a restart that the scheduler forgot, which is done twice.
func (p *pass) announceOnce(r store.Restart) {
	if p.firstRelease(&r.Alert.Job) {
		p.announce(r)
	}
}

// announce logs a stop and mails its owner, once for a whole array. Before the
// first step, it is only what observe mode would have done.
func (p *pass) announce(r store.Restart) {
	pretended := !p.isRestarting(&r.Alert.Job) || r.Step == saving
	a := r.Alert.WithReason(failureOf(r))
	a.At = p.now
	a.Action = job.Resize
	if a.Kind != job.GPUIdle {
		a.Kind = job.CPUStop
	}
	if r.Step == cancelling {
		a.Action = job.Cancel
	}
	p.markRestarted(&a.Job, !pretended && a.Action == job.Resize)
	p.markSettled(&a.Job, "")
	p.markSettled(&a.Job, a.By)
	p.firstRaise(&a)
	if pretended {
		p.logAlert(a)
		return
	}
	if p.firstStop(&a.Job) || isCommand(a) || !a.Cause.IsZero() {
		p.queue(store.Message{Alerts: []job.Alert{a}})
	}
	p.batch.Log = append(p.batch.Log, a) // it happened, whatever the mode is by now
}
