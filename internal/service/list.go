package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// ListJobs visits the jobs of the last days, in the order of their ids, or a file's in its own order.
func (s Session) ListJobs(ctx context.Context, q api.ListQuery, visit func(profile.Entry) error) error {
	user, err := s.subject(q.User)
	if err != nil {
		return err
	}
	if q.All || s.File != nil && q.User == "" {
		user = s.everyone()
	}
	if s, err = s.resolve(ctx); err != nil {
		return err
	}
	if err := q.Filter.Check(); err != nil {
		return invalid("%v", err)
	}
	visit = api.Filtered(q.Filter, visit)
	if s.File != nil {
		return s.listFile(user, visit)
	}
	since := q.Start(time.Now())
	jobs, listErr := gather(ctx, s, func(s Session) ([]job.Job, error) { return s.listHere(ctx, user, since) })
	for _, j := range merge(jobs, nil) {
		if err := visit(s.entryOf(j)); err != nil {
			return err
		}
	}
	return listErr
}

// listHere returns the jobs that could be read also beside an error.
func (s Session) listHere(ctx context.Context, user string, since time.Time) ([]job.Job, error) {
	var stored []job.Job
	endedErr := s.past().VisitJobs(ctx, store.JobQuery{User: user, Since: since}, func(_ string, ended []job.Job) error {
		stored = append(stored, ended...)
		return nil
	})
	running, runningErr := s.running(ctx, user)
	if err := cmp.Or(endedErr, runningErr); err != nil {
		return nil, err
	}
	listing, err := s.ask(ctx, scheduler.Query{User: s.schedulerUser(user), Since: since})
	isHidden := user != s.caller.User && s.hidesOthers(ctx)
	if isHidden && s.StoreErr != nil {
		s.note("Other users' jobs are missing: " + othersAreHidden + ".")
	}
	// The last pass's running jobs count only where the scheduler cannot tell.
	if err != nil || s.Live == nil || isHidden {
		stored = append(stored, stillRunning(running, stored)...)
	}
	if len(stored) == 0 && s.isCommand {
		s.warn(listing.NoHistory)
	}
	jobs := merge(stored, listing.Jobs)
	if err := errors.Join(append(listing.Problems, s.unlessAbsent(err))...); err != nil {
		return jobs, schedulerError(err)
	}
	return jobs, nil
}
