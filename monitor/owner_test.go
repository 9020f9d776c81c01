package monitor

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/script/rerun"
	"jobcoach/store"
)

// reasons lists the logged decisions not to act on a job.
func (s *site) reasons(id string) (reasons []string) {
	log, err := s.Store.Log(s.t.Context(), store.LogQuery{JobID: id})
	require.NoError(s.t, err)
	for _, a := range log {
		if a.Kind == "" {
			reasons = append(reasons, a.Reason)
		}
	}
	return reasons
}

func TestAKeptJobIsNotStoppedAndTheLogSaysWhy(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 16, 2)
	s.runFor(40)
	j.Answer = job.Keep
	s.runFor(80)
	assert.Zero(t, j.stops)
	assert.Equal(t, []string{
		"it is too young to be judged", "it has until the deadline in its warning", "its owner chose to keep it",
	}, s.reasons("1"))
}

func TestConsentRestartsAtOnceWhateverTheAge(t *testing.T) {
	s := newSite(t, standardEnforce+"restart_until: 10m")
	j := s.start("1", 16, 2)
	s.runFor(60)
	j.Answer = job.Consent
	s.runFor(5)
	assert.Equal(t, []string{"09:30 1 cpu_under mail 2", "10:05 1 cpu_stop resize 2"}, s.story())
}

func TestConsentDoesNotSizeAJobByItsFirstSeconds(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 16, 4)
	j.Answer, j.Elapsed.Value = job.Consent, 10
	require.NoError(t, s.Pass(t.Context(), s.now))
	assert.Zero(t, j.stops)
	s.runFor(30)
	assert.Equal(t, []int{1, 4}, []int{j.stops, j.Cores})
}

func TestWhereConsentIsRequiredSilenceStopsNothing(t *testing.T) {
	s := newSite(t, strictEnforce+"require_consent: true")
	silent, agreeing := s.start("1", 16, 2), s.start("2", 16, 2)
	s.runFor(100)
	assert.Len(t, s.mails, 2)
	assert.True(t, s.mails[0].Alerts[0].AskConsent)
	agreeing.Answer = job.Consent
	s.runFor(60)
	assert.Equal(t, []int{0, 1}, []int{silent.stops, agreeing.stops})
}

func TestAJobThatWouldBreakIsMailedTheReason(t *testing.T) {
	s := newSite(t, standardEnforce)
	j, gone := s.start("1", 16, 2), ""
	s.Inspect = func(context.Context, job.Job, job.Detail, job.Shape) (rerun.Verdict, error) {
		return rerun.Verdict{Obstacle: gone}, nil
	}
	s.runFor(40)
	gone = "run.py is gone"
	s.runFor(60)
	assert.Zero(t, j.stops)
	require.Len(t, s.mails, 2)
	assert.Equal(t, gone, s.mails[1].Alerts[0].Reason)
}

func TestAnAdminCommandsOnlyFlaggedJobs(t *testing.T) {
	s := newSite(t, "mode: notify\nadmin_commands: true")
	stopped, cancelled, busy := s.start("1", 16, 2), s.start("2", 16, 2), s.start("3", 16, 16)
	s.runFor(40)
	require.NoError(t, s.Command(t.Context(), s.now, "1", job.Resize, ""))
	require.NoError(t, s.Command(t.Context(), s.now, "2", job.Cancel, ""))
	require.ErrorContains(t, s.Command(t.Context(), s.now, "3", job.Cancel, ""), "has not flagged job 3")
	assert.Equal(t, []any{2, job.Cancelled, job.Running}, []any{stopped.Cores, cancelled.State, busy.State})
	assert.Len(t, s.mails, 2)

	s.Config.AdminCommands = false
	require.ErrorContains(t, s.Command(t.Context(), s.now, "1", job.Cancel, ""), "monitor.admin_commands")
}

func TestAUserChoosesHowOftenAdviceComes(t *testing.T) {
	// The job ends on a Wednesday at nine.
	for frequency, want := range map[string]string{"immediately": "Wed 09:05", "daily": "Thu 08:00", "": "Thu 08:00", "weekly": "Mon 08:00", "never": ""} {
		s := newSite(t, "mode: notify")
		s.Frequency = func(context.Context, string) string { return frequency }
		s.finished("1", 16, 2, 10)
		s.runFor(5)
		s.jobs = nil
		for range 6 * 24 {
			s.now = s.now.Truncate(12 * interval).Add(12 * interval)
			require.NoError(t, s.Pass(t.Context(), s.now))
		}
		var sent string
		for _, m := range s.mails {
			sent += m.Queued.Format("Mon 15:04")
		}
		assert.Equal(t, want, sent, frequency)
	}
}
