// Package transfer copies all of one store into another, whatever their backends.
package transfer

import (
	"context"
	"fmt"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// Store is a store that can be read out and filled entirely, as both backends can.
type Store interface {
	store.Store
	IsEmpty(ctx context.Context) (bool, error)
	IsIncomplete(ctx context.Context) (bool, error)
	MarkIncomplete(ctx context.Context, isIncomplete bool) error
	Clear(ctx context.Context) error
	// CopyTo reads out all that the store holds.
	CopyTo(ctx context.Context, c *Copier) error
	// WriteJobs is AddJobs that, with verbatim, merges no two records.
	WriteJobs(ctx context.Context, jobs []job.Job, scripts map[string]string, verbatim bool) (added int, err error)
}

// LockBriefly keeps monitors from making a pass on half a store.
func LockBriefly(ctx context.Context, s store.Store) (bound context.Context, release func(), err error) {
	limited, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lease, err := s.Lock(limited)
	lease.IsCopy = true
	return lease.Bind(ctx), lease.Release, err
}

// Overwrite marks the target first, so that however it ends, half a copy never opens.
func Overwrite(ctx context.Context, source, target Store) (jobs int, err error) {
	if err := target.MarkIncomplete(ctx, true); err != nil {
		return 0, err
	}
	c := &Copier{To: target}
	err = target.Clear(ctx)
	if err == nil {
		err = source.CopyTo(ctx, c)
	}
	if err != nil {
		return 0, fmt.Errorf("the copy is incomplete, and will not open until it is repeated: %w", err)
	}
	return c.Jobs, target.MarkIncomplete(ctx, false)
}
