package service

import (
	"context"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// HasStoredJobs reports whether the store has a job of the caller's on any cluster: finished, running or waiting.
func (s Session) HasStoredJobs(ctx context.Context) (bool, error) {
	s, err := s.resolve(ctx)
	if err != nil {
		return false, err
	}
	ended, err := s.lastEnded(ctx, store.JobQuery{User: s.caller.User, Last: 1})
	if err != nil || len(ended) > 0 {
		return len(ended) > 0, err
	}
	open, err := gather(ctx, s, func(s Session) ([]job.Job, error) {
		running, err := store.RunningJobs.Get(ctx, s.Store, s.caller.User)
		if err != nil || len(running) > 0 {
			return running, err
		}
		return store.WaitingJobs.Get(ctx, s.Store, s.caller.User)
	})
	return len(open) > 0, err
}

// HasQueuedJobs asks the scheduler, which knows of a first job before the monitor does.
func (s Session) HasQueuedJobs(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, schedulerTimeout)
	defer cancel()
	// A name that the scheduler does not know is an error, and means no.
	listing, _ := s.ask(ctx, scheduler.Query{User: s.caller.User, Since: time.Now().Add(-time.Hour)})
	return slices.ContainsFunc(listing.Jobs, func(j job.Job) bool { return j.User == s.caller.User })
}
