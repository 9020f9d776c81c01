package monitor

import (
	"context"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

// judgeShortJob advises bundling once a workload has had many jobs of seconds. It reports whether it did.
func (p *pass) judgeShortJob(ctx context.Context, j *job.Job) bool {
	isShort := j.State == job.Completed && j.Elapsed.Known && j.Elapsed.Value < advice.ShortRun
	if !isShort || p.Config.Exempt.Cover(*j) {
		return false
	}
	count, wasTold := p.countShortJob(j)
	if wasTold || count%advice.FloodJobs != 0 {
		return false
	}
	r := p.recommend(ctx, *j)
	if r.Bundle.Size == 0 {
		return false
	}
	p.markFloodTold(j)
	return p.raise(ctx, job.Alert{Advice: r.Complete(job.Advice{Kind: job.TooShort, Bundle: r.Bundle}), At: p.now, Job: *j})
}
