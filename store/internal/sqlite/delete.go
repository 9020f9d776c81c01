package sqlite

import (
	"context"
	"encoding/json"
	"time"

	"jobcoach/store"
	"jobcoach/store/internal/attempt"
)

// DeleteJobsBefore implements store.Store.
func (s *Store) DeleteJobsBefore(ctx context.Context, before time.Time) error {
	users, err := s.users(ctx)
	// A user at a time, so that other writers get their turn.
	for i := 0; i < len(users) && err == nil; i++ {
		_, err = s.db.ExecContext(ctx, "DELETE FROM history WHERE user = ? AND ended < ?", users[i], before.Unix())
	}
	if err != nil {
		return store.Errorf("writing the store: %w", err)
	}
	return s.DeleteUnusedScripts(ctx, s)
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
