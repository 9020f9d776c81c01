package backend

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/property"
	"jobcoach/store"
	"jobcoach/store/internal/transfer"
)

// exactRun is a job as the scheduler itself reports it.
func exactRun(id int) job.Job {
	j := jobtest.Run(id, noon.Add(17*time.Second))
	j.User, j.Cluster, j.Name = "christopher.lee", "long-cluster", "a_long_job_name"
	return j
}

// shifted is the job as read from local times, in a zone that may be wrong.
func shifted(j job.Job, by time.Duration) job.Job {
	j.Submit, j.Start, j.End = j.Submit.Add(by), j.Start.Add(by), j.End.Add(by)
	j.ZoneAssumed = true
	return j
}

// losses are the ways in which a dump tells less than the scheduler knows.
var losses = map[string]func(*job.Job){
	"a clipped user":    func(j *job.Job) { j.User = "christop+" },
	"a clipped cluster": func(j *job.Job) { j.Cluster = "long-clus+" },
	"a clipped name":    func(j *job.Job) { j.Name = "a_long_jo+" },
	"no user":           func(j *job.Job) { j.User = "" },
	"a uid":             func(j *job.Job) { j.User = "1001" },
	"no cluster":        func(j *job.Job) { j.Cluster = "" },
	"no state":          func(j *job.Job) { j.State = "unknown" },
	"no use":            func(j *job.Job) { j.CPU, j.MemPeak = job.Maybe[job.Seconds]{}, 0 },
	"a missing step":    func(j *job.Job) { j.MemPeak = 10 * job.MiB },
	"only a bound":      func(j *job.Job) { j.MemPeakFloor, j.MemPeak = job.GiB, 8*job.GiB },
	"only the request":  func(j *job.Job) { j.Cores, j.Nodes = 15, nil },
	"New York":          func(j *job.Job) { *j = shifted(*j, 5*time.Hour) },
	"Kathmandu":         func(j *job.Job) { *j = shifted(*j, -5*time.Hour-45*time.Minute) },
	"Auckland":          func(j *job.Job) { *j = shifted(*j, -13*time.Hour) },
	"no seconds":        func(j *job.Job) { *j = shifted(*j, -time.Duration(j.Start.Second())*time.Second) },
}

func TestTheFullerRecordWinsInEitherOrder(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, id := open(), 0
		var want []job.Job
		for name, lose := range losses {
			for _, isPoorFirst := range []bool{true, false} {
				id++
				full, poor := exactRun(id), exactRun(id)
				lose(&poor)
				first, second := full, poor
				if isPoorFirst {
					first, second = poor, full
				}
				require.Equal(t, 1, added(t, s, first), name)
				require.Zero(t, added(t, s, second), name)
				found, err := s.Attempts(t.Context(), full.ID)
				require.NoError(t, err)
				require.Equal(t, []job.Job{full}, found, name)
				want = append(want, full)
			}
		}
		assert.ElementsMatch(t, want, past(t, s, store.JobQuery{}))
	})
}

func TestAnyRecordsOfOneJobAreStoredOnce(t *testing.T) {
	var names []string
	for name := range losses {
		if name != "Auckland" { // It is over a day from some of the others together.
			names = append(names, name)
		}
	}
	slices.Sort(names)
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, id := open(), 0
		property.Check(t, func(r *rapid.T) {
			id++
			total := 0
			for range rapid.IntRange(1, 3).Draw(r, "records") {
				poor := exactRun(id)
				for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(names), 0, 3, rapid.ID).Draw(r, "losses") {
					losses[name](&poor)
				}
				total += added(t, s, poor)
			}
			total += added(t, s, exactRun(id))
			found, err := s.Attempts(t.Context(), strconv.Itoa(id))
			require.NoError(r, err)
			require.Equal(r, 1, total)
			require.Equal(r, []job.Job{exactRun(id)}, found)
		})
	})
}

func TestRunsThatOnlyLookShiftedStayApart(t *testing.T) {
	for name, change := range map[string]func(*job.Job){
		"both times are exact": func(j *job.Job) { j.ZoneAssumed = false },
		"it was requeued":      func(j *job.Job) { j.State = "requeued" },
		"another length":       func(j *job.Job) { jobtest.Took(j, 3*time.Hour, 2.0*2/3) },
		"another CPU time":     func(j *job.Job) { j.CPU.Value /= 2 },
		"another user":         func(j *job.Job) { j.User = "christine+" },
		"another cluster":      func(j *job.Job) { j.Cluster = "oak" },
		"the next day":         func(j *job.Job) { *j = shifted(*j, 21*time.Hour) },
		"no zone's offset":     func(j *job.Job) { *j = shifted(*j, 7*time.Minute) },
	} {
		s, later := backends["sqlite"](t)(), shifted(exactRun(1), 3*time.Hour)
		change(&later)
		added(t, s, exactRun(1))
		assert.Equal(t, 1, added(t, s, later), name)
	}
}

func TestAnHourlyJobKeepsEachRun(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s := open()
		var runs []job.Job
		for hour := range 6 {
			runs = append(runs, shifted(exactRun(1), time.Duration(hour)*time.Hour))
		}
		assert.Equal(t, 3, added(t, s, runs[3:]...))
		assert.Equal(t, 3, added(t, s, runs...))
		assert.Equal(t, runs, past(t, s, store.JobQuery{}))
	})
}

func TestAJobThatWasStoredTwiceIsJoinedByTheNextImport(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, clipped := open(), exactRun(1)
		clipped.User = "christop+"
		_, err := s.(transfer.Store).WriteJobs(t.Context(), []job.Job{clipped, exactRun(1)}, nil, true)
		require.NoError(t, err)
		require.Len(t, past(t, s, store.JobQuery{}), 2)

		assert.Zero(t, added(t, s, exactRun(1)))
		assert.Equal(t, []job.Job{exactRun(1)}, past(t, s, store.JobQuery{}))
	})
}

func TestAnAgentsFiguresOutliveAnImport(t *testing.T) {
	s, watched, dumped := backends["sqlite"](t)(), exactRun(1), exactRun(1)
	watched.Profile = &job.Profile{Peak: 2}
	dumped.MemPeak *= 4
	added(t, s, watched)
	added(t, s, dumped)
	assert.Equal(t, []job.Job{watched}, past(t, s, store.JobQuery{}))
}

// importingMeanwhile adds a job right after the jobs have been read.
type importingMeanwhile struct {
	store.Store
	job job.Job
}

func (h importingMeanwhile) VisitJobs(ctx context.Context, q store.JobQuery, visit func(string, []job.Job) error) error {
	if err := h.Store.VisitJobs(ctx, q, visit); err != nil {
		return err
	}
	_, err := h.AddJobs(ctx, []job.Job{h.job}, map[string]string{h.job.Script: "./run"})
	return err
}

func TestAScriptThatAnImportNamesDuringTheCleanUpStays(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, j := open(), exactRun(1)
		j.Script = "unused"
		_, err := s.AddJobs(t.Context(), nil, map[string]string{j.Script: "./run"})
		require.NoError(t, err)

		cleaner := s.(interface {
			DeleteUnusedScripts(context.Context, store.History) error
		})
		require.NoError(t, cleaner.DeleteUnusedScripts(t.Context(), importingMeanwhile{s, j}))

		source, err := s.Script(t.Context(), j.Script)
		require.NoError(t, err)
		assert.Equal(t, "./run", source)
	})
}
