package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"jobcoach/store"
	"jobcoach/store/internal/attempt"
)

func deleteLog(ctx context.Context, tx *sql.Tx, before time.Time, clusters []string) error {
	if clusters == nil {
		_, err := tx.ExecContext(ctx, "DELETE FROM alerts WHERE at < ?", before.Unix())
		return err
	}
	for _, cluster := range clusters {
		if _, err := tx.ExecContext(ctx, "DELETE FROM alerts WHERE cluster = ? AND at < ?", cluster, before.Unix()); err != nil {
			return err
		}
	}
	return nil
}

// DeleteJobsBefore implements store.Store.
func (s *Store) DeleteJobsBefore(ctx context.Context, before time.Time, only store.ClusterFilter) error {
	users, err := s.users(ctx)
	// A user at a time, so that other writers get their turn.
	for i := 0; i < len(users) && err == nil; i++ {
		err = s.deleteJobs(ctx, users[i], before, only)
	}
	if err != nil {
		return store.Errorf("writing the store: %w", err)
	}
	return s.DeleteUnusedScripts(ctx, s)
}

func (s *Store) deleteJobs(ctx context.Context, user string, before time.Time, only store.ClusterFilter) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	deleted, err := deleteOld(ctx, tx, user, before, only)
	if err != nil || deleted == 0 {
		return err
	}
	if err := logChanges(ctx, tx, store.ChangedJobs{user: {From: store.AnyEnd.From, To: before.Unix()}}); err != nil {
		return err
	}
	return tx.Commit()
}

// deleteOld has to read the records for a filter, since no column has their cluster.
func deleteOld(ctx context.Context, tx *sql.Tx, user string, before time.Time, only store.ClusterFilter) (deleted int64, _ error) {
	if only == nil {
		result, err := tx.ExecContext(ctx, "DELETE FROM history WHERE user = ? AND ended < ?", user, before.Unix())
		if err != nil {
			return 0, err
		}
		return result.RowsAffected()
	}
	old, err := queryAttempts(ctx, tx, selectAttempts+"WHERE user = ? AND ended < ?", user, before.Unix())
	if err != nil {
		return 0, err
	}
	old = attempt.OfClusters(old, only)
	return int64(len(old)), removeAttempts(ctx, tx, old)
}

// DeleteUnusedScripts spares those that an import writes while it reads the jobs.
func (s *Store) DeleteUnusedScripts(ctx context.Context, jobs store.History) error {
	var newest int64
	if err := s.reader.QueryRowContext(ctx, "SELECT coalesce(max(rowid), 0) FROM scripts").Scan(&newest); err != nil {
		return store.Errorf("reading the store: %w", err)
	}
	ids, err := s.scriptIDs(ctx)
	if err == nil {
		ids, err = attempt.UnusedScripts(ctx, jobs, ids)
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	unused, err := json.Marshal(ids)
	if err == nil {
		_, err = s.db.ExecContext(ctx, "DELETE FROM scripts WHERE rowid <= ? AND key IN (SELECT value FROM json_each(?))", newest, string(unused))
	}
	if err != nil {
		return store.Errorf("writing the store: %w", err)
	}
	return nil
}

func (s *Store) scriptIDs(ctx context.Context) ([]string, error) {
	return texts(ctx, s.reader, "SELECT key FROM scripts")
}
