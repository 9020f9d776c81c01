package assistant

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/llmtest"
)

func TestALogReachesItsOwnerButNoModelThatScriptsAreWithheldFrom(t *testing.T) {
	s := newService(t)
	j := jobtest.Run(300, time.Now().Add(-3*time.Hour))
	j.State, j.ExitCode = job.Failed, 1
	j.Failure = &job.Failure{Cause: job.CauseFileNotFound, Subject: "patient7.csv", Log: "/trial/300.out", Evidence: []string{"cat: patient7.csv: No such file or directory"}}
	_, err := s.Store.AddJobs(t.Context(), []job.Job{j}, nil)
	require.NoError(t, err)
	const question = "why did job 300 fail?"
	assert.Contains(t, ask(t, newAssistant(t, config.LLM{}), s.For(alice), question).Text, "cat: patient7.csv: No such file or directory")

	server := llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply { return says("A file was missing.") })
	ask(t, newAssistant(t, config.LLM{BaseURL: server.URL, WithholdScripts: true}), s.For(alice), question)
	sent := strings.Join(server.Bodies(), "")
	assert.Contains(t, sent, "a missing file")
	assert.NotRegexp(t, "patient7|/trial", sent)
}
