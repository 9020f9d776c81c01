package monitor

import (
	"context"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

func (p *pass) judgeGPUs(ctx context.Context, a *decide.Assessment) {
	j := &a.Job
	if j.GPUs == 0 {
		return
	}
	switch step, alert := decide.GPUs(a, p.gpuState(j), p.progress(), p.now); step {
	case decide.Advise:
		p.raise(ctx, alert)
	case decide.Warn:
		p.warn(p.gpuWarningKey(j), alert)
	case decide.Remind:
		p.warn(p.gpuReminderKey(j), alert)
	case decide.Settled:
		p.markGPUCancel(j)
	case decide.Cancel:
		p.markGPUCancel(j)
		p.stops = append(p.stops, store.Restart{Alert: alert, Step: cancelling})
	}
}

// gpusAreStillIdle reads the agents' latest reports.
func (p *pass) gpusAreStillIdle(ctx context.Context, a job.Alert, now job.Job) bool {
	fresh := []job.Job{now}
	p.addProfiles(ctx, fresh)
	return decide.StillCancels(a, &fresh[0], &p.Config)
}
