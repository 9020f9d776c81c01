package monitor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// The steps of a restart. Each is journalled before it is taken, starts from
// the job as the scheduler has it, and can be repeated after a crash.
const (
	saving    = "save"
	stopping  = "stop"
	reshaping = "reshape"
	// undoing writes the old shape back, where the new one did not take.
	undoing    = "undo"
	releasing  = "release"
	confirming = "confirm"
	// cancelling is the only step of an admin's cancel.
	cancelling = "cancel"
)

const (
	// A stop is tried for this long after it was decided on. A controller that
	// hung may still carry out a stop that seemed to fail.
	stopTimeout = 10 * time.Minute
	// A pass waits this long for stopped jobs' processes to end.
	settleTimeout  = 90 * time.Second
	settleInterval = 500 * time.Millisecond
)

// outcome says when a restart can go on.
type outcome int

const (
	atOnce outcome = iota
	shortly
	nextPass
)

func (p *pass) journal(r store.Restart) outcome {
	p.stored.Restarts[r.Alert.Job.Attempt()] = r
	p.batch.Restarts.Put(r.Alert.Job.Attempt(), r)
	return atOnce
}

func (p *pass) moveTo(r store.Restart, step string) outcome {
	r.Step = step
	return p.journal(r)
}

func (p *pass) finish(r store.Restart) outcome {
	delete(p.stored.Restarts, r.Alert.Job.Attempt())
	p.batch.Restarts.Delete(r.Alert.Job.Attempt())
	return nextPass
}

// advanceRestarts takes each open restart as far as it can go in this pass, in
// any mode. It fails only if the journal cannot be written.
func (p *pass) advanceRestarts(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Sorted(maps.Keys(p.stored.Restarts)), func(key string) bool { return p.advanced[key] })
	var unwritten error
	for waited := time.Duration(0); len(open) > 0; waited += settleInterval {
		var settling []string
		for _, key := range open {
			p.advanced[key] = true
			next, err := p.advance(ctx, key)
			unwritten = cmp.Or(unwritten, err)
			if next == shortly && waited < settleTimeout {
				settling = append(settling, key)
			}
		}
		open = settling
		if len(open) > 0 {
			p.wait(settleInterval)
		}
	}
	return unwritten
}

func (m *Monitor) wait(d time.Duration) {
	if m.sleep != nil {
		m.sleep(d)
	} else {
		time.Sleep(d)
	}
}

// advance stops no job without a journal. But a job that is stopped already is
// taken on to its release even then, which a later pass can still account for.
func (p *pass) advance(ctx context.Context, key string) (outcome, error) {
	for {
		next := p.step(ctx, p.stored.Restarts[key])
		err := p.commit(ctx)
		if errors.Is(err, store.ErrLeaseLost) {
			return nextPass, err
		}
		if err != nil && !slices.Contains([]string{reshaping, undoing, releasing}, p.stored.Restarts[key].Step) && !p.stopped[key] {
			return nextPass, err
		}
		if next != atOnce {
			return next, err
		}
	}
}

func (p *pass) step(ctx context.Context, r store.Restart) outcome {
	j := r.Alert.Job
	now, err := p.Controller.Status(ctx, j)
	isOver := err == nil && (now.User != j.User || now.State.Ended() || neverStarted(now))
	switch {
	case err == nil && diedOfForgottenStop(r, now):
		return p.revive(ctx, r, now)
	case errors.Is(err, scheduler.ErrUnknownJob) || isOver:
		return p.ended(r, now)
	case err != nil:
		p.reportJobError(j, "restart is waiting at step "+r.Step, err)
		return nextPass
	case now.Settling:
		return shortly
	case r.Step != saving && r.Step != cancelling && mayHaveRun(r, now):
		return p.leaveHeld(r, now)
	}
	if step := forgottenStep(r, now); step != "" {
		r.SetFailure(job.Reason{})
		return p.moveTo(r, step)
	}
	switch r.Step {
	case saving:
		return p.save(ctx, r, now)
	case cancelling:
		return p.cancel(ctx, r, isSameAttempt(j, now) && (isCommand(r.Alert) || p.gpusAreStillIdle(ctx, r.Alert, now.Job)))
	case stopping:
		return p.stop(ctx, r, now)
	case reshaping:
		return p.reshape(ctx, r, now)
	case undoing:
		return p.undo(ctx, r, now)
	case releasing:
		return p.release(ctx, r, now)
	}
	return p.confirm(ctx, r, now)
}

// ended closes the journal of a job that is over. If we stopped it on the way,
// its owner still has to learn that.
func (p *pass) ended(r store.Restart, now scheduler.Status) outcome {
	if r.Step == confirming && p.mayBeForgotten(now) {
		return nextPass
	}
	if neverStarted(now) && (r.Sent || r.Stopped) {
		p.announceOnce(r)
		p.reportProblem(r, job.Reason{Code: job.ReasonNeverStartedAgain, State: now.State})
		return p.finish(r)
	}
	if endedOfOurStop(r, now) {
		p.reportProblem(r, job.Reason{Code: job.ReasonEndedByStop, State: now.State})
		return p.finish(r)
	}
	ranAgain := r.Step == releasing || r.Step != confirming && now.Restarts > r.Alert.Job.Restarts
	if r.Step == cancelling && now.State != job.Completed || ranAgain && now.State != job.Cancelled {
		p.announce(r)
	} else if r.Step != confirming {
		p.logNoAction(&r.Alert.Job, job.ReasonEndedInRestart.Reason())
	}
	return p.finish(r)
}

// isFirstTry is true once in a pass, for each thing that is done to an attempt.
func (p *pass) isFirstTry(doing string, j job.Job) bool {
	key := doing + "/" + j.Attempt()
	first := !p.tried[key]
	p.tried[key] = true
	return first
}
