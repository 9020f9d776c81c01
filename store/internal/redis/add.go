package redis

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"jobcoach/internal/job"
	"jobcoach/store/internal/attempt"
)

// AddJobs implements store.Store.
func (s *Store) AddJobs(ctx context.Context, jobs []job.Job, scripts map[string]string) (added int, err error) {
	return s.WriteJobs(ctx, jobs, scripts, false)
}

// WriteJobs implements transfer.Store.
func (s *Store) WriteJobs(ctx context.Context, jobs []job.Job, scripts map[string]string, verbatim bool) (added int, err error) {
	find := func(ranges []attempt.IDRange, twins bool) ([]attempt.Stored, error) {
		return s.findAttempts(ctx, ranges, twins)
	}
	err = s.revise(ctx, func(w *writes) error {
		for id, source := range scripts {
			w.add("HSETNX", scriptsName, id, source)
		}
		changes, err := attempt.Plan(jobs, find, verbatim)
		w.changeHistory(changes)
		added = changes.Added
		return err
	})
	if err != nil {
		return 0, err
	}
	return added, nil
}

func (w *writes) changeHistory(c attempt.Changes) {
	w.logChanges(c.Touched())
	losers := map[string]bool{}
	gainers := map[string]bool{}
	for _, a := range c.Remove {
		w.add("ZREM", pastPrefix+a.User, place(a)+a.Record)
		w.add("ZREM", attemptsName, indexEntry(a))
		losers[a.User] = true
	}
	for _, a := range c.Put {
		w.add("ZADD", pastPrefix+a.User, 0, place(a)+a.Record)
		w.add("ZADD", attemptsName, 0, indexEntry(a))
		gainers[a.User] = true
	}
	for user := range gainers {
		w.add("SADD", usersName, user)
	}
	for user := range losers {
		w.add("unlist_if_empty", usersName, user, pastPrefix+user)
	}
}

func (s *Store) findAttempts(ctx context.Context, ranges []attempt.IDRange, twins bool) ([]attempt.Stored, error) {
	queries := make([]redis.ZRangeArgs, len(ranges))
	for i, r := range ranges {
		if twins {
			queries[i] = between(attemptsName, r.ID+"@", afterAll(r.ID+"@"))
		} else {
			queries[i] = between(attemptsName, r.ID+"\x00"+sortable(r.From), r.ID+"\x00"+sortable(r.To+1))
		}
	}
	var entries []string
	err := s.eachMember(ctx, queries, func(_ int, entry string) error {
		entries = append(entries, entry)
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(entries)
	return s.fetch(ctx, slices.Compact(entries))
}
