package monitor

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/testutil/jobtest"
)

func (s *site) metrics() []string {
	var out strings.Builder
	require.NoError(s.t, metrics.Write(s.t.Context(), &out, s.Store, s.now))
	return strings.Split(strings.ReplaceAll(out.String(), "jobcoach_", ""), "\n")
}

func TestMetricsCountEachEventOnce(t *testing.T) {
	s := newSite(t, strictEnforce)
	s.start("1", 16, 2)
	s.finished("2", 8, 2, 1)
	s.runFor(60)
	assert.Subset(t, s.metrics(), []string{
		`finished_jobs_total{state="completed"} 1`, `finished_wasted_core_seconds_total{queue="short"} 21600`,
		`alerts_total{kind="cpu_stop",action="resize"} 1`, `restarts_total{outcome="resized"} 1`, "restarts_underway 0",
		`running_requested_cores{queue="short",measured="true"} 2`, "last_pass_age_seconds 0",
	})
}

func TestMetricsShowAJobThatIsLeftHeld(t *testing.T) {
	s := newSite(t, strictEnforce)
	s.start("1", 16, 2)
	s.fault = func(call string, _ bool) error { return map[string]error{"release": errInjected}[call] }
	s.runFor(60)
	assert.Subset(t, s.metrics(), []string{"restarts_underway 1", `restarts_total{outcome="resized"} 0`})
}

func TestHealthFollowsTheScheduler(t *testing.T) {
	for _, failing := range []string{"running", "finished"} {
		s := newSite(t, strictEnforce)
		health := func() metrics.Status {
			status, err := metrics.Health(t.Context(), s.Store)
			require.NoError(t, err)
			return metrics.Status{LastPass: status.LastPass, SchedulerDown: status.SchedulerDown, MailDown: status.MailDown}
		}
		s.runFor(5)
		last := s.now
		s.fault = func(call string, _ bool) error { return map[string]error{failing: errInjected}[call] }
		s.tick()
		require.Error(t, s.Pass(t.Context(), s.now))
		assert.Equal(t, metrics.Status{LastPass: last, SchedulerDown: true}, health())
		s.fault = nil
		s.runFor(5)
		assert.Equal(t, metrics.Status{LastPass: s.now}, health())
	}
}

func TestAJobKeepsItsUseBetweenLooks(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 4, 4)
	j.MemPeak = job.GiB
	s.runFor(30)
	j.unmeasured, j.MemPeak = true, 0
	s.runFor(10)
	assert.Subset(t, s.metrics(), []string{`running_used_cores{queue="short"} 4`, `running_used_memory_bytes{queue="short"} 1073741824`})
}

// requeuing lists the same interrupted attempt at each pass, as overlapping listings do.
type requeuing struct{ *cluster }

func (requeuing) Finished(context.Context, time.Time, time.Time) (scheduler.Listing, error) {
	j := jobtest.Run(1, jobtest.March)
	j.State = "requeued"
	return scheduler.Listing{Jobs: []job.Job{j}}, nil
}

func TestMetricsCountAnInterruptedAttemptOnce(t *testing.T) {
	s := newSite(t, strictEnforce)
	s.Observer = requeuing{&s.cluster}
	s.runFor(15)
	assert.Contains(t, s.metrics(), `finished_jobs_total{state="other"} 1`)
}
