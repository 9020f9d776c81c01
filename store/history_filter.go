package store

import (
	"context"
	"slices"

	"jobcoach/internal/job"
)

// ClusterFilter picks jobs by the cluster that they name. Nil takes all.
type ClusterFilter func(name string) bool

// Takes applies the filter.
func (f ClusterFilter) Takes(name string) bool { return f == nil || f(name) }

// Keep drops the other jobs, in place.
func (f ClusterFilter) Keep(jobs []job.Job) []job.Job {
	if f == nil {
		return jobs
	}
	return slices.DeleteFunc(jobs, func(j job.Job) bool { return !f(j.Cluster) })
}

// FilterHistory returns the history of some clusters.
func FilterHistory(h History, only ClusterFilter) History {
	if only == nil {
		return h
	}
	return filteredHistory{h, only}
}

type filteredHistory struct {
	History
	only ClusterFilter
}

func (h filteredHistory) Attempts(ctx context.Context, id string) ([]job.Job, error) {
	jobs, err := h.History.Attempts(ctx, id)
	return h.only.Keep(jobs), err
}

func (h filteredHistory) VisitJobs(ctx context.Context, q JobQuery, visit func(string, []job.Job) error) error {
	return h.History.VisitJobs(ctx, q, func(user string, jobs []job.Job) error {
		hasOlder := len(jobs) == q.Last
		jobs = h.only.Keep(jobs)
		// No query can name the jobs that have no owner, so those are not read further back.
		if hasOlder && len(jobs) < q.Last && user != "" {
			var err error
			if jobs, err = h.lastOf(ctx, user, q); err != nil {
				return err
			}
		}
		if len(jobs) == 0 {
			return nil
		}
		return visit(user, jobs)
	})
}

// lastOf reads further and further back, where other clusters' jobs are the latest.
func (h filteredHistory) lastOf(ctx context.Context, user string, q JobQuery) (kept []job.Job, err error) {
	const growth = 16
	wanted := q.Last
	q.User = user
	for hasOlder := true; hasOlder && len(kept) < wanted && err == nil; {
		q.Last *= growth
		hasOlder = false
		err = h.History.VisitJobs(ctx, q, func(_ string, jobs []job.Job) error {
			hasOlder = len(jobs) == q.Last
			kept = h.only.Keep(jobs)
			return nil
		})
	}
	return kept[max(len(kept)-wanted, 0):], err
}
