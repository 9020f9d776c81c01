package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

func isSameAttempt(j job.Job, now scheduler.Status) bool {
	return now.State == job.Running && now.Start.Equal(j.Start) && now.Restarts == j.Restarts
}

// objection says why a decision to stop no longer holds, or returns "".
func (p *pass) objection(ctx context.Context, r store.Restart, now scheduler.Status) string {
	a := r.Alert
	switch {
	case !isSameAttempt(a.Job, now):
		return "it is no longer the run that was judged"
	case r.Stopped:
		return "" // its processes are gone, whatever the scheduler says
	case p.Config.Mode != config.Enforce && !isCommand(a):
		return "the mode is no longer enforce"
	case p.now.Sub(a.At) >= stopPatience:
		return refusedStop
	case now.NoRerun || now.Answer == job.Keep && !isCommand(a):
		return "its owner chose to keep it"
	}
	fresh := p.Observer.Measure(ctx, []job.Job{now.Job}).Jobs
	p.addProfiles(ctx, fresh)
	if len(fresh) == 0 || !fresh[0].CPU.Known {
		if r.Accepted {
			return "" // a stop that the scheduler has forgotten leaves nothing to measure
		}
		return unmeasurable
	}
	// Whole seconds of CPU time say nothing over a shorter while.
	const shortest = 10
	j := fresh[0]
	var recent float64
	if window := j.Elapsed.Value - a.Job.Elapsed.Value; window >= shortest {
		recent = float64((j.CPU.Value - a.Job.CPU.Value) / window)
	}
	outgrown := j.Profile != nil && job.WholeCores(j.Profile.Recent) > r.To.Cores()
	if outgrown || a.By == "" && !policyFor(p.Config, j).isIdle(j, recent) {
		return "it has just become busy"
	}
	return ""
}

func (p *pass) save(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	if !isSameAttempt(r.Alert.Job, now) || p.now.Sub(r.Alert.At) >= stopPatience {
		return p.finish(r)
	}
	saved, err := p.Controller.SaveOutput(ctx, r.Alert.Job, job.SavedOutput{})
	if err != nil {
		p.leaveRunning(ctx, r.Alert, err.Error())
		return p.finish(r)
	}
	r.Alert.Output = saved
	return p.moveTo(r, stopping)
}

func (p *pass) stop(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	j := r.Alert.Job
	if now.Restarts > j.Restarts {
		r.Failure, r.Stopped = "", true
		return p.moveTo(r, reshaping)
	}
	if p.stopped[j.Attempt()] {
		return nextPass
	}
	objection := cmp.Or(r.Failure, p.objection(ctx, r, now))
	if objection == unmeasurable && r.Sent && r.Failure == "" {
		// Either the stop killed it or it has finished, and the scheduler will learn which.
		return nextPass
	}
	if objection != "" {
		return p.callOff(ctx, r, now, objection)
	}
	p.stopped[j.Attempt()] = true
	err := p.Controller.Stop(ctx, j)
	if err != nil {
		p.trouble(j, "stopping it", err)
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
func (p *pass) callOff(ctx context.Context, r store.Restart, now scheduler.Status, objection string) outcome {
	j := r.Alert.Job
	if r.Failure == "" {
		r.Failure = objection
		p.note(j, &store.Watch{}, "its restart was called off, because "+objection)
		p.journal(r)
	}
	if p.now.Sub(r.Alert.At) < stopPatience {
		return nextPass
	}
	if now.HeldByStop {
		if err := p.Controller.Release(ctx, j); err != nil {
			p.trouble(j, "releasing it", err)
			return nextPass
		}
	}
	if isSameAttempt(j, now) && r.Failure == refusedStop {
		p.leaveRunning(ctx, r.Alert, refusedStop)
	}
	return p.finish(r)
}

const (
	refusedStop  = "the scheduler would not restart it"
	unmeasurable = "its use could not be measured again"
)

func (p *pass) reshape(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	j := r.Alert.Job
	if !now.Held || now.State != job.Pending {
		// It may have started, and emptied its log: the copy must stay as it is.
		if !now.Shape.Same(r.To) {
			r.Failure = "it was released before it could be resized"
		}
		return p.moveTo(r, releasing)
	}
	if _, err := p.Controller.SaveOutput(ctx, j, r.Alert.Output); err != nil {
		p.trouble(j, "saving its last output", err)
	}
	refusal := p.Controller.Reshape(ctx, j, r.To, r.Alert.Output)
	after, err := p.Controller.Status(ctx, j)
	switch {
	case err != nil:
		p.trouble(j, "reading its new size", err)
		return nextPass
	case refusal == nil && after.Shape.Same(r.To):
		return p.moveTo(r, releasing)
	case refusal != nil && p.isFirstTry(reshaping, j):
		return atOnce // the scheduler may only have been away
	case refusal == nil:
		refusal = fmt.Errorf("asked for %+v, and got %+v", r.To, after.Shape)
	}
	p.trouble(j, "resizing it", refusal)
	r.Failure = "the scheduler did not accept the smaller size"
	return p.moveTo(r, undoing)
}

func (p *pass) undo(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	if now.State == job.Pending && !now.Shape.Same(r.From) {
		// A job that is half changed may have lost memory, so it is worth waiting
		// for a controller that is down, but not for ever.
		if err := p.Controller.Reshape(ctx, r.Alert.Job, r.From, r.Alert.Output); err != nil {
			p.trouble(r.Alert.Job, "restoring its size", err)
			if p.now.Sub(r.Alert.At) < 3*stopPatience {
				return nextPass
			}
		}
	}
	return p.moveTo(r, releasing)
}

func (p *pass) release(ctx context.Context, r store.Restart, now scheduler.Status) outcome {
	if now.Held {
		if err := p.Controller.Release(ctx, r.Alert.Job); err != nil {
			p.trouble(r.Alert.Job, "releasing it", err)
			return nextPass
		}
	}
	p.announceOnce(r)
	return p.moveTo(r, confirming)
}

// announceOnce is for a restart that the scheduler forgot, which is done twice.
func (p *pass) announceOnce(r store.Restart) {
	if p.firstTime(p.key("released", r.Alert.Job.Attempt()), rememberTold) {
		p.announce(r)
	}
}

// announce logs a stop and mails its owner, once for a whole array. Before the
// first step, it is only what observe mode would have done.
func (p *pass) announce(r store.Restart) {
	_, journalled := p.state.Restarts[r.Alert.Job.Attempt()]
	pretended := !journalled || r.Step == saving
	a := r.Alert
	a.At = p.now
	a.Action = job.Resize
	a.Reason = r.Failure
	if a.Kind != job.GPUIdle {
		a.Kind = job.CPUStop
	}
	if r.Step == cancelling {
		a.Action = job.Cancel
	}
	restarted := store.Mark{At: p.now, Expires: p.now.Add(rememberRestarted)}
	if !pretended && a.Action == job.Resize {
		restarted.Count = a.Job.Cores
		restarted.Value = float64(a.Job.Elapsed.Value)
	}
	p.putMark(p.restartedKey(a.Job), restarted)
	for _, by := range []string{"", a.By} {
		p.firstTime(p.key("settled", a.Job.Attempt(), by), rememberTold)
	}
	p.firstTelling(a)
	if pretended {
		p.log(a)
		return
	}
	if key, remember := p.subjectKey("stopped", a.Job); p.firstTime(key, remember) || isCommand(a) || a.Reason != "" {
		p.queue(store.Message{Alerts: []job.Alert{a}})
	}
	p.batch.Log = append(p.batch.Log, a) // it happened, whatever the mode is by now
}
