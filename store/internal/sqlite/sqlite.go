// Package sqlite keeps a store in one file.
package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// Store keeps each record as JSON under its key, as a key-value store would.
type Store struct {
	// db is the one connection that writes. With the write-ahead log, readers see the
	// last commit, and neither wait for a write nor hold one up.
	db, readers *sql.DB
	// reader is the readers, or one transaction of theirs.
	reader   querier
	lockPath string
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Close ends with the writer, which as the last connection empties the write-ahead log.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.db.Close()) }

// Risks finds none, since each commit is synced.
func (*Store) Risks(context.Context) ([]error, error) { return nil, nil }

// Load implements store.Store.
func (s *Store) Load(ctx context.Context) (store.State, error) {
	var state store.State
	err := errors.Join(
		load(ctx, s.reader, "watches", &state.Watches), load(ctx, s.reader, "marks", &state.Marks),
		load(ctx, s.reader, "restarts", &state.Restarts), load(ctx, s.reader, "waiting", &state.Waiting),
	)
	return state, err
}

// Outbox implements store.Store.
func (s *Store) Outbox(ctx context.Context) ([]store.Message, error) {
	return list[store.Message](ctx, s.reader, "SELECT key, record FROM outbox WHERE record ->> 'refused' IS NULL ORDER BY rowid")
}

// Refused implements store.Store.
func (s *Store) Refused(ctx context.Context) ([]store.Message, error) {
	return list[store.Message](ctx, s.reader, "SELECT key, record FROM outbox WHERE record ->> 'refused' IS NOT NULL ORDER BY rowid")
}

// Log implements store.Store.
func (s *Store) Log(ctx context.Context, q store.LogQuery) ([]job.Alert, error) {
	const wanted = `SELECT id, record FROM alerts WHERE at >= ?1 AND (?2 = '' OR CAST(record AS TEXT) ->> '$.job.user' = ?2)
		AND (NOT ?3 OR CAST(record AS TEXT) ->> '$.kind' <> '')`
	if q.JobID == "" {
		return list[job.Alert](ctx, s.reader, wanted+" ORDER BY id", q.Since.Unix(), q.User, q.AlertsOnly)
	}
	// The ids of an array's tasks go on with [ or _, which sort between these bounds.
	return list[job.Alert](ctx, s.reader, wanted+" AND (job = ?4 OR job >= ?4 || '[' AND job < ?4 || 'a') ORDER BY id",
		q.Since.Unix(), q.User, q.AlertsOnly, strings.TrimSuffix(job.ShortID(q.JobID), "[]"))
}

func load[T any](ctx context.Context, db querier, table string, into *map[string]T) error {
	*into = map[string]T{}
	return each(ctx, db, func(key string, record T) { (*into)[key] = record }, "SELECT key, record FROM "+table)
}

func list[T any](ctx context.Context, db querier, query string, args ...any) (records []T, err error) {
	err = each(ctx, db, func(_ string, record T) { records = append(records, record) }, query, args...)
	return records, err
}

func texts(ctx context.Context, db querier, query string) (found []string, err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, store.Errorf("reading the store: %w", err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		found = append(found, "")
		err = rows.Scan(&found[len(found)-1])
	}
	if err := errors.Join(err, rows.Err()); err != nil {
		return nil, store.Errorf("reading the store: %w", err)
	}
	return found, nil
}

func each[T any](ctx context.Context, db querier, visit func(string, T), query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return store.Errorf("reading the store: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var key string
		var data sql.RawBytes
		if err := rows.Scan(&key, &data); err != nil {
			return store.Errorf("reading the store: %w", err)
		}
		record, err := text.FromJSON[T](data)
		if err != nil {
			return store.Errorf("reading the store: record %q is damaged: %w", key, err)
		}
		visit(key, record)
	}
	if err := rows.Err(); err != nil {
		return store.Errorf("reading the store: %w", err)
	}
	return nil
}

// Apply implements store.Store.
func (s *Store) Apply(ctx context.Context, b store.Batch) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err == nil {
		defer func() { _ = tx.Rollback() }()
		err = errors.Join(
			write(ctx, tx, "watches", b.Watches), write(ctx, tx, "marks", b.Marks),
			write(ctx, tx, "restarts", b.Restarts), write(ctx, tx, "waiting", b.Waiting),
			write(ctx, tx, "outbox", b.Outbox), appendLog(ctx, tx, b.Log),
			write(ctx, tx, "nodes", b.Nodes), writeTimelines(ctx, tx, b.Timelines), writeBuckets(ctx, tx, b.Buckets),
		)
	}
	if err == nil && b.Prior != nil {
		err = write(ctx, tx, "priors", store.Changes[profile.Prior]{store.PriorKey: b.Prior})
	}
	if err == nil && !b.DeleteLogBefore.IsZero() {
		err = deleteLog(ctx, tx, b.DeleteLogBefore, b.DeleteLogOf)
	}
	if err == nil {
		err = tx.Commit()
	}
	if err != nil {
		return store.Errorf("writing the store: %w", err)
	}
	return nil
}

// write relies on the transaction's end to close its statements.
func write[T any](ctx context.Context, tx *sql.Tx, table string, changes store.Changes[T]) error {
	if len(changes) == 0 {
		return nil
	}
	put, err := tx.PrepareContext(ctx, "INSERT INTO "+table+" VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2")
	if err != nil {
		return err
	}
	remove, err := tx.PrepareContext(ctx, "DELETE FROM "+table+" WHERE key = ?")
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		var data []byte
		if changes[key] == nil {
			_, err = remove.ExecContext(ctx, key)
		} else if data, err = json.Marshal(changes[key]); err == nil {
			_, err = put.ExecContext(ctx, key, string(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func appendLog(ctx context.Context, tx *sql.Tx, alerts []job.Alert) error {
	if len(alerts) == 0 {
		return nil
	}
	insert, err := tx.PrepareContext(ctx, "INSERT INTO alerts (at, job, cluster, record) VALUES (?, ?, ?, ?)")
	if err != nil {
		return err
	}
	for _, a := range alerts {
		data, err := json.Marshal(a)
		if err != nil {
			return err
		}
		if _, err := insert.ExecContext(ctx, a.At.Unix(), job.ShortID(a.Job.ID), a.Job.Cluster, string(data)); err != nil {
			return err
		}
	}
	return nil
}

// CheckRoom cannot tell before a write fails.
func (*Store) CheckRoom(context.Context) error { return nil }
