package backend

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/internal/transfer"
)

// oneOfEach has a batch for each kind of record.
func oneOfEach() []store.Batch {
	var buckets store.Batch
	store.Tokens.Put(&buckets, "a/b", store.Token{User: "alice", Expires: noon})
	store.Bucket[int]("unheard-of").Put(&buckets, "k", 7)
	points := []job.Point{{End: noon, Span: 30}}
	return []store.Batch{
		buckets,
		{Watches: store.Changes[store.Watch]{"7@1": {CPU: 1.5}}},
		{Marks: store.Changes[store.Mark]{"m": {At: noon}}},
		{Restarts: store.Changes[store.Restart]{"7@1": {Alert: alert, Step: "reshape"}}},
		{Waiting: store.Changes[job.Alert]{"7@1": &alert}},
		{Outbox: store.Changes[store.Message]{"z": {ID: "z"}}},
		{Outbox: store.Changes[store.Message]{"a": {ID: "a"}, "b": {ID: "b", Refused: "550"}}},
		{Nodes: store.Changes[agent.Health]{"n1": {At: noon}}},
		{Timelines: []job.Timeline{{Job: "7", Node: "n2", Points: points}, {Job: "7", Node: "n1", Points: points}}},
		{Prior: &profile.Prior{At: noon}},
		{Log: []job.Alert{alert, {At: noon.Add(-time.Hour), Job: job.Job{ID: "8"}}}},
	}
}

const filledJobs = transfer.BatchSize + 13

func fill(t *testing.T, s store.Store) store.Store {
	for _, b := range append(oneOfEach(), store.Batch{Log: make([]job.Alert, transfer.BatchSize)}) {
		require.NoError(t, s.Apply(t.Context(), b))
	}
	twin := fullJob
	twin.Cluster = "oak"
	_, err := s.AddJobs(t.Context(), append(jobtest.Daily(filledJobs-2, nil), fullJob, twin), map[string]string{"ab": "#!/bin/sh\n\xff"})
	require.NoError(t, err)
	return s
}

// everything is what each read of a store returns.
func everything(t *testing.T, s store.Store) (all []any) {
	ctx := t.Context()
	add := func(value any, err error) {
		require.NoError(t, err)
		require.NotEmpty(t, value, len(all))
		all = append(all, value)
	}
	add(s.Load(ctx))
	add(s.Outbox(ctx))
	add(s.Refused(ctx))
	add(s.Log(ctx, store.LogQuery{}))
	add(s.Log(ctx, store.LogQuery{JobID: "7"}))
	add(s.Timelines(ctx, []string{"7", "8"}))
	add(s.Nodes(ctx))
	add(s.Prior(ctx))
	add(s.Script(ctx, "ab"))
	add(s.Attempts(ctx, "7"))
	add(s.Records(ctx, "tokens"))
	add(s.Records(ctx, "unheard-of"))
	return append(all, past(t, s, store.JobQuery{}))
}

func TestAStoreSurvivesARoundTripThroughRedis(t *testing.T) {
	from := fill(t, backends["sqlite"](t)())
	want := everything(t, from)
	for _, backend := range []string{"redis", "redis", "sqlite"} {
		to := backends[backend](t)()
		jobs, err := Copy(t.Context(), from, to)
		require.NoError(t, err)
		assert.Equal(t, filledJobs, jobs)
		require.Equal(t, want, everything(t, to), backend)
		from = to
	}
}

func TestACopyRefusesATargetWithAnyRecord(t *testing.T) {
	empty := backends["sqlite"](t)()
	for name, backend := range backends {
		t.Run(name, func(t *testing.T) {
			fillers := []func(store.Store) error{
				func(s store.Store) error { _, err := s.AddJobs(t.Context(), jobtest.Daily(1, nil), nil); return err },
				func(s store.Store) error {
					_, err := s.AddJobs(t.Context(), nil, map[string]string{"a": "b"})
					return err
				},
			}
			for _, b := range oneOfEach() {
				fillers = append(fillers, func(s store.Store) error { return s.Apply(t.Context(), b) })
			}
			for i, fill := range fillers {
				to := backend(t)()
				require.NoError(t, fill(to))
				_, err := Copy(t.Context(), empty, to)
				require.ErrorContains(t, err, "not empty", i)
			}
		})
	}
}

func TestABackupIsOnePrivateFileAndNeverOverwrites(t *testing.T) {
	onEachBackend(t, func(t *testing.T, reopen func() store.Store) {
		s, folder := fill(t, reopen()), t.TempDir()
		path := filepath.Join(folder, "backup.db")
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := Backup(ended, s, path)
		require.Error(t, err)
		assert.NoFileExists(t, path)

		lock(t, s) // a pass is under way
		_, err = Backup(t.Context(), s, path)
		require.NoError(t, err)
		files, listErr := os.ReadDir(folder)
		info, statErr := os.Stat(path)
		require.NoError(t, errors.Join(listErr, statErr))
		assert.Len(t, files, 1)
		assert.Equal(t, os.FileMode(0o600), info.Mode())

		_, err = Backup(t.Context(), backends["sqlite"](t)(), path)
		require.ErrorContains(t, err, "never overwrites")
		assert.Equal(t, everything(t, s), everything(t, open(t, path)))
	})
}

// busyTarget writes to the source whenever the copy writes.
type busyTarget struct {
	transfer.Store
	onWrite func()
}

func (m busyTarget) WriteJobs(ctx context.Context, jobs []job.Job, scripts map[string]string, verbatim bool) (int, error) {
	m.onWrite()
	return m.Store.WriteJobs(ctx, jobs, scripts, verbatim)
}

func TestACopyOfAStoreInUseIsOfOneInstant(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, to := fill(t, open()), backends["sqlite"](t)()
		want := everything(t, s)
		step := store.Batch{Restarts: store.Changes[store.Restart]{"7@1": nil}, Outbox: store.Changes[store.Message]{"new": {ID: "new"}}, Log: []job.Alert{alert}}
		require.NoError(t, s.(transfer.Store).CopyTo(t.Context(), &transfer.Copier{To: busyTarget{to.(transfer.Store), func() { require.NoError(t, s.Apply(t.Context(), step)) }}}))
		assert.Equal(t, want, everything(t, to))
	})
}
