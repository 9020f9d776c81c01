package backend

import (
	"context"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
)

func past(t *testing.T, s store.Store, q store.JobQuery) (all []job.Job) {
	require.NoError(t, s.VisitJobs(t.Context(), q, func(_ string, jobs []job.Job) error { all = append(all, jobs...); return nil }))
	return all
}

func added(t *testing.T, s store.Store, jobs ...job.Job) int {
	n, err := s.AddJobs(t.Context(), jobs, nil)
	require.NoError(t, err)
	return n
}

func TestPastJobsComeBackByUserPeriodAndID(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		jobs := jobtest.Daily(12, nil)
		n, err := open().AddJobs(t.Context(), append([]job.Job{fullJob}, jobs...), map[string]string{"ab": "#!/bin/sh\n\xff"})
		require.NoError(t, err)
		assert.Equal(t, 13, n)
		s := open()
		assert.Equal(t, append(jobs, fullJob), past(t, s, store.JobQuery{}))
		assert.Equal(t, jobs[10:], past(t, s, store.JobQuery{User: "alice", Last: 2}))
		assert.Equal(t, jobs[4:], past(t, s, store.JobQuery{User: "alice", Since: jobs[3].End}))
		assert.Equal(t, jobs[4:7], past(t, s, store.JobQuery{User: "alice", Before: jobs[6].End, Last: 3}))
		for id, want := range map[string][]job.Job{"1": jobs[:1], "1.head": jobs[:1], "7": {fullJob, jobs[6]}, "99": {}} {
			found, err := s.Attempts(t.Context(), id)
			require.NoError(t, err)
			assert.ElementsMatch(t, want, found, id)
		}
		source, err := s.Script(t.Context(), "ab")
		require.NoError(t, err)
		assert.Equal(t, "#!/bin/sh\n\xff", source)
	})
}

func TestAJobIsKeptOnceAndOnlyGains(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, rich := open(), jobtest.Run(55, noon)
		rich.ID, rich.Work = "55.head", "bwa mem"
		poor := job.Job{ID: "55.head.example.org", User: "alice", State: "unknown", Start: rich.Start, End: rich.End, QOS: "normal"}
		assert.Equal(t, 1, added(t, s, poor, poor))
		assert.Zero(t, added(t, s, rich, poor))
		rich.ID, rich.QOS = poor.ID, poor.QOS
		assert.Equal(t, []job.Job{rich}, past(t, s, store.JobQuery{}))
	})
}

func TestRequeuedRecycledAndForeignIDsAreOtherJobs(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, elm, oak := open(), jobtest.Run(80, noon), jobtest.Run(80, noon)
		elm.Cluster, oak.Cluster = "elm", "oak"
		jobs := []job.Job{elm, oak, jobtest.Run(80, noon.Add(3*time.Hour)), jobtest.Run(80, noon.AddDate(-7, 0, 0))}
		assert.Equal(t, 4, added(t, s, jobs...))
		assert.Zero(t, added(t, s, jobs...))
		found, err := s.Attempts(t.Context(), "80")
		require.NoError(t, err)
		assert.ElementsMatch(t, jobs, found)
	})
}

func TestAnInterruptedWriteKeepsNothing(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := open().AddJobs(ended, jobtest.Daily(3, nil), nil)
		require.ErrorIs(t, err, context.Canceled)
		assert.Empty(t, past(t, open(), store.JobQuery{}))
	})
}

func TestThePriorIsKept(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		want := profile.Prior{At: noon, Rates: map[profile.Habit]profile.Belief{profile.IdleGPUs: {Share: 0.5, Votes: 3}}}
		require.NoError(t, open().Apply(t.Context(), store.Batch{Prior: &want}))
		got, err := open().Prior(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}

func TestOldJobsAndTheirScriptsAreDeleted(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, jobs := open(), jobtest.Daily(2*redisPage+10, nil)
		const kept = 5
		first := len(jobs) - kept
		jobs[0].Script, jobs[1].Script, jobs[first].Script, jobs[2].User = "old", "shared", "shared", "gone"
		_, err := s.AddJobs(t.Context(), jobs, map[string]string{"old": "a", "shared": "b", "stray": "c"})
		require.NoError(t, err)
		require.Len(t, past(t, s, store.JobQuery{}), len(jobs))

		require.NoError(t, s.DeleteJobsBefore(t.Context(), jobs[first].End, nil))
		assert.Equal(t, jobs[first:], past(t, s, store.JobQuery{}))
		for id, want := range map[string]string{"old": "", "shared": "b", "stray": ""} {
			source, err := s.Script(t.Context(), id)
			require.NoError(t, err)
			assert.Equal(t, want, source, id)
		}
		assert.Equal(t, 1, added(t, s, jobs[0]), "no trace of it is left")
	})
}

func TestWritersSideBySideKeepEachJobOnce(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		var writers sync.WaitGroup
		var total atomic.Int64
		for _, fill := range []func(*job.Job){
			func(j *job.Job) { j.QOS = "s" }, func(j *job.Job) { j.Work = "a" }, func(j *job.Job) { j.Reservation = "r" },
		} {
			s, jobs := open(), jobtest.Daily(300, nil)
			for i := range jobs {
				fill(&jobs[i])
			}
			writers.Go(func() {
				n, err := s.AddJobs(t.Context(), jobs, nil)
				assert.NoError(t, err)
				total.Add(int64(n))
			})
		}
		writers.Wait()
		assert.EqualValues(t, 300, total.Load())
		all := past(t, open(), store.JobQuery{})
		require.Len(t, all, 300)
		for _, j := range all {
			require.Equal(t, "sar", j.QOS+j.Work+j.Reservation)
		}
	})
}

// BenchmarkBackup also reports what a job takes in Redis.
func BenchmarkBackup(b *testing.B) {
	for name, location := range map[string]func(testing.TB) string{
		"sqlite": func(b testing.TB) string { return filepath.Join(b.TempDir(), "x.db") },
		"redis":  func(b testing.TB) string { return redistest.Start(b).URL },
	} {
		b.Run(name, func(b *testing.B) {
			bench.SizesWithPeak(b, 100_000, func(b *testing.B, jobs int) {
				where := location(b)
				s := open(b, where)
				for batch := range jobtest.Batches(jobs, 1000) {
					_, err := s.AddJobs(b.Context(), batch, nil)
					require.NoError(b, err)
				}
				bench.ForgetPeak(b)
				for b.Loop() {
					_, err := Backup(b.Context(), s, filepath.Join(b.TempDir(), "backup.db"))
					require.NoError(b, err)
				}
				if options, notRedis := redis.ParseURL(where); notRedis == nil {
					client := redis.NewClient(options)
					defer client.Close()
					used, err := strconv.ParseFloat(client.InfoMap(b.Context(), "memory").Item("Memory", "used_memory"), 64)
					require.NoError(b, err)
					b.ReportMetric(used/float64(jobs), "redis-B/job")
				}
			})
		})
	}
}

var fullJob = jobtest.Full()

// redisPage is how many jobs Redis is asked for at once.
const redisPage = 2000
