package store

import (
	"context"
	"encoding/hex"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/property"
	"jobcoach/internal/testutil/redistest"
)

func past(t *testing.T, s Store, q JobQuery) (all []job.Job) {
	require.NoError(t, s.VisitJobs(t.Context(), q, func(_ string, jobs []job.Job) error { all = append(all, jobs...); return nil }))
	return all
}

func added(t *testing.T, s Store, jobs ...job.Job) int {
	n, err := s.AddJobs(t.Context(), jobs, nil)
	require.NoError(t, err)
	return n
}

var fullJob = job.Job{
	ID: "7_1", Serial: 9, Cluster: "elm", User: "o'hara", Name: "a\x00,\xffb", State: job.Timeout, Account: "a", Queue: "q", QOS: "s", Reservation: "r",
	Nodes: []string{"n1", "n2"}, Submit: noon, Start: noon.Add(time.Minute), End: noon.Add(time.Hour), Cores: 4, CoresAsked: 2, GPUs: 1,
	TimeLimit: job.Unlimited, Mem: job.TiB, Elapsed: job.Some[job.Seconds](3540), CPU: job.Some[job.Seconds](0.25), MemPeak: 5, VMemPeak: 6,
	GPUsUsed: job.Some(0.0), Profile: &job.Profile{Peak: 1.5}, MemUneven: 3 << 30, FirstNodeOnly: true, Work: "bwa mem", Script: "ab", Interactive: true, NoRerun: true, Restarts: 2,
	ZoneAssumed: true, MemPeakFloor: 4,
}

// releasedRecord is fullJob as format 3 stores it. It must always unpack.
const releasedRecord = "06375f311206656c6d0c6f27686172610a61002cff620e74696d656f757402610271027302720a6e312c6e3280fbc09a0df8fbc09a0da0b3c19a0d080402cf0f80808080804002c090b00302f4030a0c020080017b22636f7265735f75736564223a302c22726563656e745f636f7265735f77616e746564223a302c227065616b5f636f7265735f77616e746564223a312e357d020202040e627761206d656d046162"

func TestAPackedJobKeepsEveryFieldOfAFinishedOne(t *testing.T) {
	for field, value := range reflect.ValueOf(fullJob).Fields() {
		assert.Equal(t, slices.Contains([]string{"Answer", "AnsweredBy", "Waiting", "Stuck", "Hosts"}, field.Name), value.IsZero(), field.Name)
	}
	released, err := hex.DecodeString(releasedRecord)
	require.NoError(t, err)
	older := fullJob
	older.MemUneven, older.ZoneAssumed, older.MemPeakFloor = 0, false, 0 // that record ends before them
	for record, want := range map[string]job.Job{string(pack(nil, &fullJob)): fullJob, string(released): older} {
		var read job.Job
		require.NoError(t, unpack([]byte(record), &read))
		assert.Equal(t, want, read)
	}
}

func TestAnyTextsAndCountsArePacked(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		j := job.Job{ID: rapid.String().Draw(t, "id"), Name: string(rapid.SliceOf(rapid.Byte()).Draw(t, "name")), Mem: job.Bytes(rapid.Int64().Draw(t, "mem"))}
		var read job.Job
		require.NoError(t, unpack(pack(nil, &j), &read))
		require.Equal(t, j, read)
	})
}

func FuzzUnpack(f *testing.F) {
	f.Add(pack(nil, &fullJob))
	f.Fuzz(func(t *testing.T, record []byte) {
		var first, second job.Job
		if unpack(record, &first) == nil {
			require.NoError(t, unpack(pack(nil, &first), &second))
			require.Equal(t, first.Name, second.Name)
		}
	})
}

func TestPastJobsComeBackByUserPeriodAndID(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() Store) {
		jobs := jobtest.Daily(12, nil)
		n, err := open().AddJobs(t.Context(), append([]job.Job{fullJob}, jobs...), map[string]string{"ab": "#!/bin/sh\n\xff"})
		require.NoError(t, err)
		assert.Equal(t, 13, n)
		s := open()
		assert.Equal(t, append(jobs, fullJob), past(t, s, JobQuery{}))
		assert.Equal(t, jobs[10:], past(t, s, JobQuery{User: "alice", Last: 2}))
		assert.Equal(t, jobs[4:], past(t, s, JobQuery{User: "alice", Since: jobs[3].End}))
		assert.Equal(t, jobs[4:7], past(t, s, JobQuery{User: "alice", Before: jobs[6].End, Last: 3}))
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
	onEachBackend(t, func(t *testing.T, open func() Store) {
		s, rich := open(), jobtest.Run(55, noon)
		rich.ID, rich.Work = "55.head", "bwa mem"
		poor := job.Job{ID: "55.head.example.org", User: "alice", State: unknownState, Start: rich.Start, End: rich.End, QOS: "normal"}
		assert.Equal(t, 1, added(t, s, poor, poor))
		assert.Zero(t, added(t, s, rich, poor))
		rich.ID, rich.QOS = poor.ID, poor.QOS
		assert.Equal(t, []job.Job{rich}, past(t, s, JobQuery{}))
	})
}

func TestRequeuedRecycledAndForeignIDsAreOtherJobs(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() Store) {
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
	onEachBackend(t, func(t *testing.T, open func() Store) {
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := open().AddJobs(ended, jobtest.Daily(3, nil), nil)
		require.ErrorIs(t, err, context.Canceled)
		assert.Empty(t, past(t, open(), JobQuery{}))
	})
}

func TestThePriorIsKept(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() Store) {
		want := profile.Prior{At: noon, Rates: map[profile.Habit]profile.Belief{profile.IdleGPUs: {Share: 0.5, Votes: 3}}}
		require.NoError(t, open().Apply(t.Context(), Batch{Prior: &want}))
		got, err := open().Prior(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}

func TestOldJobsAndTheirScriptsAreForgotten(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() Store) {
		s, jobs := open(), jobtest.Daily(2*readAtOnce+10, nil)
		const kept = 5
		first := len(jobs) - kept
		jobs[0].Script, jobs[1].Script, jobs[first].Script, jobs[2].User = "old", "shared", "shared", "gone"
		_, err := s.AddJobs(t.Context(), jobs, map[string]string{"old": "a", "shared": "b", "stray": "c"})
		require.NoError(t, err)
		require.Len(t, past(t, s, JobQuery{}), len(jobs))

		require.NoError(t, s.DeleteJobsBefore(t.Context(), jobs[first].End))
		assert.Equal(t, jobs[first:], past(t, s, JobQuery{}))
		for id, want := range map[string]string{"old": "", "shared": "b", "stray": ""} {
			source, err := s.Script(t.Context(), id)
			require.NoError(t, err)
			assert.Equal(t, want, source, id)
		}
		assert.Equal(t, 1, added(t, s, jobs[0]), "no trace of it is left")
	})
}

func TestWritersSideBySideKeepEachJobOnce(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() Store) {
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
		all := past(t, open(), JobQuery{})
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
				s := open(b, location(b))
				for batch := range jobtest.Batches(jobs, 1000) {
					_, err := s.AddJobs(b.Context(), batch, nil)
					require.NoError(b, err)
				}
				bench.ForgetPeak(b)
				for b.Loop() {
					_, err := Backup(b.Context(), s, filepath.Join(b.TempDir(), "backup.db"))
					require.NoError(b, err)
				}
				if r, isRedis := s.(*redisStore); isRedis {
					used, err := strconv.ParseFloat(r.client.InfoMap(b.Context(), "memory").Item("Memory", "used_memory"), 64)
					require.NoError(b, err)
					b.ReportMetric(used/float64(jobs), "redis-B/job")
				}
			})
		})
	}
}
