// Package history joins past jobs with their scripts, and draws reports from a store.
package history

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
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
func AddScripts(ctx context.Context, from Details, jobs []job.Job, maxCalls int, logger *slog.Logger) map[string]string {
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
		if j.Start.IsZero() || len(asked) == maxCalls || ctx.Err() != nil {
			continue
		}
		asked[name{j.User, j.Name}] = j
		if j.Work != "" {
			continue
		}
		detail := AskScheduler(ctx, from, *j, logger)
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
func ScriptOf(ctx context.Context, db store.History, live Details, j job.Job, logger *slog.Logger) job.Detail {
	source, err := db.Script(ctx, j.Script)
	logFailure(ctx, logger, "reading its script from the store", j, err)
	if source != "" {
		return job.Detail{Script: source}
	}
	if live == nil {
		return job.Detail{}
	}
	return AskScheduler(ctx, live, j, logger)
}

// AskScheduler returns what the scheduler has of a job's script. Advice is still useful
// without one, so a failure is only logged.
func AskScheduler(ctx context.Context, live Details, j job.Job, logger *slog.Logger) job.Detail {
	detail, err := live.Detail(ctx, j)
	if detail.Script == "" {
		logFailure(ctx, logger, "asking the scheduler for its script", j, err)
	}
	return detail
}

func logFailure(ctx context.Context, logger *slog.Logger, doing string, j job.Job, err error) {
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		logger.Warn(doing, logging.Job(j), logging.Error(err), logging.Rationed())
	}
}
