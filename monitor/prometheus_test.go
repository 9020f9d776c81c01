package monitor

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

// exporting stands for a Prometheus that changes each job.
func exporting(change func(*job.Job), err error) func(context.Context, []job.Job, time.Time) error {
	return func(_ context.Context, jobs []job.Job, _ time.Time) error {
		for i := range jobs {
			change(&jobs[i])
		}
		return err
	}
}

func TestWorkThatOnlyPrometheusSeesSavesAJob(t *testing.T) {
	s := newSite(t, strictEnforce)
	j := s.start("1", 16, 0.01)
	s.Prometheus = exporting(func(j *job.Job) { j.Profile = &job.Profile{Used: 16, Peak: 16, Recent: 16} }, nil)
	s.runFor(60)
	assert.Empty(t, s.story())
	s.Prometheus = exporting(func(*job.Job) {}, errInjected)
	s.runFor(30)
	assert.Equal(t, 1, j.stops, "the passes go on, with the scheduler's figures")
}

func TestIdleGPUsInPrometheusCountUnlessAnAgentSeesWork(t *testing.T) {
	for agentSees, want := range map[job.Maybe[float64]]job.State{{}: job.Cancelled, job.Some(0.5): job.Running} {
		s := newSite(t, standardEnforce+"gpu_cancel: true")
		j := s.start("1", 4, 4)
		j.GPUs = 1
		s.Prometheus = exporting(func(j *job.Job) { j.GPUActivity.Idle = j.Elapsed.Value }, nil)
		s.runWatched(130, job.Point{Used: 4, Wanted: 4, GPUs: agentSees})
		assert.Equal(t, want, j.State)
	}
}

func TestHistoryKeepsPrometheusFiguresAndTheGPUsOfTheRequest(t *testing.T) {
	s := newSite(t, "mode: notify")
	j := s.start("1", 4, 4)
	j.GPUs, j.SharesGPUs = 1, true
	s.runFor(10)
	j.State, j.End = job.Completed, s.now
	j.GPUs, j.SharesGPUs = 0, false
	j.MemPeak, j.MemHasCache = 60*job.GiB, true
	s.Prometheus = exporting(func(j *job.Job) { *j = j.WithNodePeaks([]job.Bytes{job.GiB}, job.FromPrometheus) }, nil)
	s.runFor(10)
	stored, err := s.Store.Attempts(t.Context(), "1")
	require.NoError(t, err)
	require.Len(t, stored, 1)
	assert.Equal(t, []any{1, true, job.GiB, job.FromPrometheus}, []any{stored[0].GPUs, stored[0].SharesGPUs, stored[0].MemPeak, stored[0].MemSource})
}
