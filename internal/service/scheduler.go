package service

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// schedulerTimeout is how long an answer waits for the scheduler.
const schedulerTimeout = 3 * time.Second

// limit bounds a call to the scheduler. A command waits as long as it takes, unless it
// has the store's answer in hand.
func (s Session) limit(ctx context.Context, timeout time.Duration, hasAnswer bool) (context.Context, context.CancelFunc) {
	if s.isCommand && !hasAnswer {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

// unlessAbsent drops the error of a machine without a scheduler, unless that leaves a
// command with nothing to read.
func (s Session) unlessAbsent(err error) error {
	hasNoSource := s.isCommand && s.StoreErr != nil
	if errors.Is(err, exec.ErrNotFound) && !hasNoSource {
		return nil
	}
	return err
}

// schedulerUser is how the scheduler is asked for a user's jobs.
func (s *Service) schedulerUser(user string) string {
	if s.Local != nil && user == s.Local.User {
		return strconv.Itoa(s.Local.UID)
	}
	return user
}

var (
	slurmID = text.Pattern(`^\d{1,9}([_+]\d{1,9})?$`)
	pbsID   = text.Pattern(`^\d{1,12}(\[\d{0,10}\])?$`)
)

// listed asks the scheduler for the jobs under an id that the caller may see. Only a command
// passes the id on as it is, since PBS would call whichever server a long one names.
func (s Session) listed(ctx context.Context, id string) ([]job.Job, error) {
	form := pbsID
	if s.Scheduler == directive.Slurm {
		form = slurmID
	}
	if !s.isCommand {
		id = job.ShortID(id)
	}
	if s.Live == nil || !s.isCommand && !form().MatchString(id) {
		return nil, nil
	}
	listing, err := s.ask(ctx, scheduler.Query{IDs: []string{id}})
	if s.isCommand {
		s.warn(errors.Join(append(listing.Problems, listing.NoHistory)...))
	}
	return s.under(id, listing.Jobs), err
}
