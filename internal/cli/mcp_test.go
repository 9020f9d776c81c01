package cli

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/app"
	"jobcoach/internal/assistant"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/server"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// The secret is on a line that advice and findings quote.
const mcpScript = "#!/bin/bash\n#SBATCH --cpus-per-task=16 --comment=marker --export=ALL,API_TOKEN=hunter2hunter2\n#SBATCH --mem=32G\nbwa mem ref.fa reads.fq\n"

// mcpStore holds job 101 of the Unix user, and job 202 of another.
func mcpStore(t *testing.T) (store.Store, string) {
	path := filepath.Join(t.TempDir(), "jobs.db")
	db, err := backend.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	end := time.Now().Add(-time.Hour)
	own := job.Job{
		ID: "101", User: app.UserName(), Name: "align", State: job.Completed, Start: end.Add(-5 * time.Hour), End: end, Script: store.ScriptID(mcpScript),
		Cores: 16, Mem: 32 * job.GiB, TimeLimit: 86400, MemPeak: 6 * job.GiB, Elapsed: job.Some[job.Seconds](18000), CPU: job.Some[job.Seconds](18000),
	}
	other := own
	other.ID, other.User, other.Name = "202", "bob-of-the-test", "private"
	_, err = db.AddJobs(t.Context(), []job.Job{own, other}, map[string]string{own.Script: mcpScript})
	require.NoError(t, err)
	return db, path
}

type mcpClient struct {
	*mcp.ClientSession
	t *testing.T
}

// connectMCP runs the command as a process, with no scheduler in reach. The SDK's client
// fails at any output that is not the protocol's, and Close at a bad exit status.
func connectMCP(t *testing.T, settings string, env ...string) mcpClient {
	folder := t.TempDir()
	file := filepath.Join(folder, "settings.yaml")
	require.NoError(t, os.WriteFile(file, []byte(settings), 0o600))
	command := exec.Command("jobcoach", "mcp", "--config", file)
	command.Env = append([]string{"PATH=" + folder, "HOME=" + folder, "USER=" + app.UserName()}, env...)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close()) })
	return mcpClient{session, t}
}

// call returns the whole result as JSON, so that no part of it can hide a leak.
func (c mcpClient) call(tool string, arguments map[string]any) string {
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	assert.NoError(c.t, err)
	written, err := json.Marshal(result)
	assert.NoError(c.t, err)
	return string(written)
}

func TestMCPOffersEveryToolAsReadOnly(t *testing.T) {
	_, path := mcpStore(t)
	// The missing folder makes a warning, which must stay off stdout.
	c := connectMCP(t, "store: "+path+"\nllm:\n  docs: none\n")
	listed, err := c.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, listed.Tools, len(assistant.Tools()))
	arguments := map[string]map[string]any{"draft_script": {"program": "gromacs"}, "search_docs": {"query": "backfill"}}
	var calls sync.WaitGroup
	for _, tool := range listed.Tools {
		assert.True(t, tool.Annotations.ReadOnlyHint, tool.Name)
		assert.NotContains(t, tool.InputSchema.(map[string]any)["properties"], "user")
		calls.Go(func() {
			result := c.call(tool.Name, arguments[tool.Name])
			assert.Contains(t, result, `"structuredContent"`, tool.Name)
			assert.NotContains(t, result, "private", tool.Name)
			assert.NotContains(t, result, "hunter2", tool.Name)
			assert.Contains(t, c.call(tool.Name, map[string]any{"user": "bob-of-the-test"}), `"isError":true`, tool.Name)
		})
	}
	calls.Wait()
	_, err = c.CallTool(t.Context(), &mcp.CallToolParams{Name: "cancel_job"})
	assert.ErrorContains(t, err, "cancel_job")
}

func TestMCPAnswersForOneUser(t *testing.T) {
	db, path := mcpStore(t)
	helper, err := assistant.New(config.LLM{}, nil, func(err error) { t.Error(err) })
	require.NoError(t, err)
	web := httptest.NewServer((&server.Server{
		Service:   &service.Service{Store: db, Scheduler: "slurm", Site: func() *site.Site { return &site.Site{} }},
		Assistant: helper, Logger: logging.Plain(func(err error) { t.Error(err) }),
	}).Handler())
	defer web.Close()
	token, err := auth.Issue(t.Context(), db, auth.Bearer, auth.Caller{User: "bob-of-the-test", Admin: true}, time.Hour)
	require.NoError(t, err)
	remote := "store: " + path + "\nserver:\n  url: " + web.URL + "\n"

	for _, who := range []struct {
		mcpClient
		own, foreign string
	}{{connectMCP(t, "store: "+path), "101", "202"}, {connectMCP(t, remote, "JOBCOACH_TOKEN="+token), "202", "101"}} {
		assert.Contains(t, who.call("job_efficiency", map[string]any{"job": who.own}), "6%")
		for _, tool := range []string{"job_efficiency", "why_job", "predict_request", "check_script"} {
			assert.Contains(t, who.call(tool, map[string]any{"job": who.foreign}), `"isError":true`, tool)
		}
		assert.NotContains(t, who.call("list_jobs", nil), "Job "+who.foreign)
	}
	refused := connectMCP(t, remote, "JOBCOACH_TOKEN=not-a-token-of-this-server")
	assert.Contains(t, refused.call("job_efficiency", map[string]any{"job": "101"}), `"isError":true`)
}

func TestMCPKeepsScriptsAndSecretsBack(t *testing.T) {
	_, path := mcpStore(t)
	shown := connectMCP(t, "store: "+path).call("job_efficiency", map[string]any{"job": "101"})
	assert.Contains(t, shown, "marker")
	assert.NotContains(t, shown, "hunter2")

	c := connectMCP(t, "store: "+path+"\nllm:\n  withhold_scripts: true\n")
	for _, tool := range []string{"job_efficiency", "why_job", "predict_request", "check_script"} {
		result := c.call(tool, map[string]any{"job": "101"})
		assert.NotContains(t, result, `"isError":true`, tool)
		assert.NotRegexp(t, "marker|hunter2|ref.fa", result, tool)
	}
}

func TestMCPRefusesWhatIsNotTheProtocol(t *testing.T) {
	for input, want := range map[string]string{"hello\n": "invalid character", `"` + strings.Repeat("a", 2<<20+1): "exceed"} {
		var stdout, stderr strings.Builder
		assert.Equal(t, couldNotWork, Main([]string{"jobcoach", "mcp", "--config", os.DevNull}, strings.NewReader(input), &stdout, &stderr))
		assert.Regexp(t, "the MCP client on stdin: .*"+want, stderr.String())
		assert.Empty(t, stdout.String())
	}
}
