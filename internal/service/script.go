package service

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
)

// script returns a job's script, from the store or else from the scheduler. It is empty if
// neither has kept it, or if the look-up failed, which Warn hears of.
func (s Session) script(ctx context.Context, j job.Job) job.Detail {
	// A deadline in ctx is meant for the scheduler alone.
	detail, err := history.ScriptOf(context.WithoutCancel(ctx), s.Store, nil, j)
	s.warn(err)
	if detail.Script != "" || s.Live == nil || !s.isHere(j) || ctx.Err() != nil {
		return detail
	}
	detail, err = s.schedulersScript(ctx, j)
	if detail.Script == "" && err != nil && !errors.Is(err, exec.ErrNotFound) {
		s.warn(fmt.Errorf("asking the scheduler for the script of job %s: %w", j.ID, err))
	}
	return detail
}

// schedulersScript lends a server's rights only to an id that no other user's job has been given since.
func (s Session) schedulersScript(ctx context.Context, j job.Job) (job.Detail, error) {
	ctx, cancel := s.limit(ctx, schedulerTimeout, false)
	defer cancel()
	if !s.isCommand {
		listing, err := s.ask(ctx, scheduler.Query{IDs: []string{j.ID}})
		isRecycled := slices.ContainsFunc(listing.Jobs, func(other job.Job) bool { return other.User != j.User })
		if len(listing.Jobs) == 0 || isRecycled {
			return job.Detail{}, err
		}
	}
	return s.Live.Detail(ctx, j)
}

// ownDetails asks a scheduler only about its own cluster's jobs.
type ownDetails struct{ Session }

func (d ownDetails) Detail(ctx context.Context, j job.Job) (job.Detail, error) {
	if !d.isHere(j) {
		return job.Detail{}, nil
	}
	return d.Live.Detail(ctx, j)
}
