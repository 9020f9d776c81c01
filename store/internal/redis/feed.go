package redis

import (
	"context"
	"fmt"
	"math"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/internal/attempt"
)

// changeField is the one field of an entry: both ends of its range, and then the user.
const changeField = "c"

// logChanges is part of each write to the history. An entry's id is Redis's time, so a restored store repeats none.
func (w *writes) logChanges(changed store.ChangedJobs) {
	for user, ended := range changed {
		w.add("XADD", changesName, "MAXLEN", "~", store.ChangesKept, "*", changeField, sortable(ended.From)+sortable(ended.To)+user)
	}
}

// ChangesSince implements store.Store.
func (s *Store) ChangesSince(ctx context.Context, cursor string) (store.HistoryChanges, error) {
	if cursor == store.FirstCursor {
		return s.reset(ctx)
	}
	entries, err := s.client.XRange(ctx, changesName, cursor, "+").Result()
	changes := store.HistoryChanges{Cursor: cursor, Users: store.ChangedJobs{}}
	switch {
	case err != nil:
		return changes, s.failed("reading", err)
	case len(entries) == 0 && cursor == store.EmptyLogCursor:
		return changes, nil
	case len(entries) == 0 || entries[0].ID != cursor:
		return s.reset(ctx)
	}
	for _, entry := range entries[1:] {
		change, _ := entry.Values[changeField].(string)
		if len(change) < 2*timeSize {
			return s.reset(ctx)
		}
		changes.Users.Add(change[2*timeSize:], store.EndRange{From: fromSortable(change), To: fromSortable(change[timeSize:])})
		changes.Cursor = entry.ID
	}
	return changes, nil
}

// reset reads the cursor first, so that a write meanwhile is told of again.
func (s *Store) reset(ctx context.Context) (store.HistoryChanges, error) {
	last, err := s.client.XRevRangeN(ctx, changesName, "+", "-", 1).Result()
	if err != nil {
		return store.HistoryChanges{}, s.failed("reading", err)
	}
	cursor := store.EmptyLogCursor
	if len(last) > 0 {
		cursor = last[0].ID
	}
	users, err := s.client.SMembers(ctx, usersName).Result()
	return store.ResetAt(cursor, users), s.failed("reading", err)
}

// ScanJobs implements store.Store.
func (s *Store) ScanJobs(ctx context.Context, user string, ended store.EndRange, visit func(store.JobKey, *job.Job)) error {
	remaining := between(pastPrefix+user, sortable(ended.From), sortable(min(ended.To, math.MaxInt64-1)+1))
	remaining.Count = readAtOnce
	for {
		members, err := s.client.ZRangeArgs(ctx, remaining).Result()
		if err != nil {
			return s.failed("reading", err)
		}
		page := make([]attempt.Stored, len(members))
		for i, member := range members {
			if page[i], err = parseMember(user, member); err != nil {
				return s.failed("reading", fmt.Errorf("a job of %q: %w", user, err))
			}
		}
		if err := attempt.Visit(page, visit); err != nil || len(page) < readAtOnce {
			return s.failed("reading", err)
		}
		remaining.Start = "[" + afterAll(place(page[len(page)-1]))
	}
}

// JobsAt implements store.Store.
func (s *Store) JobsAt(ctx context.Context, keys []store.JobKey) ([]job.Job, error) {
	entries := make([]string, len(keys))
	for i, key := range keys {
		entries[i] = indexEntry(attempt.Stored{User: key.User, ID: key.ID, Started: key.Started, Ended: key.Ended})
	}
	attempts, err := s.fetch(ctx, entries)
	if err != nil {
		return nil, s.failed("reading", err)
	}
	return s.unpackAll(attempts)
}
