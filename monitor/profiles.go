package monitor

import (
	"context"
	"slices"

	"jobcoach/internal/job"
)

// addProfiles lays the evidence of Prometheus, and then the agents', over the scheduler's. Without it, the
// scheduler's figures stand alone.
func (p *pass) addProfiles(ctx context.Context, jobs []job.Job) {
	if p.Prometheus != nil && len(jobs) > 0 {
		if err := p.Prometheus(ctx, jobs, p.now); err != nil {
			p.reportError("prometheus", "some figures of Prometheus are left out", err)
		}
	}
	const batchSize = 1000
	for some := range slices.Chunk(jobs, batchSize) {
		ids := make([]string, len(some))
		for i, j := range some {
			ids[i] = j.NodeID()
		}
		timelines, err := p.Store.Timelines(ctx, ids)
		if err != nil {
			p.reportError("timelines", "the agents' reports are left out", err)
			return
		}
		for i, j := range some {
			some[i] = j.WithTimelines(timelines[ids[i]], p.now)
		}
	}
}
