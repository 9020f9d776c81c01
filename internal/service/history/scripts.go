// Package history joins past jobs with their scripts, and draws reports from a store.
package history

import (
	"context"
	"errors"
	"fmt"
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
// The scripts can be used even beside an error.
func AddScripts(ctx context.Context, from Details, jobs []job.Job, limit int) (_ map[string]string, firstErr error) {
	type name struct{ user, name string }
	scripts := map[string]string{}
	asked := map[name]*job.Job{}
	for i := range slices.Backward(jobs) {
		j := &jobs[i]
		if last := asked[name{j.User, j.Title()}]; last != nil {
			if j.Work == "" && j.Array() != "" && j.Array() == last.Array() {
				j.Work, j.Script = last.Work, last.Script
				j.StaysOnFirstNode = last.StaysOnFirstNode
			}
			continue
		}
		if j.Start.IsZero() || len(asked) == limit || ctx.Err() != nil {
			continue
		}
		asked[name{j.User, j.Title()}] = j
		if j.Work != "" {
			continue
		}
		detail, err := from.Detail(ctx, *j)
		if firstErr == nil && ctx.Err() == nil {
			firstErr = lookUpError(*j, err)
		}
		if s, err := script.OfJob(detail); err == nil {
			j.Work = s.Work()
			j.StaysOnFirstNode = j.FirstNodeOnly && s.StaysOnFirstNode()
			if len(detail.Script) <= store.LargestScript {
				j.Script = store.ScriptID(detail.Script)
				scripts[j.Script] = detail.Script
			}
		}
	}
	return scripts, firstErr
}

// ScriptOf returns a job's script from the store, else from the scheduler if there is one
// to ask. A script that neither has kept is no error.
func ScriptOf(ctx context.Context, db store.History, live Details, j job.Job) (job.Detail, error) {
	source, storeErr := db.Script(ctx, j.Script)
	if source != "" || live == nil {
		return job.Detail{Script: source}, lookUpError(j, storeErr)
	}
	detail, liveErr := AskScheduler(ctx, live, j)
	return detail, errors.Join(lookUpError(j, storeErr), liveErr)
}

// LogLookUp logs the error of a script's look-up, if there is one. It is rationed, since the
// same fault would come for every job.
func LogLookUp(ctx context.Context, logger *slog.Logger, err error, attrs ...slog.Attr) {
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		logger.LogAttrs(ctx, slog.LevelWarn, "going on without a script", append(attrs, logging.WholeError(err), logging.Rationed())...)
	}
}

// AskScheduler is ScriptOf without a store.
func AskScheduler(ctx context.Context, live Details, j job.Job) (job.Detail, error) {
	detail, err := live.Detail(ctx, j)
	if detail.Script != "" {
		err = nil // It concerns the other facts, which only a restart needs.
	}
	return detail, lookUpError(j, err)
}

func lookUpError(j job.Job, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("looking up the script of job %s: %w", j.ID, err)
}
