package backend

import (
	"context"
	"errors"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// dryRun writes to a copy. Timelines and past jobs, which are many, are read where they are.
type dryRun struct {
	store.Store
	original store.Store
}

// NewDryRun returns a store that starts as the original and never changes it.
// Closing it closes both.
func NewDryRun(ctx context.Context, original store.Store) (store.Store, error) {
	state, err := original.Load(ctx)
	if err != nil {
		return nil, err
	}
	copied, err := NewMemory(ctx, state)
	return dryRun{copied, original}, err
}

// Original returns the store that a dry run started from, which has the history and
// is only to be read. Any other store is its own.
func Original(s store.Store) store.Store {
	if r, ok := s.(dryRun); ok {
		return r.original
	}
	return s
}

// Records has the original's exemptions, which a pass only reads.
func (r dryRun) Records(ctx context.Context, bucket string) (map[string][]byte, error) {
	if bucket == string(store.Exemptions) {
		return r.original.Records(ctx, bucket)
	}
	return r.Store.Records(ctx, bucket)
}

func (r dryRun) Timelines(ctx context.Context, jobs []string) (map[string][]job.Timeline, error) {
	return r.original.Timelines(ctx, jobs)
}

func (r dryRun) VisitJobs(ctx context.Context, q store.JobQuery, visit func(user string, jobs []job.Job) error) error {
	return r.original.VisitJobs(ctx, q, visit)
}

func (r dryRun) ChangesSince(ctx context.Context, cursor string) (store.HistoryChanges, error) {
	return r.original.ChangesSince(ctx, cursor)
}

func (r dryRun) ScanJobs(ctx context.Context, user string, ended store.EndRange, visit func(store.JobKey, *job.Job)) error {
	return r.original.ScanJobs(ctx, user, ended, visit)
}

func (r dryRun) JobsAt(ctx context.Context, keys []store.JobKey) ([]job.Job, error) {
	return r.original.JobsAt(ctx, keys)
}

func (r dryRun) Script(ctx context.Context, id string) (string, error) {
	return r.original.Script(ctx, id)
}

func (r dryRun) Close() error { return errors.Join(r.Store.Close(), r.original.Close()) }
