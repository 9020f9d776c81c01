// Package history joins past jobs with their scripts, and draws reports from a store.
package history

import (
	"context"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/store"
)

// Details finds a job's script, as a scheduler does.
type Details interface {
	Detail(ctx context.Context, j job.Job) (job.Detail, error)
}

// AddScripts sets the work and script of jobs, and returns the scripts by their ids.
// Each costs a call to the scheduler, so it asks about only the last job of each user
// and name, up to a count and until ctx ends. An array's tasks share their script.
func AddScripts(ctx context.Context, from Details, jobs []job.Job, most int) map[string]string {
	type name struct{ user, name string }
	scripts := map[string]string{}
	asked := map[name]*job.Job{}
	for i := range slices.Backward(jobs) {
		j := &jobs[i]
		if last := asked[name{j.User, j.Name}]; last != nil {
			if j.Work == "" && j.Array() != "" && j.Array() == last.Array() {
				j.Work, j.Script = last.Work, last.Script
			}
			continue
		}
		if j.Start.IsZero() || len(asked) == most || ctx.Err() != nil {
			continue
		}
		asked[name{j.User, j.Name}] = j
		if j.Work != "" {
			continue
		}
		detail, _ := from.Detail(ctx, *j)
		if s, err := script.OfJob(detail); err == nil {
			j.Work = s.Work()
			if len(detail.Script) <= store.LargestScript {
				j.Script = store.ScriptID(detail.Script)
				scripts[j.Script] = detail.Script
			}
		}
	}
	return scripts
}

// ScriptOf returns a job's script from the store, else from the scheduler if there
// is one to ask, else none.
func ScriptOf(ctx context.Context, db store.History, live Details, j job.Job) job.Detail {
	if source, _ := db.Script(ctx, j.Script); source != "" {
		return job.Detail{Script: source}
	}
	if live == nil {
		return job.Detail{}
	}
	detail, _ := live.Detail(ctx, j)
	return detail
}
