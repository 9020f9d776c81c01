package store

import (
	"context"

	"jobcoach/internal/job"
)

// ChangesSince may also tell of ranges in which only another cluster's jobs changed.
func (s clusterStore) ChangesSince(ctx context.Context, cursor string) (HistoryChanges, error) {
	return s.all.ChangesSince(ctx, cursor)
}

func (s clusterStore) ScanJobs(ctx context.Context, user string, ended EndRange, visit func(JobKey, *job.Job)) error {
	owned, err := s.owned(ctx)
	if err != nil {
		return err
	}
	return s.all.ScanJobs(ctx, user, ended, func(key JobKey, j *job.Job) {
		if owned.Takes(j.Cluster) {
			visit(key, j)
		}
	})
}

func (s clusterStore) JobsAt(ctx context.Context, keys []JobKey) ([]job.Job, error) {
	owned, err := s.owned(ctx)
	if err != nil {
		return nil, err
	}
	jobs, err := s.all.JobsAt(ctx, keys)
	return owned.Keep(jobs), err
}
