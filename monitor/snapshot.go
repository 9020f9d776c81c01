package monitor

import (
	"cmp"
	"context"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/metrics"
	"jobcoach/store"
)

// snapshot stores the running jobs, so that pages, the API and metrics never ask the
// scheduler. It comes before the finished jobs are judged.
func (p *pass) snapshot(ctx context.Context, seen observation) {
	finished := p.newlyFinished(seen)
	p.uncounted = &metrics.Observation{
		At: p.now, Answered: seen.answered, Finished: finished, Saved: p.savingsOf(finished), Mode: p.Config.Mode, Schedule: p.Config.Schedule,
	}
	if !seen.listed {
		return
	}
	running := slices.Concat(seen.measured, seen.unmeasured)
	p.addLately(running, len(seen.measured))
	p.uncounted.Running = p.withLastUse(ctx, running)
	byUser := map[string][]job.Job{}
	for _, j := range p.uncounted.Running {
		byUser[j.User] = append(byUser[j.User], j)
	}
	store.RunningJobs.Clear(&p.batch)
	for user, jobs := range byUser {
		store.RunningJobs.Put(&p.batch, user, jobs)
	}
}

// withLastUse gives a job that this pass did not measure the use that it last showed.
func (p *pass) withLastUse(ctx context.Context, running []job.Job) []job.Job {
	// Without the last snapshot, those peaks are unknown until the next sample.
	before, _ := store.RunningJobs.All(ctx, p.Store)
	peaks := map[string]job.Bytes{}
	for _, jobs := range before {
		for i := range jobs {
			peaks[jobs[i].Attempt()] = jobs[i].MemPeak
		}
	}
	for i := range running {
		j := &running[i]
		if w := p.watch(j); !j.CPU.Known && w.Elapsed > 0 {
			j.CPU = job.Some(w.CPU / w.Elapsed * j.Elapsed.Value)
		}
		j.MemPeak = cmp.Or(j.MemPeak, peaks[j.Attempt()])
	}
	return running
}

// newlyFinished leaves out what an earlier, overlapping listing had.
func (p *pass) newlyFinished(seen observation) (jobs []job.Job) {
	for _, j := range seen.finished {
		if !p.wasJudged(&j) {
			jobs = append(jobs, j)
		}
	}
	for _, j := range seen.interrupted {
		if store.IsStorable(j) && p.firstCount(&j) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// count puts the metrics in the batch that they count. Their failure must not hold up
// a restart's journal.
func (p *pass) count(ctx context.Context) {
	underway := 0
	for _, r := range p.stored.Restarts {
		if r.Step != confirming {
			underway++
		}
	}
	if err := metrics.Count(ctx, p.Store, &p.batch, p.uncounted, underway); err != nil && ctx.Err() == nil {
		p.Logger.Error("counting for the metrics", logging.Error(err))
	}
}
