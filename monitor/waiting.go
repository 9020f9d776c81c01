package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/resize"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/waiting"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// maxLooksPerPass bounds the calls to the scheduler: a look at a waiting job takes about ten.
const maxLooksPerPass = 30

// listWaiting returns one job for each submission, or nil where this pass does not look at waiting jobs.
// Only enforce, and answers from other clusters, are worth a listing at every pass.
func (p *pass) listWaiting(ctx context.Context) map[string]job.Job {
	reader, canRead := p.Observer.(scheduler.WaitingReader)
	if !canRead || p.changes == nil {
		return nil
	}
	name, _ := p.nameIfShared(ctx) // A store that cannot be read fails the pass anyway.
	isHourly := p.Config.Mode != config.Notify && !p.hasListedWaiting()
	if !p.Config.Stops() && name == "" && !isHourly {
		return nil
	}
	listing, err := reader.Waiting(ctx)
	if err != nil {
		p.Logger.Warn("going on without the waiting jobs", logging.Error(err))
		return nil
	}
	p.markListedWaiting()
	all := map[string]job.Job{}
	for _, j := range p.jobsOf(listing) {
		// A task that is being restarted has fewer cores than those that have yet to start.
		key := store.WaitingKey(&j)
		if first, isListed := all[key]; !isListed || j.Restarts < first.Restarts {
			all[key] = j
		}
	}
	if name != "" {
		p.snapshotWaiting(all)
	}
	return all
}

// judgeWaiting warns of changes to waiting jobs, and journals those that are due. It takes the jobs that have newly ended.
func (p *pass) judgeWaiting(ctx context.Context, seen observation, ended []job.Job) {
	if p.changes == nil {
		return
	}
	running := slices.Concat(seen.measured, seen.unmeasured)
	p.followChanges(ctx, seen.waiting, running, ended)
	hasNews := map[string]bool{}
	for _, j := range ended {
		hasNews[j.User] = true
	}
	looks := p.waitingLooks(p.exemptWaiting(seen.waiting), hasNews)
	deadline := time.Now().Add(p.measureFor())
	left := maxLooksPerPass
	for _, j := range looks {
		if left == 0 || time.Now().After(deadline) || ctx.Err() != nil {
			p.forgetLook(j.User) // Its turn comes in the next pass.
		} else if p.judgeOneWaiting(ctx, j, seen) {
			left--
		}
	}
}

// waitingLooks picks the jobs on which there may be something new to decide. Those whose
// warning has run out come first, and one user's go together, so that their history is read once.
func (p *pass) waitingLooks(all map[string]job.Job, hasNews map[string]bool) []job.Job {
	if p.Config.Mode == config.Notify {
		return nil
	}
	var due, others []job.Job
	for _, key := range slices.Sorted(maps.Keys(all)) {
		j := all[key]
		c, isKnown := p.changes[p.changeKey(&j)]
		policy := p.policyFor(&j)
		if isKnown && c.Step != store.StepWatching || j.WasChanged() || !decide.IsWaitingCandidate(&j, policy) {
			continue
		}
		warning := p.warning(p.waitingWarningKey(c.Group))
		isWarned := isKnown && warning.Exists() && c.To.Cores() > 0
		lastLook := p.lastLook(j.User)
		switch {
		case isWarned && (j.Answer == job.Keep || warning.IsDue(policy, p.now)):
			due = append(due, j)
		case isWarned:
		case hasNews[j.User] || lastLook.IsZero() || !j.Submit.Before(lastLook) || c.Logged.Code == job.ReasonTooManyIdle:
			others = append(others, j)
		}
	}
	for _, j := range others {
		p.markLook(j.User)
	}
	slices.SortStableFunc(others, func(a, b job.Job) int {
		return p.changes[p.changeKey(&a)].Looked.Compare(p.changes[p.changeKey(&b)].Looked)
	})
	return append(due, others...)
}

// judgeOneWaiting reports whether it asked the scheduler.
func (p *pass) judgeOneWaiting(ctx context.Context, j job.Job, seen observation) bool {
	policy := p.policyFor(&j)
	c, isKnown := p.changes[p.changeKey(&j)]
	if !isKnown && !decide.HasIdleRuns(&j, p.ownersHistory(ctx, j.User), policy) {
		return false
	}
	if !isKnown {
		c = store.WaitingChange{Alert: job.Alert{Job: underOneID(j)}, Step: store.StepWatching}
	}
	c.Looked = p.now
	if reason := decide.WhyLeftWaiting(&j, policy, p.isKeptWaiting(&j, c.Group)); !reason.IsZero() {
		p.noteWaiting(c, decide.WaitingDecision{Step: decide.LeaveAlone, Reason: reason})
		return false
	}
	if p.changeProgress().Stops >= decide.MaxStopsPerPass && c.To.Cores() > 0 {
		p.noteWaiting(c, decide.WaitingDecision{Reason: job.ReasonTooManyChanges.Reason()})
		return false
	}
	w, part, err := p.examineWaiting(ctx, j, seen)
	if errors.Is(err, scheduler.ErrUnknownJob) {
		return true
	} else if err != nil {
		p.reportJobError(underOneID(j), "checking it before a change", err)
		p.noteWaiting(c, decide.WaitingDecision{Reason: job.ReasonCheckFailed.Reason()})
		return true
	}
	c.Group = groupOf(&w.Job)
	key := p.waitingWarningKey(c.Group)
	w.Warning, w.WarnedCores = p.warning(key), p.warnedCores(key)
	d := decide.Waiting(w, policy, p.changeProgress(), p.now)
	if p.isKeptWaiting(&w.Job, c.Group) {
		d = decide.WaitingDecision{Step: decide.LeaveAlone, Reason: job.ReasonKept.Reason()}
	}
	c.From, c.To = w.Request, d.To
	c.Longest, c.FailShare = w.Baseline.Longest, w.Baseline.FailShare
	c.Alert = p.waitingAlert(w, part, d.To)
	switch d.Step {
	case decide.Warn:
		p.warn(key, decide.AsWaitingWarning(c.Alert, policy))
		p.putWarnedCores(key, d.To.Cores())
	case decide.Change:
		c.Alert.Resizing.Count = part.Count
		c.Step = store.StepChanging
	}
	p.noteWaiting(c, d)
	return true
}

// examineWaiting gathers the facts on a job, or on the largest part of an array.
func (p *pass) examineWaiting(ctx context.Context, j job.Job, seen observation) (w decide.WaitingJob, part scheduler.Waiting, _ error) {
	reader, _ := p.Observer.(scheduler.WaitingReader) // It has listed the job.
	parts, err := reader.WaitingUnder(ctx, underOneID(j).ID)
	if err != nil {
		return w, part, err
	}
	part = parts[0]
	detail, err := reader.WaitingDetail(ctx, part)
	if err != nil {
		return w, part, err
	}
	w.Waiting = resize.NewWaiting(p.jobsOf(scheduler.Listing{Jobs: []job.Job{part.Job}})[0], part.Request, detail)
	own := workload.Of(w.Job, p.ownersHistory(ctx, j.User))
	w.Recommendation = new(p.evaluateWaiting(ctx, own, detail))
	w.Baseline = decide.BaselineOf(&w.Job, own.LastMonth(), p.policyFor(&w.Job))
	w.FaredWorse = p.hasFaredWorse(&w.Job)
	w.Count = part.Count
	for _, other := range seen.waiting {
		if !j.IsInArray() && !other.IsInArray() && other.ID != j.ID && isAlike(&other, &j) {
			w.Count++
		}
	}
	for i := range seen.measured {
		if run := &seen.measured[i]; isAlike(run, &j) && measure.ShowsCores(run) {
			load, _ := run.Load()
			w.RunningLoad = max(w.RunningLoad, load, p.watch(run).PeakLoad)
		}
	}
	return w, part, nil
}

func (p *pass) evaluateWaiting(ctx context.Context, own *workload.Workload, detail job.Detail) advice.Recommendation {
	return advice.Evaluate(p.calibratedPolicy(ctx), own, func(j job.Job) job.Detail {
		if j.State == job.Pending {
			return detail
		}
		return p.scriptOf(ctx, j)
	})
}

// isAlike goes by what a listing shows, which has no scripts.
func isAlike(a, b *job.Job) bool {
	return a.User == b.User && a.CoresChosen() == b.CoresChosen() && workload.Family(a.Name) == workload.Family(b.Name)
}

// groupOf names the jobs that share a warning: an array, or else an owner's jobs of one work and size.
func groupOf(j *job.Job) string {
	if j.IsInArray() {
		return store.WaitingKey(j) + "[]"
	}
	return fmt.Sprintf("%s/%d/%s/%s", j.User, j.CoresChosen(), workload.Family(j.Name), j.Work)
}

// underOneID gives Slurm's waiting tasks their array's id.
func underOneID(j job.Job) job.Job {
	if id := j.Submission(); len(j.ID) > len(id) && j.ID[len(id)] == '_' {
		j.ID = id
	}
	return j
}

func (p *pass) waitingAlert(w decide.WaitingJob, part scheduler.Waiting, to job.Request) job.Alert {
	resizing := waiting.Unchanged(part).With(to).Resizing
	resizing.Count, resizing.IsArray = w.Count, w.Job.IsInArray()
	resizing.Runs, resizing.PeakCores = w.Baseline.IdleRuns, w.Recommendation.PeakCores
	own := w.Recommendation.Complete(job.Advice{Kind: job.WaitingResize, SuggestedCores: to.Cores()})
	return job.Alert{Advice: own, At: p.now, Job: underOneID(w.Job), Resizing: resizing}
}

// noteWaiting journals a decision, and logs its reason unless that is the last one's.
func (p *pass) noteWaiting(c store.WaitingChange, d decide.WaitingDecision) {
	if d.Step == decide.LeaveAlone {
		c.Step = store.StepLeft
	}
	if d.Reason != c.Logged {
		p.logNoAction(&c.Alert.Job, d.Reason)
	}
	c.Logged = cmp.Or(d.Reason, c.Logged)
	p.putChange(p.changeKey(&c.Alert.Job), c)
}

func (p *pass) changeProgress() decide.Pass {
	progress := decide.Pass{TooManyIdle: p.tooManyIdle}
	for _, c := range p.changes {
		if c.Step == store.StepChanging {
			progress.Stops++
		}
	}
	return progress
}

// reviewWaitingWarning is reviewUnsent for a warning about waiting jobs.
func (p *pass) reviewWaitingWarning(m store.Message, all map[string]job.Job) {
	if all == nil && p.Config.Stops() {
		return
	}
	warned := &m.Alerts[0].Job
	j := all[store.WaitingKey(warned)]
	if all == nil {
		j = *warned
	}
	_, isCurrent := p.warningOf(m)
	state := decide.UnsentState{IsCurrent: isCurrent, IsKept: p.isKeptWaiting(&j, p.changes[p.changeKey(warned)].Group)}
	if reason := decide.WhyWaitingWarningOutdated(j, p.policyFor(&j), state); !reason.IsZero() {
		p.withdraw(m, reason)
		p.forgetLook(warned.User)
	} else {
		p.renewWarning(m, *warned)
	}
}
