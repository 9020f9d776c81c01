package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/internal/attempt"
)

// logChanges is part of each transaction that changes the history. The nonce tells an entry
// from one that has its number in a restored store.
func logChanges(ctx context.Context, tx *sql.Tx, changed store.ChangedJobs) error {
	if len(changed) == 0 {
		return nil
	}
	insert, err := tx.PrepareContext(ctx, "INSERT INTO history_changes VALUES (NULL, random(), ?, ?, ?)")
	if err != nil {
		return err
	}
	for user, ended := range changed {
		if _, err := insert.ExecContext(ctx, user, ended.From, ended.To); err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, "DELETE FROM history_changes WHERE number <= (SELECT max(number) FROM history_changes) - ?", store.ChangesKept)
	return err
}

// ChangesSince implements store.Store.
func (s *Store) ChangesSince(ctx context.Context, cursor string) (store.HistoryChanges, error) {
	changes, isInLog, err := s.readChanges(ctx, cursor)
	if err == nil && !isInLog {
		changes, err = s.reset(ctx)
	}
	if err != nil {
		return changes, store.Errorf("reading the store: %w", err)
	}
	return changes, nil
}

const cursorColumn = "number || '.' || nonce"

func (s *Store) readChanges(ctx context.Context, cursor string) (changes store.HistoryChanges, isInLog bool, err error) {
	if cursor == store.FirstCursor {
		return changes, false, nil
	}
	var number int64
	_, _ = fmt.Sscanf(cursor, "%d.", &number) // What is no cursor is not in the log.
	rows, err := s.reader.QueryContext(ctx, "SELECT "+cursorColumn+", user, ended_from, ended_to FROM history_changes WHERE number >= ? ORDER BY number", number)
	if err != nil {
		return changes, false, err
	}
	defer rows.Close()
	changes = store.HistoryChanges{Cursor: store.EmptyLogCursor, Users: store.ChangedJobs{}}
	for rows.Next() {
		var user string
		var ended store.EndRange
		if err := rows.Scan(&changes.Cursor, &user, &ended.From, &ended.To); err != nil {
			return changes, false, err
		}
		if isInLog {
			changes.Users.Add(user, ended)
		} else if changes.Cursor != cursor {
			return changes, false, nil
		}
		isInLog = true
	}
	return changes, isInLog || cursor == store.EmptyLogCursor, rows.Err()
}

// reset reads the cursor first, so that a write meanwhile is told of again.
func (s *Store) reset(ctx context.Context) (store.HistoryChanges, error) {
	cursor := store.EmptyLogCursor
	err := s.reader.QueryRowContext(ctx, "SELECT "+cursorColumn+" FROM history_changes ORDER BY number DESC LIMIT 1").Scan(&cursor)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return store.HistoryChanges{}, err
	}
	users, err := s.users(ctx)
	return store.ResetAt(cursor, users), err
}

const selectAttempts = "SELECT user, id, started, ended, record FROM history "

// ScanJobs implements store.Store.
func (s *Store) ScanJobs(ctx context.Context, user string, ended store.EndRange, visit func(store.JobKey, *job.Job)) error {
	const pageLength = 2000
	after := attempt.Stored{Ended: ended.From, Started: math.MinInt64}
	for {
		page, err := queryAttempts(ctx, s.reader, selectAttempts+"WHERE user = ? AND (ended, id, started) > (?, ?, ?) AND ended <= ? ORDER BY ended, id, started LIMIT ?",
			user, after.Ended, after.ID, after.Started, ended.To, pageLength)
		if err == nil {
			err = attempt.Visit(page, visit)
		}
		if err != nil {
			return store.Errorf("reading the store: %w", err)
		}
		if len(page) < pageLength {
			return nil
		}
		after = page[len(page)-1]
	}
}

// JobsAt implements store.Store.
func (s *Store) JobsAt(ctx context.Context, keys []store.JobKey) ([]job.Job, error) {
	attempts, err := s.attemptsAt(ctx, keys)
	jobs := make([]job.Job, 0, len(attempts))
	if err == nil {
		err = attempt.Visit(attempts, func(_ store.JobKey, j *job.Job) { jobs = append(jobs, *j) })
	}
	if err != nil {
		return nil, store.Errorf("reading the store: %w", err)
	}
	return jobs, nil
}

func (s *Store) attemptsAt(ctx context.Context, keys []store.JobKey) (attempts []attempt.Stored, _ error) {
	read, err := s.readers.PrepareContext(ctx, "SELECT record FROM history WHERE user = ? AND ended = ? AND id = ? AND started = ?")
	if err != nil {
		return nil, err
	}
	defer read.Close()
	// The driver starts a goroutine for each call that could be cancelled.
	uncancelled := context.WithoutCancel(ctx)
	for _, key := range keys {
		a := attempt.Stored{User: key.User, ID: key.ID}
		err := read.QueryRowContext(uncancelled, key.User, key.Ended, key.ID, key.Started).Scan(&a.Record)
		if errors.Is(err, sql.ErrNoRows) {
			continue
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		attempts = append(attempts, a)
	}
	return attempts, nil
}
