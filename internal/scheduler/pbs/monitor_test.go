package pbs

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// watched is the real monitor, enforcing on the stand-in.
type watched struct {
	*server
	monitor.Monitor
	t        *testing.T
	stops    []job.Alert
	reasons  []string
	problems []error
}

func watch(t *testing.T) *watched {
	t.Setenv("PBS_HOME", t.TempDir())
	w := &watched{server: newServer(), t: t}
	kept, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, kept.Close()) })
	w.Store, w.Observer, w.Controller = kept, w.cluster("root"), w.cluster("root")
	w.Logger = logging.Plain(func(err error) { w.problems = append(w.problems, err) })
	w.OnAlert = func(a job.Alert) {
		w.reasons = append(w.reasons, a.Reason)
		if a.Kind == job.CPUStop {
			w.stops = append(w.stops, a)
		}
	}
	const config = "{mode: enforce, policy: strict, min_runtime: 5m, strike_gap: 5m, exempt: {users: [boss], accounts: [vip], queues: [express]}}"
	require.NoError(t, yamlfile.Parse("test", config, &w.Config))
	return w
}

func (w *watched) passes(n int) {
	for range n {
		w.now = w.now.Add(5 * time.Minute)
		if err := w.Pass(w.t.Context(), w.now); err != nil {
			w.problems = append(w.problems, err)
		}
	}
}

func (w *watched) journal() map[string]store.Restart {
	state, err := w.Store.Load(w.t.Context())
	require.NoError(w.t, err)
	return state.Restarts
}

func (s *server) submit(user, words string, more ...string) *fakeJob {
	id, _ := s.qsub(user, append(more, strings.Fields(words)...))
	return s.find(id)
}

const idleJob = "-l select=1:ncpus=8:mem=4gb work.sh"

func TestAnIdleJobRestartsInPlace(t *testing.T) {
	for request, want := range map[string]string{
		"-l select=1:ncpus=8:mem=4gb":                "1:ncpus=2:mem=4gb",
		"-l ncpus=8,mem=4gb":                         "1:mem=4gb:ncpus=2",
		"-l nodes=1:ppn=8,mem=4gb":                   "1:ncpus=2:mem=4194304KB:mpiprocs=1",
		"-l select=1:ncpus=8:ompthreads=8:arch=x":    "1:ncpus=2:ompthreads=2:arch=x",
		"-l select=2:ncpus=4:mem=2gb":                "1:ncpus=2:mem=4194304kb",
		"-q limited -l select=1:ncpus=8:mem=4gb":     "1:ncpus=4:mem=4gb",
		"-q limited -l select=4:ncpus=4:arch=x86_64": "1:ncpus=4:arch=x86_64:mem=4194304kb",
	} {
		t.Run(request, func(t *testing.T) {
			w := watch(t)
			j := w.submit("alice", request+" work.sh")
			after := w.submit("alice", "-W depend=afterok:1 next.sh")
			memory := size(j.mem)
			j.load = 2
			w.passes(5)

			assert.Equal(t, want, j.asked)
			assert.Equal(t, memory, size(j.mem))
			assert.Equal(t, "R", j.state+j.holds)
			assert.Len(t, j.starts, 2)
			assert.Len(t, w.stops, 1)
			assert.Empty(t, w.problems)
			assert.Empty(t, w.journal())
			assert.Equal(t, "H", after.state)
			w.finish(j, "0")
			assert.Equal(t, "0", after.exit)
		})
	}
}

func TestJobsThatAreLeftRunning(t *testing.T) {
	for reason, prepare := range map[string]func(*watched){
		"it is marked as not rerunnable":         func(w *watched) { w.submit("alice", "-r n "+idleJob) },
		"one task of an array cannot be resized": func(w *watched) { w.submit("alice", "-J 1-2 "+idleJob) },
		"someone has put a hold on it":           func(w *watched) { w.submit("alice", idleJob).setHolds("u") },
		"its nodes are not all asked for alike":  func(w *watched) { w.submit("alice", idleJob).asked = "1:ncpus=6+1:ncpus=2" },
		"its queue takes no job of under 4 cores": func(w *watched) {
			w.submit("alice", "-q limited -l select=1:ncpus=4 work.sh")
		},
	} {
		t.Run(reason, func(t *testing.T) {
			w := watch(t)
			prepare(w)
			w.passes(4)
			assert.Equal(t, []string{reason}, w.reasons)
			assert.Len(t, w.jobs[len(w.jobs)-1].starts, 1)
		})
	}
}

// atEveryCall does something before, and then after, each command in turn of
// the pass that restarts a job.
func atEveryCall(t *testing.T, happen func(*watched, *fakeJob) error, check func(t *testing.T, w *watched, j, after *fakeJob)) {
	reached := map[string]bool{}
	for point, happened := 0, true; happened; point++ {
		happened = false
		t.Run(fmt.Sprint(point), func(t *testing.T) {
			w := watch(t)
			j, after := w.submit("alice", idleJob), w.submit("alice", "-W depend=afterok:1 next.sh")
			w.passes(1)
			calls := 0
			w.fault = func(name string, _ bool) error {
				calls++
				if calls != point+1 {
					return nil
				}
				happened, reached[name] = true, true
				return happen(w, j)
			}
			w.passes(1)
			w.fault = nil
			w.passes(5)
			if happened {
				check(t, w, j, after)
			}
			assert.Empty(t, w.journal())
		})
	}
	assert.Subset(t, reached, map[string]bool{"qstat": true, "qselect": true, "qrerun": true, "qalter": true, "qrls": true})
}

func TestNoFailedCommandLosesOrStrandsAJob(t *testing.T) {
	atEveryCall(t, func(*watched, *fakeJob) error { return errors.New("no answer") }, func(t *testing.T, w *watched, j, after *fakeJob) {
		assert.Equal(t, "R", j.state+j.holds)
		assert.Equal(t, "Hs", after.state+after.holds)
		require.Len(t, w.stops, len(j.starts)-1, "the owner hears of each stop")
		require.LessOrEqual(t, len(w.stops), 1)
		if len(w.stops) == 1 && w.stops[0].Reason == "" {
			assert.Equal(t, "(n1:ncpus=1:mem=4194304kb)", j.vnodes)
		} else {
			assert.Equal(t, "(n1:ncpus=8:mem=4194304kb)", j.vnodes)
			assert.True(t, len(w.problems) > 0 || strings.Contains(fmt.Sprint(w.reasons), "could not be read"), "someone hears why")
		}
	})
}

func TestAJobThatEndsInMidRestartStaysEnded(t *testing.T) {
	var startsAtEnd int
	atEveryCall(t, func(w *watched, j *fakeJob) error {
		startsAtEnd = len(j.starts)
		w.finish(j, map[string]string{"R": "0"}[j.state]) // a held job can only be deleted
		return nil
	}, func(t *testing.T, w *watched, j, after *fakeJob) {
		assert.Equal(t, "F", j.state)
		assert.Len(t, j.starts, startsAtEnd)
		assert.Equal(t, j.exit == "0", after.exit == "0")
		assert.Len(t, w.stops, startsAtEnd-1)
	})
}

func TestAHeldJobOutlastsAServerThatIsDown(t *testing.T) {
	w := watch(t)
	j := w.submit("alice", idleJob)
	w.fault = func(name string, done bool) error {
		w.down = w.down || name == "qrerun" && done
		return nil
	}
	w.passes(12)
	require.Equal(t, "Ho", j.state+j.holds)
	w.down, w.fault = false, nil
	w.passes(2)
	assert.Equal(t, "(n1:ncpus=1:mem=4194304kb)", j.vnodes)
	assert.Empty(t, w.journal())
}

func TestRestartsNeedNoHistory(t *testing.T) {
	w := watch(t)
	w.noHistory = true
	j := w.submit("alice", idleJob)
	w.passes(3)
	assert.Len(t, j.starts, 2)
	assert.Empty(t, w.problems)
}
