package monitor

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

// failed adds a job named crash, which held 32 cores for so many seconds.
func (s *site) failed(id string, seconds float64) *fakeJob {
	j := s.finished(id, 32, 0.5, seconds/3600)
	j.Name, j.State, j.ExitCode = "crash", job.Failed, 1
	j.End = j.Start.Add(j.Elapsed.Value.Duration())
	return j
}

// logsShow returns how many logs were read.
func (s *site) logsShow(cause func(*job.Job) job.Cause) (read *int) {
	read = new(0)
	s.ReadLogs = func(_ context.Context, jobs []*job.Job) {
		for _, j := range jobs {
			*read++
			j.Failure = &job.Failure{Cause: cause(j), Log: j.ID + ".out", Evidence: []string{"a line"}}
		}
	}
	return read
}

func always(cause job.Cause) func(*job.Job) job.Cause {
	return func(*job.Job) job.Cause { return cause }
}

func TestAStormIsMailedAtItsTenthFailureAndNeverAgain(t *testing.T) {
	for _, seconds := range []float64{0, 80} {
		s := newSite(t, "mode: notify")
		for i := 1; i <= 40; i++ {
			s.failed(fmt.Sprint(i), seconds)
			s.runFor(5)
			require.Len(t, s.mails, min(i/10, 1), "after %d failures", i)
		}
		assert.Equal(t, []job.Kind{job.FailureStorm}, s.kinds())
		assert.Equal(t, 10, s.alerts[0].Storm.Jobs)
		assert.False(t, s.alerts[0].Recommended.HasChange())
	}
}

func TestAnArraysStormCostsFewLogs(t *testing.T) {
	s := newSite(t, "mode: notify")
	read := s.logsShow(always(job.CauseMissingModule))
	for i := range 500 {
		s.failed(fmt.Sprint("7_", i), 2)
	}
	s.runFor(10)
	require.Equal(t, []job.Kind{job.FailureStorm}, s.kinds())
	a := s.alerts[0]
	assert.Equal(t, []any{500, job.CauseMissingModule, job.CauseMissingModule, 20}, []any{a.Storm.Jobs, a.Storm.Cause, a.Job.Cause(), *read})
	assert.Contains(t, a.Instead, "module spider")
}

func TestFailuresThatAreNoStorm(t *testing.T) {
	for name, change := range map[string]func(s *site, i int, j *fakeJob){
		"some complete": func(_ *site, i int, j *fakeJob) {
			if i%6 == 0 {
				j.State, j.ExitCode = job.Completed, 0
			}
		},
		"other exit codes": func(_ *site, i int, j *fakeJob) { j.ExitCode = 1 + i%2 },
		"other causes": func(s *site, i int, _ *fakeJob) {
			s.logsShow(always(job.Causes[4+i%2]))
		},
		"cancelled": func(_ *site, _ int, j *fakeJob) { j.State = job.Cancelled },
		"exempt":    func(_ *site, _ int, j *fakeJob) { j.User = "bob" },
		"more that run on": func(s *site, i int, _ *fakeJob) {
			for _, id := range []string{"a", "b"} {
				s.start(fmt.Sprint(i, id), 1, 1).Name = "crash"
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "mode: notify\nexempt: {users: [bob]}")
			for i := 1; i <= 14; i++ {
				change(s, i, s.failed(fmt.Sprint(i), 20))
				s.runFor(5)
			}
			assert.Empty(t, s.kinds())
		})
	}
}

func TestOneFailureIsMailedOnlyIfItWasCostlyAndThenInTheDigest(t *testing.T) {
	s := newSite(t, "mode: notify")
	s.logsShow(always(job.CauseDiskFull))
	s.failed("1", 600)
	s.runFor(5)
	assert.Empty(t, s.kinds())

	j := s.failed("2", 7200)
	j.Name, j.CPU.Value = "long", 32*7200
	s.runFor(5)
	assert.Equal(t, []job.Kind{job.CostlyFailure}, s.kinds())
	assert.Empty(t, s.mails)
	s.runFor(24 * 60)
	require.Len(t, s.mails, 1)
	assert.Equal(t, job.CauseDiskFull, s.mails[0].Alerts[0].Job.Cause())
}
