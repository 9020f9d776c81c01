package monitor

import (
	"context"
	"errors"
	"maps"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/waiting"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// changeTTL is renewed while a job or its array is seen, so it need not outlast one.
const changeTTL = 2 * day

// readChanges leaves the journal nil if it cannot be read, and no waiting job is then touched.
func (p *pass) readChanges(ctx context.Context) {
	all, err := store.WaitingChanges.All(ctx, p.Store)
	if err != nil {
		p.Logger.Error("reading the changes to waiting jobs", logging.Error(err))
		return
	}
	p.changes = all
}

func (p *pass) putChange(key string, c store.WaitingChange) {
	c.Seen = p.now
	p.changes[key] = c
	store.WaitingChanges.Put(&p.batch, key, c)
}

// addOriginals is for the schedulers that keep no note of a change: PBS, and Slurm's accounting by default.
func (p *pass) addOriginals(jobs []job.Job) {
	for i := 0; i < len(jobs) && len(p.changes) > 0; i++ {
		j := &jobs[i]
		c, isKnown := p.changes[store.WaitingKey(j)]
		wasChanged := isKnown && c.Step != store.StepWatching && c.Step != store.StepLeft
		// A task that was restarted smaller has its own record of that.
		if wasChanged && !j.WasChanged() && j.Restarts == 0 && j.Size().Against(c.To.Size()) == "" {
			j.SetOriginal(c.From.Size())
		}
	}
}

// followChanges keeps the journal up with the jobs, and decides which changes to put back.
func (p *pass) followChanges(ctx context.Context, all map[string]job.Job, running, ended []job.Job) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		j := all[key]
		p.adoptChange(ctx, j)
		p.followJob(&j)
		if c := p.changes[key]; c.Step == store.StepChanged {
			p.checkChanged(ctx, key, c, j)
		}
	}
	for i := range running {
		p.followJob(&running[i])
		p.judgeChangedRun(&running[i])
	}
	for i := range ended {
		p.judgeChangedRun(&ended[i])
	}
	for key, c := range p.changes {
		if p.now.Sub(c.Seen) > changeTTL {
			delete(p.changes, key)
			store.WaitingChanges.Delete(&p.batch, key)
		}
	}
}

// followJob renews a job's record, and lets its keep stand for all that share its warning.
func (p *pass) followJob(j *job.Job) {
	key := p.changeKey(j)
	c, isKnown := p.changes[key]
	if isKnown && j.Answer == job.Keep && c.Group != "" {
		p.markGroupKept(c.Group)
	}
	if isKnown && p.now.Sub(c.Seen) > changeTTL/4 {
		p.putChange(key, c)
	}
}

// adoptChange journals and logs a change that an owner made with no server.
func (p *pass) adoptChange(ctx context.Context, j job.Job) {
	key := store.WaitingKey(&j)
	c, isKnown := p.changes[key]
	isNew := !isKnown || c.Step == store.StepWatching || c.Step == store.StepLeft
	reader, canRead := p.Observer.(scheduler.WaitingReader)
	if !j.WasChanged() || !isNew || !canRead || p.adopted == maxLooksPerPass {
		return
	}
	p.adopted++
	parts, _ := reader.WaitingUnder(ctx, underOneID(j).ID) // The next pass tries again.
	for _, part := range parts {
		if part.Original.Known {
			now := part.Request
			part.Request = part.Original.Value
			part.Job = j.AsSubmitted()
			p.recordOwnersChange(waiting.Unchanged(part).With(now), job.ByOwner)
			return
		}
	}
}

func (p *pass) recordOwnersChange(o waiting.Outcome, by string) job.Alert {
	o.Job = underOneID(o.Job)
	c := o.Journal(by, p.now)
	c.Group = p.changes[store.WaitingKey(&o.Job)].Group
	p.putChange(store.WaitingKey(&o.Job), c)
	p.batch.Log = append(p.batch.Log, c.Alert) // it happened, whatever the mode is
	return c.Alert
}

// checkChanged looks at a changed job that still waits.
func (p *pass) checkChanged(ctx context.Context, key string, c store.WaitingChange, j job.Job) {
	if c.Alert.By == "" && p.isKeptWaiting(&j, c.Group) {
		p.startRestore(key, c, job.ReasonKept.Reason())
		return
	}
	reader, canRead := p.Observer.(scheduler.WaitingReader)
	if !canRead || !scheduler.MayNeverStart(j) {
		return
	}
	parts, _ := reader.WaitingUnder(ctx, c.Alert.Job.ID) // The next pass looks again.
	if slices.ContainsFunc(parts, func(part scheduler.Waiting) bool { return part.Impossible && part.Request.Same(c.To) }) {
		p.startRestore(key, c, job.ReasonWouldNotStart.Reason())
	}
}

// judgeChangedRun puts back the requests of all waiting jobs of a work, once one of them fares worse.
func (p *pass) judgeChangedRun(run *job.Job) {
	key := store.WaitingKey(run)
	c, isKnown := p.changes[key]
	// An owner who has asked for more would be worse off with the old request.
	if !isKnown || c.Step != store.StepChanged || !run.WasChanged() || c.To.Size().Exceeds(c.From.Size()) {
		return
	}
	runs := decide.ChangedRuns{Baseline: decide.Baseline{Longest: c.Longest, FailShare: c.FailShare}, Ended: c.Ended, Failed: c.Failed}
	if run.State.Ended() {
		runs.Count(run)
		c.Ended, c.Failed = runs.Ended, runs.Failed
		p.putChange(key, c)
	}
	reason := decide.WhyWorse(run, runs, p.policyFor(run))
	// What an owner chose is undone only by a monitor that may change jobs.
	if reason.IsZero() || c.Alert.By != "" && !p.Config.Stops() {
		return
	}
	p.markFaredWorse(&c.Alert.Job)
	for otherKey, other := range p.changes {
		isSameWork := other.Alert.Job.User == run.User && other.Alert.Job.Work == c.Alert.Job.Work && c.Alert.Job.Work != ""
		if other.Step == store.StepChanged && (otherKey == key || isSameWork && other.Alert.By == "") {
			p.startRestore(otherKey, other, reason)
		}
	}
}

func (p *pass) startRestore(key string, c store.WaitingChange, reason job.Reason) {
	c.Step = store.StepRestoring
	c.Alert = c.Alert.WithReason(reason)
	p.putChange(key, c)
}

// advanceChanges takes the steps that the journal has, also those of a pass that was cut short.
// It fails only if the journal cannot be written.
func (p *pass) advanceChanges(ctx context.Context) error {
	for _, key := range slices.Sorted(maps.Keys(p.changes)) {
		c := p.changes[key]
		var err error
		switch c.Step {
		case store.StepChanging:
			err = p.change(ctx, key, c)
		case store.StepRestoring:
			err = p.restore(ctx, key, c)
		default:
			continue
		}
		if err != nil {
			p.reportJobError(c.Alert.Job, "changing its request", err)
		}
		if err := p.commit(ctx); err != nil {
			return err
		}
	}
	return nil
}

// changer is nil in a dry run.
func (p *pass) changer() scheduler.WaitingChanger {
	if live, ok := p.Monitor.Controller.(scheduler.WaitingChanger); ok {
		return leasedChanger{live}
	}
	return nil
}

// change starts from the jobs as the scheduler has them, so that it can be repeated after a crash.
func (p *pass) change(ctx context.Context, key string, c store.WaitingChange) error {
	live := p.changer()
	if live == nil || key != store.WaitingKey(&c.Alert.Job) {
		p.announceChange(key, c)
		return nil
	}
	leave := func(reason job.Reason) {
		c.Step = store.StepLeft
		p.logNoAction(&c.Alert.Job, job.ReasonNotChanged.Because(reason))
		p.putChange(key, c)
	}
	parts, err := live.WaitingUnder(ctx, c.Alert.Job.ID)
	if err != nil && !errors.Is(err, scheduler.ErrUnknownJob) {
		return err
	}
	parts = slices.DeleteFunc(parts, func(part scheduler.Waiting) bool { return part.Job.User != c.Alert.Job.User })
	count, objection := 0, job.ReasonNoLongerWaiting
	for _, part := range parts {
		isHalfChanged := part.Original.Known && part.Original.Value.Same(c.From)
		switch {
		case part.Request.Same(c.To) && (part.Job.Restarts == 0 || part.Original.Known):
			count += part.Count
		case !part.Request.Same(c.From) && !isHalfChanged:
			objection = job.ReasonChangedByOwner
		case !isHalfChanged && !p.Config.Stops():
			objection = job.ReasonNotEnforcing
		case !isHalfChanged && p.Config.Exempt.Cover(part.Job):
			objection = job.ReasonNowExempt
		case !isHalfChanged && (part.Job.Answer == job.Keep || p.hasRelayedWaitingKeep(ctx, &part.Job)):
			objection = job.ReasonKept
		default:
			err := scheduler.Change(ctx, live, part, c.To)
			switch {
			case err == nil:
				count += part.Count
			case errors.Is(err, scheduler.ErrStarted):
			case errors.Is(err, store.ErrLeaseLost) || p.now.Sub(c.Alert.At) < stopTimeout:
				return err // the scheduler may only be away
			default:
				leave(job.ReasonSizeRefused.Reason())
				return err
			}
		}
	}
	if count == 0 {
		leave(objection.Reason())
		return nil
	}
	c.Alert.Resizing.Count = count
	p.announceChange(key, c)
	return nil
}

// announceChange mails once for all that shared a warning.
func (p *pass) announceChange(key string, c store.WaitingChange) {
	c.Step = store.StepChanged
	c.Alert.At, c.Alert.Action = p.now, job.Change
	p.putChange(key, c)
	if key != store.WaitingKey(&c.Alert.Job) {
		p.logAlert(c.Alert)
		return
	}
	if p.firstChange(p.waitingWarningKey(c.Group)) {
		p.queue(store.Message{Alerts: []job.Alert{c.Alert}})
	}
	p.batch.Log = append(p.batch.Log, c.Alert)
}

// restore leaves alone what the owner has changed by hand since.
func (p *pass) restore(ctx context.Context, key string, c store.WaitingChange) error {
	count := 0
	if live := p.changer(); live != nil {
		parts, err := live.WaitingUnder(ctx, c.Alert.Job.ID)
		if err != nil && !errors.Is(err, scheduler.ErrUnknownJob) {
			return err
		}
		for _, part := range parts {
			isOurs := part.Job.User == c.Alert.Job.User && part.Request.Same(c.To) && (part.Job.Restarts == 0 || part.Original.Known)
			if !isOurs || part.Request.Same(restored(c)) {
				continue
			}
			if err := scheduler.Change(ctx, live, part, restored(c)); err == nil {
				count += part.Count
			} else if !errors.Is(err, scheduler.ErrStarted) {
				return err
			}
		}
	}
	c.Step = store.StepRestored
	p.putChange(key, c)
	p.announceRestore(c, count)
	return nil
}

// restored keeps a time limit that the owner has lowered, since an owner may not raise one.
func restored(c store.WaitingChange) job.Request {
	return job.Request{Shape: c.From.Shape, TimeLimit: c.To.TimeLimit}
}

// announceRestore also tells of a job that fared worse where none was left to put back.
func (p *pass) announceRestore(c store.WaitingChange, count int) {
	reason := c.Alert.Why()
	a := job.Alert{Advice: job.Advice{Kind: job.WaitingRestored}, At: p.now, Job: c.Alert.Job, Action: job.Restore}.WithReason(reason)
	a.Resizing = job.Resizing{Count: count, IsArray: c.Alert.Resizing.IsArray, From: c.To.Size(), To: restored(c).Size()}
	isOwnRun := (&job.Job{ID: reason.Detail}).Submission() == a.Job.Submission()
	if isOwnRun || reason.Code == job.ReasonWouldNotStart && count > 0 {
		p.queue(store.Message{Alerts: []job.Alert{a}})
	}
	if isOwnRun || count > 0 {
		p.batch.Log = append(p.batch.Log, a)
	}
}

// leasedChanger changes jobs only while the lease is held.
type leasedChanger struct{ scheduler.WaitingChanger }

func (c leasedChanger) SetRequest(ctx context.Context, w scheduler.Waiting, to job.Request) error {
	return store.WithLease(ctx, func(ctx context.Context) error { return c.WaitingChanger.SetRequest(ctx, w, to) })
}

func (c leasedChanger) KeepWaiting(ctx context.Context, w scheduler.Waiting, by string) error {
	return store.WithLease(ctx, func(ctx context.Context) error { return c.WaitingChanger.KeepWaiting(ctx, w, by) })
}
