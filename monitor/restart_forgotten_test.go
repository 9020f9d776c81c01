package monitor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

// crashAfter takes the scheduler down for the rest of the pass in which the call is done.
func (s *site) crashAfter(call string) {
	down := false
	s.fault = func(now string, done bool) error {
		down = down || now == call && done
		if down {
			return errInjected
		}
		return nil
	}
	s.crashingPass()
	s.fault = nil
}

func TestWhatACrashedSchedulerForgotIsDoneAgain(t *testing.T) {
	for _, call := range []string{"stop", "reshape", "release", "the whole pass"} {
		for remembered, state := range map[string]func(j *fakeJob){
			"running, with no processes": func(j *fakeJob) { j.unmeasured = true },
			"failed of the signal":       func(j *fakeJob) { j.State, j.Terminated = job.Failed, true },
			"held, at the old size":      func(j *fakeJob) { j.State, j.Held, j.HeldByStop, j.Restarts = job.Pending, true, true, 1 },
		} {
			if call == "stop" && strings.HasPrefix(remembered, "running") {
				continue // see TestAStopThatWasNeverAnsweredDoesNotRepeatAFinishedRun
			}
			t.Run(call+", "+remembered, func(t *testing.T) {
				s := newSite(t, strictEnforce)
				j := s.start("1", 16, 2)
				s.runFor(20)
				saved := j.Status
				s.crashAfter(call)
				assert.Equal(t, 1, j.stops)
				j.Status = saved
				state(j)
				s.runFor(20)

				assert.Equal(t, "running, 1 restart, 2 cores", fmt.Sprintf("%s, %d restart, %d cores", j.State, j.Restarts, j.Cores))
				assert.Len(t, s.alerts, 1)
				assert.Len(t, s.mails, 1)
				assert.Empty(t, s.journal())
			})
		}
	}
}

func TestOnlyAJobThatDiedOfOurStopIsRevived(t *testing.T) {
	for name, c := range map[string]struct {
		after      string
		terminated bool
	}{"killed before any stop": {"save", true}, "failed by itself": {"stop", false}} {
		s := newSite(t, strictEnforce)
		j := s.start("1", 16, 2)
		s.runFor(20)
		saved := j.Status
		s.crashAfter(c.after)
		j.Status = saved
		j.State, j.Terminated = job.Failed, c.terminated
		s.runFor(20)
		assert.Equal(t, job.Failed, j.State, name)
		assert.Empty(t, s.journal(), name)
		assert.Equal(t, c.after == "stop", slices.Contains(s.mailedKinds(), job.RestartProblem), name)
	}
}

func TestAResizeThatMissedTheSchedulerIsTriedAgain(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 2)
	s.fault = func(call string, _ bool) error {
		if call != "reshape" {
			return nil
		}
		s.fault = nil
		return errInjected
	}
	s.runFor(35)
	assert.Equal(t, 2, j.Cores)
}

func TestAStopThatWasNeverAnsweredDoesNotRepeatAFinishedRun(t *testing.T) {
	for learnt, want := range map[job.State]job.State{job.Completed: job.Completed, job.Failed: job.Running} {
		s := newSite(t, strictEnforce)
		j := s.start("1", 16, 2)
		s.runFor(20)
		saved := j.Status
		s.crashAfter("stop")
		j.Status, j.unmeasured = saved, true
		require.NoError(t, s.Pass(t.Context(), s.now))
		assert.Equal(t, 1, j.stops, "nothing says yet how the run ended")

		j.State, j.Terminated, j.unmeasured = learnt, learnt == job.Failed, false
		s.runFor(20)
		assert.Equal(t, want, j.State)
		assert.Empty(t, s.journal())
	}
}

func TestAJobThatMayHaveRunStaysHeldAndEveryoneIsTold(t *testing.T) {
	for name, hold := range map[string]func(j *fakeJob){
		"its node refused a second launch": func(j *fakeJob) { j.LaunchFailed = true },
		"someone else stopped it":          func(j *fakeJob) { j.HeldByStop = true },
	} {
		for _, lastCall := range []string{"release", "the whole pass"} {
			s := newSite(t, strictEnforce)
			s.HasAdmins = true
			j := s.start("1", 16, 2)
			s.runFor(20)
			s.crashAfter(lastCall)
			j.State, j.Held, j.Restarts = job.Pending, true, 2
			hold(j)
			s.runFor(30)

			assert.True(t, j.Held, name)
			assert.Equal(t, []job.Kind{job.CPUStop, job.RestartHeld}, s.mailedKinds(), name)
			assert.Contains(t, fmt.Sprint(s.mails), "scontrol release 1", name)
			assert.Empty(t, s.journal(), name)
		}
	}
}

func TestARunThatEndsAtOnceIsFollowedUntilItsStartIsSaved(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 2)
	s.runFor(25)
	s.tick()
	j.State = job.Completed
	require.NoError(t, s.Pass(t.Context(), s.now))
	j.State, j.Held, j.LaunchFailed, j.Restarts = job.Pending, true, true, 2
	s.runFor(5)
	assert.Contains(t, s.mailedKinds(), job.RestartHeld)
}
