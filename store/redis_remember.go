package store

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"jobcoach/internal/job"
)

func (s *redisStore) AddJobs(ctx context.Context, jobs []job.Job, scripts map[string]string) (added int, err error) {
	return s.addJobs(ctx, jobs, scripts, false)
}

func (s *redisStore) addJobs(ctx context.Context, jobs []job.Job, scripts map[string]string, verbatim bool) (added int, err error) {
	find := func(ranges []idRange, twins bool) ([]attempt, error) { return s.findAttempts(ctx, ranges, twins) }
	err = s.revise(ctx, func(w *writes) error {
		for id, source := range scripts {
			w.add("HSETNX", scriptsName, id, source)
		}
		changes, err := planMerge(jobs, find, verbatim)
		w.changeHistory(changes)
		added = changes.added
		return err
	})
	if err != nil {
		return 0, err
	}
	return added, nil
}

func (w *writes) changeHistory(c historyChanges) {
	losers := map[string]bool{}
	gainers := map[string]bool{}
	for _, a := range c.remove {
		w.add("ZREM", pastPrefix+a.user, a.place()+a.record)
		w.add("ZREM", attemptsName, a.indexEntry())
		losers[a.user] = true
	}
	for _, a := range c.put {
		w.add("ZADD", pastPrefix+a.user, 0, a.place()+a.record)
		w.add("ZADD", attemptsName, 0, a.indexEntry())
		gainers[a.user] = true
	}
	for user := range gainers {
		w.add("SADD", usersName, user)
	}
	for user := range losers {
		w.add("unlist_if_empty", usersName, user, pastPrefix+user)
	}
}

func (s *redisStore) findAttempts(ctx context.Context, ranges []idRange, twins bool) ([]attempt, error) {
	queries := make([]redis.ZRangeArgs, len(ranges))
	for i, r := range ranges {
		if twins {
			queries[i] = between(attemptsName, r.id+"@", afterAll(r.id+"@"))
		} else {
			queries[i] = between(attemptsName, r.id+"\x00"+sortable(r.from), r.id+"\x00"+sortable(r.to+1))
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
