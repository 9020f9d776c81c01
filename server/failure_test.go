package server

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

func TestAJobsPageShowsItsLogAsText(t *testing.T) {
	const hostile = `<img src=x onerror=alert(1)>`
	s := emptySite(t)
	j := jobtest.Run(1, time.Now().Add(-3*time.Hour).Truncate(time.Second))
	j.State, j.ExitCode = job.Failed, 127
	j.Failure = &job.Failure{Cause: job.CauseCommandNotFound, Subject: hostile, Log: "/" + hostile, Evidence: []string{hostile + ": command not found"}}
	_, err := s.Store.AddJobs(t.Context(), []job.Job{j}, nil)
	require.NoError(t, err)

	page := s.ask("GET /jobs/1", "", s.bearer(chief)).Body.String()
	for _, want := range []string{"Why it failed", "exit code 127", "alert(1)&gt;: command not found"} {
		assert.Contains(t, page, want)
	}
	assert.NotContains(t, page, "<img")
	assert.Contains(t, s.ask("GET /api/v1/jobs/1/why", "", s.bearer(chief)).Body.String(), `"cause":"command_not_found"`)
}
