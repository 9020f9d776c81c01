package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/internal/attempt"
)

// VisitJobs implements store.Store.
func (s *Store) VisitJobs(ctx context.Context, q store.JobQuery, visit func(string, []job.Job) error) error {
	users := []string{q.User}
	if q.User == "" {
		var err error
		if users, err = s.users(ctx); err != nil {
			return store.Errorf("reading the store: %w", err)
		}
	}
	for _, user := range users {
		jobs, err := s.pastJobs(ctx, `SELECT record FROM history WHERE user = ?1 AND ended > ?2 AND ended <= ?3
			AND (?5 = '' OR id < ?5 || '[' OR id >= ?5 || 'a') ORDER BY ended DESC, id DESC LIMIT ?4`,
			user, q.Since.Unix(), q.LastSecond(), cmp.Or(q.Last, -1), q.KnownArray)
		slices.Reverse(jobs)
		if err == nil && len(jobs) > 0 {
			err = visit(user, jobs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// users hops from each name to the next, where DISTINCT would read every job.
func (s *Store) users(ctx context.Context) (users []string, err error) {
	var next sql.NullString
	err = s.reader.QueryRowContext(ctx, "SELECT min(user) FROM history").Scan(&next)
	for err == nil && next.Valid {
		users = append(users, next.String)
		err = s.reader.QueryRowContext(ctx, "SELECT min(user) FROM history WHERE user > ?", next.String).Scan(&next)
	}
	return users, err
}

// Attempts implements store.Store.
func (s *Store) Attempts(ctx context.Context, id string) ([]job.Job, error) {
	// The ids of an array's tasks go on with [ or _, and that of a twin on another cluster with @.
	return s.pastJobs(ctx, "SELECT record FROM history WHERE id = ?1 OR id >= ?1 || '@' AND id < ?1 || 'a' ORDER BY started, id", job.ShortID(id))
}

// pastRecords stops at the first record beyond a limit.
func (s *Store) pastRecords(ctx context.Context, limit int, query string, args ...any) (records [][]byte, err error) {
	rows, err := s.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, store.Errorf("reading the store: %w", err)
	}
	defer rows.Close()
	for err == nil && len(records) <= limit && rows.Next() {
		records = append(records, nil)
		err = rows.Scan(&records[len(records)-1])
	}
	if err := cmp.Or(err, rows.Err()); err != nil {
		return nil, store.Errorf("reading the store: %w", err)
	}
	return records, nil
}

func (s *Store) pastJobs(ctx context.Context, query string, args ...any) (jobs []job.Job, err error) {
	meter := store.MeterOf(ctx)
	free := meter.Free()
	records, err := s.pastRecords(ctx, free, query, args...)
	isCut := len(records) > free
	if err == nil {
		err = meter.Count(ctx, len(records))
	}
	// The query starts again, since one that waited half-way would keep a connection from everyone else.
	if err == nil && isCut {
		records, err = s.pastRecords(ctx, math.MaxInt, query, args...)
		err = cmp.Or(err, meter.Count(ctx, max(len(records)-free-1, 0)))
	}
	if err != nil {
		return nil, err
	}
	// A job is large, so the list of them is made once, at its right length.
	jobs = attempt.NewList(len(records))
	unpack := attempt.Unpacker()
	for i, record := range records {
		if err := unpack(record, &jobs[i]); err != nil {
			return nil, store.Errorf("reading the store: job %q of %q: %w; importing it again fixes that", jobs[i].ID, args[0], err)
		}
		records[i] = nil // The job has its own copy.
	}
	return jobs, nil
}

// Script implements store.Store.
func (s *Store) Script(ctx context.Context, id string) (source string, err error) {
	err = s.reader.QueryRowContext(ctx, "SELECT source FROM scripts WHERE key = ?", id).Scan(&source)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return "", store.Errorf("reading the store: %w", err)
	}
	return source, nil
}

// Prior implements store.Store.
func (s *Store) Prior(ctx context.Context) (profile.Prior, error) {
	var priors map[string]profile.Prior
	err := load(ctx, s.reader, "priors", &priors)
	return priors[store.PriorKey], err
}
