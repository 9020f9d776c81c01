package backend

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/store"
)

func join(t *testing.T, db store.Store, name string) store.Store {
	c, err := store.JoinCluster(t.Context(), db, name, "machine of "+name)
	require.NoError(t, err)
	return store.ForCluster(db, c)
}

func finishedOn(cluster, id string, end time.Time) job.Job {
	return job.Job{ID: id, Cluster: cluster, User: "alice", State: job.Completed, Start: end.Add(-time.Hour), End: end}
}

// fillCluster writes one record of each kind, under the keys that every cluster uses.
func fillCluster(t *testing.T, s store.Store, mark string) {
	a := job.Alert{At: noon, Advice: job.Advice{Kind: job.CPUUnder}, Action: job.Mail, By: mark, Job: job.Job{ID: "7"}}
	b := store.Batch{Log: []job.Alert{a}, Prior: &profile.Prior{At: noon.Add(time.Duration(len(mark)) * time.Hour)}}
	b.Watches.Put("7@1", store.Watch{Decision: mark})
	b.Marks.Put("next-report", store.Mark{Count: len(mark)})
	b.Restarts.Put("7@1", store.Restart{Step: mark})
	b.Waiting.Put("7@1", a)
	b.Nodes.Put("n1", agent.Health{Node: mark})
	b.Timelines = []job.Timeline{{Job: "7", Node: "n1", Points: []job.Point{{End: noon, Program: mark}}}}
	b.PutMessage(store.Message{ID: mark, Error: mark, Alerts: []job.Alert{a}}, noon)
	store.RunningJobs.Clear(&b)
	store.RunningJobs.Put(&b, "alice", []job.Job{{Name: mark}})
	require.NoError(t, s.Apply(t.Context(), b))
	j := finishedOn("", "7", noon)
	j.Name = mark
	_, err := s.AddJobs(t.Context(), []job.Job{j}, nil)
	require.NoError(t, err)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// assertHoldsOnly checks all that fillCluster wrote.
func assertHoldsOnly(t *testing.T, s store.Store, mark string) {
	t.Helper()
	ctx := t.Context()
	state := must(s.Load(ctx))
	assert.Equal(t, map[string]store.Watch{"7@1": {Decision: mark}}, state.Watches)
	assert.Equal(t, map[string]store.Mark{"next-report": {Count: len(mark)}}, state.Marks)
	assert.Equal(t, map[string]store.Restart{"7@1": {Step: mark}}, state.Restarts)
	assert.Equal(t, mark, state.Waiting["7@1"].By)
	assert.Equal(t, map[string]agent.Health{"n1": {Node: mark}}, must(s.Nodes(ctx)))
	assert.Equal(t, []job.Timeline{{Job: "7", Node: "n1", Points: []job.Point{{End: noon, Program: mark}}}}, must(s.Timelines(ctx, []string{"7"}))["7"])
	assert.Equal(t, noon.Add(time.Duration(len(mark))*time.Hour), must(s.Prior(ctx)).At)
	assert.Equal(t, mark, must(store.RunningJobs.Get(ctx, s, "alice"))[0].Name)
	outbox := must(s.Outbox(ctx))
	log := must(store.ReadLog(ctx, s, store.LogQuery{}))
	attempts := must(s.Attempts(ctx, "7"))
	require.Equal(t, []int{1, 1, 1}, []int{len(outbox), len(log), len(attempts)})
	assert.Equal(t, []string{mark, mark, mark, mark}, []string{outbox[0].ID, log[0].By, log[0].Delivery.Error, attempts[0].Name})
}

func TestClustersWithTheSameIDsShareOnlyTheUsersRecords(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		db := open()
		names := []string{"elm", "oak-2", "oak-2.x"}
		for _, name := range names {
			fillCluster(t, join(t, db, name), name)
		}
		copied := must(Open(t.Context(), filepath.Join(t.TempDir(), "copy.db")))
		defer copied.Close()
		assert.Equal(t, 3, must(Copy(t.Context(), db, copied)))
		for _, name := range names {
			assertHoldsOnly(t, join(t, open(), name), name)
			assertHoldsOnly(t, join(t, copied, name), name)
		}

		var b store.Batch
		store.Frequencies.Put(&b, "alice", "never")
		require.NoError(t, join(t, db, "oak-2").Apply(t.Context(), b))
		assert.Equal(t, "never", must(store.Frequencies.Get(t.Context(), join(t, db, "elm"), "alice")))
	})
}

func TestAClusterCleansUpOnlyItsOwn(t *testing.T) {
	for _, order := range [][2]string{{"elm", "birch"}, {"birch", "elm"}} {
		onEachBackend(t, func(t *testing.T, open func() store.Store) {
			db := open()
			fillCluster(t, join(t, db, "elm"), "elm")
			fillCluster(t, join(t, db, "birch"), "birch")
			tidy := join(t, db, order[0])
			later := noon.AddDate(1, 0, 0)
			require.NoError(t, tidy.Apply(t.Context(), store.Batch{DeleteLogBefore: later}))
			require.NoError(t, tidy.DeleteJobsBefore(t.Context(), later, nil))
			assert.Empty(t, must(tidy.Log(t.Context(), store.LogQuery{})))
			assert.Empty(t, must(tidy.Attempts(t.Context(), "7")))
			assertHoldsOnly(t, join(t, db, order[1]), order[1])
		})
	}
}

func TestEachClusterHasALeaseOfItsOwn(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		for _, name := range []string{"elm", "oak"} {
			s := join(t, open(), name)
			lease := must(s.Lock(t.Context()))
			defer lease.Release()
			fillCluster(t, s, name)
			require.NoError(t, s.Apply(lease.Bind(t.Context()), store.Batch{Log: []job.Alert{alert}}))

			over, cancel := context.WithCancel(t.Context())
			replica := join(t, open(), name)
			cancel()
			_, err := replica.Lock(over)
			assert.ErrorIs(t, err, store.ErrLocked)
		}
	})
}

func TestOfMonitorsThatStartAtOnceOneIsFirst(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		var starting sync.WaitGroup
		for i := range 4 {
			db := open()
			starting.Go(func() {
				_, err := store.JoinCluster(t.Context(), db, fmt.Sprint("c", i), "machine")
				assert.NoError(t, err)
			})
		}
		starting.Wait()
		first := map[bool]int{}
		for _, c := range must(store.ReadClusters(t.Context(), open())) {
			first[c.IsFirst]++
		}
		assert.Equal(t, map[bool]int{true: 1, false: 3}, first)
	})
}

func TestRecordsWithoutAClusterWaitForTheOneThatTheLogNames(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		db := open()
		b := store.Batch{Log: []job.Alert{{At: noon, Job: finishedOn("elm", "6", noon)}, alert}}
		b.Restarts.Put("7@1", store.Restart{Step: "release"})
		require.NoError(t, db.Apply(t.Context(), b))

		oak := join(t, db, "oak")
		assert.Empty(t, must(oak.Load(t.Context())).Restarts)
		fillCluster(t, oak, "oak")
		elm := join(t, db, "elm")
		assert.Equal(t, map[string]store.Restart{"7@1": {Step: "release"}}, must(elm.Load(t.Context())).Restarts)
		assert.Equal(t, "elm", must(elm.Log(t.Context(), store.LogQuery{JobID: "7"}))[0].Job.Cluster)
	})
}

func TestAClustersLastJobsAreFoundBehindAnothers(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		db := open()
		elm, oak := join(t, db, "elm"), join(t, db, "oak")
		for i := range 100 {
			s := map[bool]store.Store{true: oak, false: elm}[i < 3]
			must(s.AddJobs(t.Context(), []job.Job{finishedOn("", fmt.Sprint(i), noon.Add(time.Duration(i)*time.Minute))}, nil))
		}
		var ids []string
		require.NoError(t, oak.VisitJobs(t.Context(), store.JobQuery{Last: 2}, func(_ string, jobs []job.Job) error {
			for _, j := range jobs {
				ids = append(ids, j.Cluster+"/"+j.ID)
			}
			return nil
		}))
		assert.Equal(t, []string{"oak/1", "oak/2"}, ids)
	})
}

func TestARestoreKeepsEachClustersOpenRestarts(t *testing.T) {
	folder := t.TempDir()
	path, backup := filepath.Join(folder, "store.db"), filepath.Join(folder, "backup.db")
	db := must(Open(t.Context(), path))
	must(Backup(t.Context(), db, backup))
	fillCluster(t, join(t, db, "elm"), "elm")
	fillCluster(t, join(t, db, "oak"), "oak")
	require.NoError(t, db.Close())

	assert.Equal(t, 2, must(Restore(t.Context(), backup, path, "")).OpenRestarts)
	for _, name := range []string{"oak", "elm"} {
		assert.Equal(t, map[string]store.Restart{"7@1": {Step: name}}, must(join(t, open(t, path), name).Load(t.Context())).Restarts)
	}
}
