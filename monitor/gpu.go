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
	return !p.Config.Exempt.Cover(a.Job) && decide.StillCancels(a, &fresh[0], &p.Config)
}

// addGPUsSeenRunning gives finished jobs the GPUs that they had at the last pass.
// Slurm's accounting records none by default.
func (p *pass) addGPUsSeenRunning(ctx context.Context, finished []job.Job) {
	lacking := map[string][]*job.Job{}
	for i := range finished {
		if j := &finished[i]; j.GPUs == 0 && !p.wasJudged(j) {
			lacking[j.User] = append(lacking[j.User], j)
		}
	}
	for user, jobs := range lacking {
		running, _ := store.RunningJobs.Get(ctx, p.Store, user) // Without it, the scheduler's count stands.
		withGPUs := map[string]*job.Job{}
		for i := range running {
			if running[i].GPUs > 0 {
				withGPUs[running[i].Attempt()] = &running[i]
			}
		}
		for _, j := range jobs {
			if before := withGPUs[j.Attempt()]; before != nil {
				j.GPUs, j.SharesGPUs = before.GPUs, before.SharesGPUs
			}
		}
	}
}
