package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/internal/attempt"
)

// AddJobs implements store.Store.
func (s *Store) AddJobs(ctx context.Context, jobs []job.Job, scripts map[string]string) (added int, err error) {
	return s.WriteJobs(ctx, jobs, scripts, false)
}

// WriteJobs implements transfer.Store.
func (s *Store) WriteJobs(ctx context.Context, jobs []job.Job, scripts map[string]string, verbatim bool) (added int, err error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err == nil {
		defer func() { _ = tx.Rollback() }()
		// The driver starts a goroutine for each call that could be cancelled. The
		// transaction ends with ctx all the same.
		added, err = writeJobs(context.WithoutCancel(ctx), tx, jobs, scripts, verbatim)
	}
	if err == nil {
		err = tx.Commit()
	}
	if err != nil {
		return 0, store.Errorf("writing the store: %w", cmp.Or(ctx.Err(), err))
	}
	return added, nil
}

func writeJobs(ctx context.Context, tx *sql.Tx, jobs []job.Job, scripts map[string]string, verbatim bool) (added int, err error) {
	// A new rowid tells DeleteUnusedScripts that the script was named after it began to look.
	const putScript = "INSERT INTO scripts VALUES (?, ?) ON CONFLICT DO UPDATE SET rowid = (SELECT max(rowid) + 1 FROM scripts)"
	for id, source := range scripts {
		if _, err := tx.ExecContext(ctx, putScript, id, []byte(source)); err != nil {
			return 0, err
		}
	}
	find := func(ranges []attempt.IDRange, twins bool) ([]attempt.Stored, error) {
		return findAttempts(ctx, tx, ranges, twins)
	}
	changes, err := attempt.Plan(jobs, find, verbatim)
	if err != nil {
		return 0, err
	}
	if err := removeAttempts(ctx, tx, changes.Remove); err != nil {
		return 0, err
	}
	insert, err := tx.PrepareContext(ctx, "REPLACE INTO history VALUES (?, ?, ?, ?, ?)")
	if err != nil {
		return 0, err
	}
	// In the table's own order, each page is visited once.
	slices.SortStableFunc(changes.Put, func(a, b attempt.Stored) int { return cmp.Compare(a.User, b.User) })
	for _, a := range changes.Put {
		if _, err := insert.ExecContext(ctx, a.User, a.Ended, a.ID, a.Started, []byte(a.Record)); err != nil {
			return 0, err
		}
	}
	return changes.Added, logChanges(ctx, tx, changes.Touched())
}

func removeAttempts(ctx context.Context, tx *sql.Tx, attempts []attempt.Stored) error {
	remove, err := tx.PrepareContext(ctx, "DELETE FROM history WHERE id = ? AND started = ? AND user = ?")
	if err != nil {
		return err
	}
	for _, a := range attempts {
		if _, err := remove.ExecContext(ctx, a.ID, a.Started, a.User); err != nil {
			return err
		}
	}
	return nil
}

// findAttempts asks for all ranges in one query, as one for each would double an import's time.
func findAttempts(ctx context.Context, tx *sql.Tx, ranges []attempt.IDRange, twins bool) ([]attempt.Stored, error) {
	if len(ranges) == 0 {
		return nil, nil
	}
	ids := make([]string, len(ranges))
	from, to := ranges[0].From, ranges[0].To
	for i, r := range ranges {
		ids[i] = r.ID
		from = min(from, r.From)
		to = max(to, r.To)
	}
	list, err := json.Marshal(ids)
	if err != nil {
		return nil, err
	}
	match := "h.id = wanted.value"
	if twins {
		match = "h.id >= wanted.value || '@' AND h.id < wanted.value || 'A'"
	}
	return queryAttempts(ctx, tx, "SELECT h.user, h.id, h.started, h.ended, h.record FROM json_each(?) AS wanted "+
		"CROSS JOIN history AS h INDEXED BY history_by_attempt ON "+match+" AND h.started BETWEEN ? AND ?", string(list), from, to)
}

func queryAttempts(ctx context.Context, from querier, query string, args ...any) (found []attempt.Stored, err error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var a attempt.Stored
		if err := rows.Scan(&a.User, &a.ID, &a.Started, &a.Ended, &a.Record); err != nil {
			return nil, err
		}
		found = append(found, a)
	}
	return found, rows.Err()
}
