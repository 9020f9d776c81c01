package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"jobcoach/internal/job"
)

var tables = strings.Fields("watches marks restarts waiting outbox alerts nodes timelines history scripts priors shelves")

func (s *sqlite) clear(ctx context.Context) error {
	for _, table := range tables {
		if _, err := s.db.ExecContext(ctx, "DELETE FROM "+table); err != nil {
			return fmt.Errorf("writing the store: %w", err)
		}
	}
	return nil
}

func (s *sqlite) isEmpty(ctx context.Context) (empty bool, err error) {
	query := "SELECT true"
	for _, table := range tables {
		query += " AND NOT EXISTS (SELECT 1 FROM " + table + ")"
	}
	if err := s.reader.QueryRowContext(ctx, query).Scan(&empty); err != nil {
		return false, fmt.Errorf("reading the store: %w", err)
	}
	return empty, nil
}

// copyTo reads in one transaction, which holds up no writer.
func (s *sqlite) copyTo(ctx context.Context, c *copier) error {
	tx, err := s.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return fmt.Errorf("reading the store: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	instant := &sqlite{reader: tx}
	var buckets Batch
	state, stateErr := instant.Load(ctx)
	mail, mailErr := list[Message](ctx, tx, "SELECT key, record FROM outbox ORDER BY rowid")
	watched, watchedErr := texts(ctx, tx, "SELECT DISTINCT job FROM timelines")
	err = errors.Join(stateErr, mailErr, watchedErr, each(ctx, tx, func(key string, record json.RawMessage) {
		bucket, key, _ := strings.Cut(key, "/")
		shelve(&buckets, bucket, key, record)
	}, "SELECT key, record FROM shelves"))
	if err == nil {
		err = c.history(ctx, instant, instant.scriptIDs)
	}
	if err == nil {
		err = c.observations(ctx, instant, watched)
	}
	if err == nil {
		err = instant.copyLog(ctx, c)
	}
	if err != nil {
		return err
	}
	return c.state(ctx, buckets, state, mail)
}

func (s *sqlite) copyLog(ctx context.Context, c *copier) error {
	for last := 0; ; {
		var b Batch
		err := each(ctx, s.reader, func(id string, a job.Alert) {
			last, _ = strconv.Atoi(id)
			b.Log = append(b.Log, a)
		}, "SELECT id, record FROM alerts WHERE id > ? ORDER BY id LIMIT ?", last, copyAtOnce)
		if err != nil || len(b.Log) == 0 {
			return err
		}
		if err := c.to.Apply(ctx, b); err != nil {
			return err
		}
	}
}
