package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// Timelines implements store.Store.
func (s *Store) Timelines(ctx context.Context, jobs []string) (map[string][]job.Timeline, error) {
	list, err := json.Marshal(jobs)
	if err != nil {
		return nil, err
	}
	found := map[string][]job.Timeline{}
	return found, each(ctx, s.reader, func(id string, t job.Timeline) { found[id] = append(found[id], t) },
		"SELECT job, record FROM timelines WHERE job IN (SELECT value FROM json_each(?))", string(list))
}

// Nodes implements store.Store.
func (s *Store) Nodes(ctx context.Context) (nodes map[string]agent.Health, err error) {
	err = load(ctx, s.reader, "nodes", &nodes)
	return nodes, err
}

func writeTimelines(ctx context.Context, tx *sql.Tx, timelines []job.Timeline) error {
	var at time.Time
	for _, t := range timelines {
		data, err := json.Marshal(t)
		if err != nil {
			return err
		}
		at = t.Points[len(t.Points)-1].End
		if _, err := tx.ExecContext(ctx, "REPLACE INTO timelines VALUES (?, ?, ?, ?, ?)", t.Job, t.Node, t.User, at.Unix(), string(data)); err != nil {
			return err
		}
	}
	if at.IsZero() {
		return nil
	}
	_, err := tx.ExecContext(ctx, "DELETE FROM timelines WHERE at < ?", at.Add(-store.TimelinesKept).Unix())
	return err
}
