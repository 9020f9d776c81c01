package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/internal/transfer"
)

var tables = strings.Fields("watches marks restarts waiting outbox alerts nodes timelines history scripts priors shelves")

// Clear implements transfer.Store.
func (s *Store) Clear(ctx context.Context) error {
	// Without its log of changes, a reader begins again.
	for _, table := range append([]string{"history_changes"}, tables...) {
		if _, err := s.db.ExecContext(ctx, "DELETE FROM "+table); err != nil {
			return store.Errorf("writing the store: %w", err)
		}
	}
	return nil
}

// IsEmpty implements transfer.Store.
func (s *Store) IsEmpty(ctx context.Context) (empty bool, err error) {
	query := "SELECT true"
	for _, table := range tables {
		query += " AND NOT EXISTS (SELECT 1 FROM " + table + ")"
	}
	if err := s.reader.QueryRowContext(ctx, query).Scan(&empty); err != nil {
		return false, store.Errorf("reading the store: %w", err)
	}
	return empty, nil
}

// CopyTo reads in one transaction, which holds up no writer.
func (s *Store) CopyTo(ctx context.Context, c *transfer.Copier) error {
	tx, err := s.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return store.Errorf("reading the store: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	instant := &Store{reader: tx}
	var buckets store.Batch
	state, stateErr := instant.Load(ctx)
	mail, mailErr := list[store.Message](ctx, tx, "SELECT key, record FROM outbox ORDER BY rowid")
	watched, watchedErr := texts(ctx, tx, "SELECT DISTINCT job FROM timelines")
	err = errors.Join(stateErr, mailErr, watchedErr, each(ctx, tx, func(key string, record json.RawMessage) {
		bucket, key, _ := strings.Cut(key, "/")
		store.Bucket[json.RawMessage](bucket).Put(&buckets, key, record)
	}, "SELECT key, record FROM shelves"))
	if err == nil {
		err = c.History(ctx, instant, instant.scriptIDs)
	}
	if err == nil {
		err = c.Observations(ctx, instant, watched)
	}
	if err == nil {
		err = instant.copyLog(ctx, c)
	}
	if err != nil {
		return err
	}
	return c.State(ctx, buckets, state, mail)
}

func (s *Store) copyLog(ctx context.Context, c *transfer.Copier) error {
	for last := 0; ; {
		var b store.Batch
		err := each(ctx, s.reader, func(id string, a job.Alert) {
			last, _ = strconv.Atoi(id)
			b.Log = append(b.Log, a)
		}, "SELECT id, record FROM alerts WHERE id > ? ORDER BY id LIMIT ?", last, transfer.BatchSize)
		if err != nil || len(b.Log) == 0 {
			return err
		}
		if err := c.To.Apply(ctx, b); err != nil {
			return err
		}
	}
}
