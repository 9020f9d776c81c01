package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
	"jobcoach/monitor/internal/decide"
)

// observation is the jobs that a pass is to judge.
type observation struct {
	measured, unmeasured, finished, stuck []job.Job
	// interrupted attempts are not judged, but they held their cores.
	interrupted []job.Job
	// waiting has one job for each submission, and is nil if this pass did not list them.
	waiting map[string]job.Job
	// listed says that the running jobs could be listed, and answered that the finished could too.
	listed, answered bool
}

func (p *pass) measureFor() time.Duration { return cmp.Or(p.Config.MeasureFor, time.Minute) }

// observe returns all that it could see, also with an error.
func (p *pass) observe(ctx context.Context) (observation, error) {
	running, runningErr := p.Observer.Running(ctx)
	if runningErr != nil {
		runningErr = fmt.Errorf("listing running jobs: %w", runningErr)
	}
	measured := p.measure(ctx, p.jobsOf(running))
	finished, finishedErr := p.finished(ctx)
	p.addGPUsSeenRunning(ctx, finished)
	interrupted := slices.DeleteFunc(slices.Clone(finished), func(j job.Job) bool { return j.State.Ended() })
	finished = slices.DeleteFunc(finished, func(j job.Job) bool { return !j.State.Ended() })
	stuck := p.stuck(ctx)
	p.addProfiles(ctx, measured)
	p.addProfiles(ctx, finished)
	if len(measured)+len(finished) > 0 {
		// Without this second opinion, the scheduler's figures stand alone.
		nodes, _ := p.Observer.Nodes(ctx)
		addHosts(measured, running.Jobs, nodes)
		addHosts(finished, nil, nodes)
	}
	recordErr := p.record(ctx, slices.Concat(running.Jobs, stuck), measured, finished)

	seen := observation{
		measured: slices.DeleteFunc(measured, func(j job.Job) bool {
			return p.isRestarting(&j) || p.Config.Exempt.Cover(j)
		}),
		finished: finished, interrupted: interrupted, stuck: slices.DeleteFunc(stuck, p.Config.Exempt.Cover),
		waiting: p.listWaiting(ctx),
		listed:  runningErr == nil, answered: runningErr == nil && finishedErr == nil,
	}
	isMeasured := make(map[string]bool, len(seen.measured))
	for _, j := range seen.measured {
		isMeasured[j.ID] = true
	}
	seen.unmeasured = slices.DeleteFunc(running.Jobs, func(j job.Job) bool { return isMeasured[j.ID] })
	return seen, errors.Join(runningErr, finishedErr, recordErr)
}

// stuckInterval spares the scheduler a listing of all waiting jobs at every pass.
const stuckInterval = time.Hour

func (p *pass) stuck(ctx context.Context) []job.Job {
	if p.hasListedStuck() {
		return nil
	}
	listing, err := p.Observer.Stuck(ctx)
	if err == nil {
		p.markListedStuck()
	}
	return p.jobsOf(listing)
}

func (p *pass) jobsOf(listing scheduler.Listing) []job.Job {
	for _, problem := range listing.Problems {
		p.Logger.Warn("listing jobs", logging.WholeError(problem))
	}
	p.naming.Apply(listing.Jobs)
	p.addRelayed(listing.Jobs)
	p.addOriginals(listing.Jobs)
	policy := p.Policy()
	for i := range listing.Jobs {
		listing.Jobs[i] = *policy.WithThreads(&listing.Jobs[i])
	}
	return listing.Jobs
}

// measure asks first about the jobs that have waited longest, so that a time
// budget still reaches every job in turn. A recording wants all of them, to
// serve any policy.
func (p *pass) measure(ctx context.Context, running []job.Job) []job.Job {
	type turn struct {
		index    int
		spare    int
		measured time.Time
	}
	var turns []turn
	for i := range running {
		j := &running[i]
		if w := p.watch(j); decide.ShouldMeasure(j, p.policyFor(j), w.Watch, p.now) {
			turns = append(turns, turn{i, 0, w.Measured})
		} else if p.Record != nil {
			turns = append(turns, turn{index: i, spare: 1})
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Or(cmp.Compare(a.spare, b.spare), a.measured.Compare(b.measured)) })
	due := make([]job.Job, len(turns))
	for i, t := range turns {
		due[i] = running[t.index]
	}
	ctx, cancel := context.WithTimeout(ctx, p.measureFor())
	defer cancel()
	return p.jobsOf(p.Observer.Measure(ctx, due))
}

// How far back a pass looks for finished jobs.
const (
	firstLookBack = time.Hour
	// Accounting can learn of a job's end late.
	overlap    = 15 * time.Minute
	maxCatchUp = 7 * day
)

func (p *pass) finished(ctx context.Context) ([]job.Job, error) {
	from := p.now.Add(-firstLookBack)
	if until := p.finishedUntil(); !until.IsZero() {
		from = until.Add(-overlap)
	}
	// A job may end between the start of the pass and this call.
	listing, err := p.Observer.Finished(ctx, from, p.now.Add(overlap))
	if err != nil {
		return nil, fmt.Errorf("listing finished jobs: %w", err)
	}
	p.markListedFinished()
	return p.jobsOf(listing), nil
}

func (p *pass) record(ctx context.Context, running, measured, finished []job.Job) error {
	if p.Record == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.measureFor())
	defer cancel()
	scripts := map[string]string{}
	listed := map[string]bool{}
	recorded := map[string]bool{}
	var jobs []job.Job
	for _, j := range slices.Concat(finished, measured, running) {
		if listed[j.Attempt()] {
			continue
		}
		jobs = append(jobs, j)
		listed[j.Attempt()] = true
		recorded[j.Attempt()] = p.recorded[j.Attempt()]
		if !recorded[j.Attempt()] && ctx.Err() == nil {
			detail, err := history.AskScheduler(ctx, p.Observer, j)
			history.LogLookUp(ctx, p.Logger, err, logging.Job(j))
			scripts[j.Attempt()] = detail.Script
			recorded[j.Attempt()] = ctx.Err() == nil
		}
	}
	p.recorded = recorded
	return p.Record(p.now, jobs, scripts)
}
