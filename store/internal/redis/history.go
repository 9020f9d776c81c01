package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/internal/attempt"
)

// VisitJobs implements store.Store.
func (s *Store) VisitJobs(ctx context.Context, q store.JobQuery, visit func(string, []job.Job) error) error {
	users := []string{q.User}
	if q.User == "" {
		var err error
		if users, err = s.client.SMembers(ctx, usersName).Result(); err != nil {
			return s.failed("reading", err)
		}
		slices.Sort(users)
	}
	for _, user := range users {
		attempts, err := s.latest(ctx, user, q)
		if err != nil {
			return s.failed("reading", err)
		}
		slices.Reverse(attempts)
		jobs, err := s.unpackAll(attempts)
		if err == nil && len(jobs) > 0 {
			err = visit(user, jobs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// latest returns a user's attempts of a period, newest first.
func (s *Store) latest(ctx context.Context, user string, q store.JobQuery) (attempts []attempt.Stored, err error) {
	from := sortable(q.Since.Unix() + 1)
	below := sortable(min(q.LastSecond(), math.MaxInt64-1) + 1)
	for wanted := cmp.Or(max(q.Last, 0), math.MaxInt); len(attempts) < wanted; {
		count := min(wanted-len(attempts), readAtOnce)
		members, err := s.client.Do(ctx, "ZREVRANGEBYLEX", pastPrefix+user, "("+below, "["+from, "LIMIT", 0, count).StringSlice()
		if err == nil {
			err = store.MeterOf(ctx).Count(ctx, len(members))
		}
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			a, err := parseMember(user, member)
			if err != nil {
				return nil, fmt.Errorf("a job of %q: %w", user, err)
			}
			attempts = append(attempts, a)
		}
		if len(members) < count {
			break
		}
		below = place(attempts[len(attempts)-1])
	}
	return attempts, nil
}

func (s *Store) unpackAll(attempts []attempt.Stored) ([]job.Job, error) {
	jobs := attempt.NewList(len(attempts))
	unpack := attempt.Unpacker()
	for i, a := range attempts {
		if err := unpack([]byte(a.Record), &jobs[i]); err != nil {
			return nil, s.failed("reading", fmt.Errorf("job %q of %q: %w; importing it again fixes that", a.ID, a.User, err))
		}
	}
	return jobs, nil
}

// Attempts implements store.Store.
func (s *Store) Attempts(ctx context.Context, id string) ([]job.Job, error) {
	// The id of a twin on another cluster goes on with @.
	entries, err := s.underID(ctx, attemptsName, attempt.WithoutZeros(job.ShortID(id)), "@")
	if err == nil {
		err = store.MeterOf(ctx).Count(ctx, len(entries))
	}
	if err != nil {
		return nil, s.failed("reading", err)
	}
	attempts, err := s.fetch(ctx, entries)
	if err != nil {
		return nil, s.failed("reading", err)
	}
	slices.SortStableFunc(attempts, func(a, b attempt.Stored) int {
		return cmp.Or(cmp.Compare(a.Started, b.Started), cmp.Compare(a.ID, b.ID))
	})
	return s.unpackAll(attempts)
}

// fetch returns the attempts, with their records, that entries of the index point to.
func (s *Store) fetch(ctx context.Context, entries []string) (attempts []attempt.Stored, err error) {
	ranges := make([]redis.ZRangeArgs, len(entries))
	users := make([]string, len(entries))
	for i, entry := range entries {
		a, err := parseIndexEntry(entry)
		if err != nil {
			return nil, fmt.Errorf("job %q: %w", entry, err)
		}
		ranges[i] = between(pastPrefix+a.User, place(a), afterAll(place(a)))
		users[i] = a.User
	}
	err = s.eachMember(ctx, ranges, func(i int, member string) error {
		a, err := parseMember(users[i], member)
		attempts = append(attempts, a)
		return err
	})
	return attempts, err
}

func (s *Store) eachMember(ctx context.Context, ranges []redis.ZRangeArgs, visit func(inRange int, member string) error) error {
	for first := 0; first < len(ranges); first += readAtOnce {
		pipe := s.client.Pipeline()
		var answers []*redis.StringSliceCmd
		for _, r := range ranges[first:min(first+readAtOnce, len(ranges))] {
			answers = append(answers, pipe.ZRangeArgs(ctx, r))
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
		for i, answer := range answers {
			for _, member := range answer.Val() {
				if err := visit(first+i, member); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Script implements store.Store.
func (s *Store) Script(ctx context.Context, id string) (string, error) {
	source, err := s.client.HGet(ctx, scriptsName, id).Result()
	return source, s.failed("reading", err)
}

// revise commits the writes that plan works out from the history. If another writer got
// in between, it plans again; that one has then made progress.
func (s *Store) revise(ctx context.Context, plan func(*writes) error) error {
	for {
		revision, err := s.client.Get(ctx, revisionName).Result()
		w := &writes{revision: cmp.Or(revision, "0")}
		if err = ignoreNil(err); err == nil {
			err = plan(w)
		}
		if err != nil || len(w.arguments) == 0 {
			return s.failed("writing", err)
		}
		w.add("INCR", revisionName)
		if err := s.commit(ctx, w); !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

// DeleteJobsBefore implements store.Store.
func (s *Store) DeleteJobsBefore(ctx context.Context, before time.Time, only store.ClusterFilter) error {
	users, err := s.client.SMembers(ctx, usersName).Result()
	if err != nil {
		return s.failed("reading", err)
	}
	for _, user := range users {
		if err := s.deleteJobs(ctx, user, before, only); err != nil {
			return err
		}
	}
	return s.DeleteUnusedScripts(ctx, s)
}

// DeleteUnusedScripts drops none if an import writes while it reads the jobs. The next call does.
func (s *Store) DeleteUnusedScripts(ctx context.Context, jobs store.History) error {
	revision, err := s.client.Get(ctx, revisionName).Result()
	if ignoreNil(err) != nil {
		return s.failed("reading", err)
	}
	ids, err := s.scriptIDs(ctx)
	if err == nil {
		ids, err = attempt.UnusedScripts(ctx, jobs, ids)
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	w := &writes{revision: cmp.Or(revision, "0"), evenIfFull: true}
	for _, id := range ids {
		w.add("HDEL", scriptsName, id)
	}
	if err := s.commit(ctx, w); !errors.Is(err, errOvertaken) {
		return err
	}
	return nil
}

func (s *Store) deleteJobs(ctx context.Context, user string, before time.Time, only store.ClusterFilter) error {
	old, err := s.latest(ctx, user, store.JobQuery{Before: before.Add(-time.Second)})
	if err != nil {
		return s.failed("reading", err)
	}
	for some := range slices.Chunk(attempt.OfClusters(old, only), readAtOnce) {
		entries := make([]string, len(some))
		for i, a := range some {
			entries[i] = indexEntry(a)
		}
		// An import may have changed their records meanwhile.
		err := s.revise(ctx, func(w *writes) error {
			current, err := s.fetch(ctx, entries)
			w.evenIfFull = true
			w.changeHistory(attempt.Changes{Remove: attempt.OfClusters(current, only)})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) scriptIDs(ctx context.Context) ([]string, error) {
	ids, err := s.slowClient.HKeys(ctx, scriptsName).Result()
	return ids, s.failed("reading", err)
}
