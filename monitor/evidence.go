package monitor

import (
	"context"
	"fmt"
	"slices"

	"jobcoach/internal/job"
)

// addProfiles lays the agents' evidence over the scheduler's. Without it, the
// scheduler's figures stand alone.
func (p *pass) addProfiles(ctx context.Context, jobs []job.Job) {
	const atOnce = 1000
	for some := range slices.Chunk(jobs, atOnce) {
		ids := make([]string, len(some))
		for i, j := range some {
			ids[i] = j.NodeID()
		}
		timelines, err := p.Store.Timelines(ctx, ids)
		if err != nil {
			p.tellAdmins("timelines", fmt.Errorf("the agents' reports are left out: %w", err))
			return
		}
		for i, j := range some {
			some[i] = j.WithTimelines(timelines[ids[i]], p.now)
		}
	}
}

// chainAdvice is for a job that needs its cores, but only for a part of its run.
func chainAdvice(j job.Job, by policy) (job.Advice, bool) {
	const leastNarrow, leastCoreHours = 3600, 20
	if j.Profile == nil || j.State != job.Completed {
		return job.Advice{}, false
	}
	peak := job.WholeCores(j.Profile.Peak)
	narrow := j.Profile.Narrow
	idle := 0.75 * float64(min(peak, j.Cores))
	if narrow < max(leastNarrow, j.Elapsed.Value/4) || idle < float64(by.idleCores) || idle*float64(narrow)/3600 < leastCoreHours {
		return job.Advice{}, false
	}
	return job.Advice{Kind: job.Phases, Lately: narrow}, true
}
