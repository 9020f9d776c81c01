package backend

import (
	"context"
	"database/sql"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
)

// backends give a function that opens the same store again and again.
var backends = map[string]func(t *testing.T) func() store.Store{
	"sqlite": func(t *testing.T) func() store.Store {
		path := filepath.Join(t.TempDir(), "odd name?#%.db")
		return func() store.Store { return open(t, path) }
	},
	"redis": func(t *testing.T) func() store.Store {
		server := redistest.Start(t)
		return func() store.Store { return open(t, server.URL) }
	},
}

func open(t testing.TB, path string) store.Store {
	s, err := Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func onEachBackend(t *testing.T, test func(t *testing.T, open func() store.Store)) {
	for name, backend := range backends {
		t.Run(name, func(t *testing.T) { test(t, backend(t)) })
	}
}

var (
	noon  = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	alert = job.Alert{At: noon, Action: job.Mail, Job: job.Job{ID: "7", Name: "'); DROP TABLE marks; --", CPU: job.Some[job.Seconds](0)}}
)

func TestEveryRecordComesBackAfterReopening(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		want := store.State{
			Watches:  map[string]store.Watch{"7@1": {Measured: noon, CPU: 1.5}},
			Marks:    map[string]store.Mark{"a'b\x00c": {At: noon, Expires: noon, Value: 2}},
			Restarts: map[string]store.Restart{"7@1": {Alert: alert, Step: "stop"}},
			Waiting:  map[string]job.Alert{"7@1": alert},
		}
		batch := store.Batch{
			Watches: store.ChangesOf(want.Watches), Marks: store.ChangesOf(want.Marks), Restarts: store.ChangesOf(want.Restarts), Waiting: store.ChangesOf(want.Waiting),
			Log: []job.Alert{alert, {Job: job.Job{ID: "8"}}},
		}
		batch.Marks.Put("gone", store.Mark{})
		require.NoError(t, open().Apply(t.Context(), batch))
		require.NoError(t, open().Apply(t.Context(), store.Batch{Marks: store.Changes[store.Mark]{"gone": nil}}))

		got, err := open().Load(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, got)
		log, err := open().Log(t.Context(), store.LogQuery{JobID: "7"})
		require.NoError(t, err)
		assert.Equal(t, []job.Alert{alert}, log)
	})
}

func TestOutboxIsInOrderAndWithoutRefusedMail(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s := open()
		for _, m := range []store.Message{{ID: "1"}, {ID: "2"}, {ID: "3"}, {ID: "2", Refused: "550"}, {ID: "1", User: "alice"}} {
			require.NoError(t, s.Apply(t.Context(), store.Batch{Outbox: store.Changes[store.Message]{m.ID: &m}}))
		}
		outbox, err := s.Outbox(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []store.Message{{ID: "1", User: "alice"}, {ID: "3"}}, outbox)
	})
}

func TestABatchIsAllOrNothing(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s := open()
		require.Error(t, s.Apply(t.Context(), store.Batch{Watches: store.Changes[store.Watch]{"a": {}}, Marks: store.Changes[store.Mark]{"b": {Value: math.NaN()}}}))
		state, err := s.Load(t.Context())
		require.NoError(t, err)
		assert.Empty(t, state.Watches)
	})
}

func TestOnlyOnePassHoldsTheLock(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		impatient, cancel := context.WithCancel(t.Context())
		cancel()
		lease, err := open().Lock(t.Context())
		require.NoError(t, err)
		_, err = open().Lock(impatient)
		require.ErrorIs(t, err, store.ErrLocked)
		lease.Release()
		lease, err = open().Lock(t.Context())
		require.NoError(t, err)
		lease.Release()
	})
}

func execute(t *testing.T, path, statements string) {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(statements)
	require.NoError(t, err)
}

func TestFilesThatAreNotOursAreRefusedUntouched(t *testing.T) {
	for want, prepare := range map[string]func(path string){
		"not a database":             func(path string) { require.NoError(t, os.WriteFile(path, []byte("mode: enforce\n"), 0o600)) },
		"belongs to another program": func(path string) { execute(t, path, "CREATE TABLE thesis (chapter)") },
		"from a later jobcoach": func(path string) {
			require.NoError(t, open(t, path).Close())
			execute(t, path, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
		},
	} {
		path := filepath.Join(t.TempDir(), "x.db")
		prepare(path)
		before, _ := os.ReadFile(path)
		_, err := Open(t.Context(), path)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, path)
		after, _ := os.ReadFile(path)
		assert.Equal(t, before, after)
	}
}

func TestTheFileIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	open(t, path)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestLogByJobAndAge(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s := open()
		var batch store.Batch
		for i, id := range []string{"7", "7_1", "7[2].head", "70", "7.head.example.edu"} {
			batch.Log = append(batch.Log, job.Alert{At: noon.Add(time.Duration(i) * time.Hour), Job: job.Job{ID: id}})
		}
		batch.DeleteLogBefore = noon.Add(time.Minute)
		require.NoError(t, s.Apply(t.Context(), batch))
		for query, want := range map[store.LogQuery]int{{}: 4, {JobID: "7"}: 3, {JobID: "7[]"}: 3, {JobID: "7[2]"}: 1, {Since: noon.Add(3 * time.Hour)}: 2} {
			log, err := s.Log(t.Context(), query)
			require.NoError(t, err)
			assert.Len(t, log, want, query)
		}
	})
}
