package monitor

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/store"
)

func (s *site) journal() map[string]store.Restart {
	state, err := s.Store.Load(s.t.Context())
	require.NoError(s.t, err)
	return state.Restarts
}

// crashingPass ends a pass at a panic, as kill -9 would.
func (s *site) crashingPass() {
	defer func() {
		if cause := recover(); cause != nil && cause != any(errInjected) {
			panic(cause)
		}
	}()
	s.tick()
	_ = s.Pass(s.t.Context(), s.now)
}

func TestRestartSurvivesACrashAtEveryPoint(t *testing.T) {
	for point, crashed := 0, true; crashed; point++ {
		t.Run(fmt.Sprint(point), func(t *testing.T) {
			s := newSite(t, strictEnforce)
			j := s.start("1", 16, 2)
			s.runFor(20)
			calls := 0
			crashed, s.fault = false, func(string, bool) error {
				calls++
				if calls > point {
					crashed = true
					panic(errInjected)
				}
				return nil
			}
			s.crashingPass()
			s.fault = nil
			s.runFor(20)

			assert.Equal(t, job.Running, j.State)
			assert.Equal(t, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * job.GiB}, j.Shape)
			assert.Equal(t, 1, j.stops)
			assert.Len(t, s.mails, 1)
			assert.Empty(t, s.journal())
		})
	}
}

func TestAHeldJobIsReleasedInAnyMode(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 2)
	s.fault = func(call string, _ bool) error { return map[string]error{"release": errInjected}[call] }
	s.runFor(30)
	require.True(t, j.Held)
	s.fault, s.Config.Mode = nil, config.Observe
	s.runFor(10)
	assert.Equal(t, job.Running, j.State)
	assert.Len(t, s.mails, 1)
}

func TestAHalfAppliedSizeIsUndone(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 2)
	before := j.Shape
	s.fault = func(call string, done bool) error {
		if call == "reshape" && done && j.Cores == 2 {
			j.Shape.MemPerNode = job.GiB
		}
		return nil
	}
	s.runFor(35)
	assert.Equal(t, job.Running, j.State)
	assert.Equal(t, before, j.Shape)
	assert.Equal(t, "the scheduler did not accept the smaller size", s.mails[0].Alerts[0].Reason)
}

func TestAnImpossibleSizeIsTakenBack(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 2)
	s.runFor(25)
	j.Impossible = true
	s.runFor(10)
	assert.Equal(t, job.Running, j.State)
	assert.Equal(t, 16, j.Cores)
	require.Equal(t, []job.Kind{job.CPUStop, job.RestartProblem}, s.mailedKinds())
	assert.Contains(t, s.mails[1].Alerts[0].Reason, "It has its 16 cores back")
}

func TestABrokenPromiseIsToldOnce(t *testing.T) {
	for reason, change := range map[string]func(*fakeJob){
		"the scheduler gave it 16 cores": func(j *fakeJob) { j.Cores = 16 },
		"reason is Maintenance":          func(j *fakeJob) { j.Held, j.Delayed, j.Waiting = true, true, "Maintenance" },
		"ended it as deadline":           func(j *fakeJob) { j.State = "deadline" },
	} {
		s := newSite(t, strictEnforce)
		j := s.start("1", 16, 2)
		s.runFor(25)
		change(j)
		s.runFor(15)
		require.Equal(t, []job.Kind{job.CPUStop, job.RestartProblem}, s.mailedKinds(), reason)
		assert.Contains(t, s.mails[1].Alerts[0].Reason, reason)
	}
}

func TestAJobThatEndsInMidRestartStaysEnded(t *testing.T) {
	for _, call := range []string{"detail", "save", "stop", "reshape"} {
		t.Run(call, func(t *testing.T) {
			s := newSite(t, strictEnforce)
			j := s.start("1", 16, 2)
			s.fault = func(now string, _ bool) error {
				if now == call {
					j.State = job.Cancelled
				}
				return nil
			}
			s.runFor(40)
			assert.Equal(t, job.Cancelled, j.State)
			assert.Empty(t, s.journal())
			assert.NotContains(t, fmt.Sprint(s.story()), "cpu_stop")
		})
	}
}

func TestAStopThatIsAlwaysRefusedEndsInAMail(t *testing.T) {
	s := newSite(t, strictEnforce)
	s.start("1", 16, 2)
	s.fault = func(call string, _ bool) error { return map[string]error{"stop": errInjected}[call] }
	s.runFor(90)
	assert.Equal(t, []string{"09:25 1 cpu_under mail 2"}, s.story())
	assert.Len(t, s.problems, 2)
}

type fullDisk struct{ store.Store }

func (fullDisk) Apply(context.Context, store.Batch) error { return errInjected }

func TestNothingIsStoppedWithoutAJournal(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 2)
	s.runFor(20)
	s.Store = fullDisk{s.Store}
	s.tick()
	require.ErrorIs(t, s.Pass(t.Context(), s.now), errInjected)
	assert.Zero(t, j.stops)
}

func TestAStoppedJobIsReleasedEvenIfTheDiskThenFills(t *testing.T) {
	s := newSite(t, strictEnforce)
	j, working := s.start("1", 16, 2), s.Store
	s.runFor(20)
	s.fault = func(call string, _ bool) error {
		if call == "stop" {
			s.Store = fullDisk{working}
		}
		return nil
	}
	s.tick()
	require.ErrorIs(t, s.Pass(t.Context(), s.now), errInjected)
	assert.False(t, j.Held)
	s.Store = working
	s.runFor(10)
	assert.Equal(t, []string{"09:30 1 cpu_stop resize 2"}, s.story())
}

func (s *site) mailedKinds() (kinds []job.Kind) {
	for _, m := range s.mails {
		for _, a := range m.Alerts {
			kinds = append(kinds, a.Kind)
		}
	}
	return kinds
}

func TestARestartedRunThatFailsOrEndsEarlyIsToldAtOnce(t *testing.T) {
	// The stopped run lasted 1,500 s.
	for _, c := range []struct {
		state   job.State
		elapsed job.Seconds
		want    []job.Kind
	}{
		{job.Failed, 1, []job.Kind{job.RestartFailed}},
		{job.Timeout, 600, []job.Kind{job.RestartFailed}},
		{job.Completed, 740, []job.Kind{job.RestartShort}},
		{job.Completed, 760, []job.Kind{}},
		{job.Cancelled, 1, []job.Kind{}},
	} {
		s := newSite(t, strictEnforce)
		j := s.start("1", 16, 2)
		s.runFor(40)
		require.Equal(t, []any{job.Running, 2}, []any{j.State, j.Cores})
		j.State, j.Elapsed.Value = c.state, c.elapsed
		s.runFor(20)
		assert.Equal(t, c.want, s.mailedKinds()[1:], c)
	}
}
