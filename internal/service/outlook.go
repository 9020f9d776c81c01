package service

import (
	"context"
	"errors"
	"os/exec"

	"jobcoach/internal/scheduler"
)

// ErrNoScheduler says that there is none to ask, as beside a file.
var ErrNoScheduler = errors.New("no scheduler is in reach")

// FairShare returns the caller's standing in each of their accounts.
func (s Session) FairShare(ctx context.Context) (scheduler.FairShare, error) {
	return askOutlook(ctx, s, func(ctx context.Context, o scheduler.Outlook) (scheduler.FairShare, error) {
		return o.FairShare(ctx, s.caller.User)
	})
}

// Maintenance returns what is planned or under way, the next first.
func (s Session) Maintenance(ctx context.Context) ([]scheduler.Reservation, error) {
	return askOutlook(ctx, s, func(ctx context.Context, o scheduler.Outlook) ([]scheduler.Reservation, error) {
		return o.Maintenance(ctx)
	})
}

func askOutlook[T any](ctx context.Context, s Session, ask func(context.Context, scheduler.Outlook) (T, error)) (answer T, _ error) {
	s, err := s.one(ctx)
	if err != nil {
		return answer, err
	}
	outlook, hasOutlook := s.Live.(scheduler.Outlook)
	if !hasOutlook {
		return answer, ErrNoScheduler
	}
	ctx, cancel := context.WithTimeout(ctx, schedulerTimeout)
	defer cancel()
	answer, err = ask(ctx, outlook)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return answer, ErrNoScheduler
	case err != nil && !errors.Is(err, scheduler.ErrNotShown):
		return answer, schedulerError(err)
	}
	return answer, err
}
