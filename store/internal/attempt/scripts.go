package attempt

import (
	"context"
	"maps"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// UnusedScripts returns those of the ids that no job names.
func UnusedScripts(ctx context.Context, h store.History, ids []string) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	unused := make(map[string]bool, len(ids))
	for _, id := range ids {
		unused[id] = true
	}
	err := h.VisitJobs(ctx, store.JobQuery{}, func(_ string, jobs []job.Job) error {
		for i := range jobs {
			delete(unused, jobs[i].Script)
		}
		return nil
	})
	return slices.Collect(maps.Keys(unused)), err
}
