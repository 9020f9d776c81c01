package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/agent"
	"jobcoach/internal/api"
	"jobcoach/internal/config"
	"jobcoach/internal/demo"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/monitor"
	"jobcoach/store"
)

// addOak makes the demo's cluster the server's own, and adds one with the same ids that is out of its reach.
func (s *testSite) addOak() (oak store.Store) {
	ctx := s.t.Context()
	own, err := store.JoinCluster(ctx, s.Store, "demo", "here")
	require.NoError(s.t, err)
	require.True(s.t, own.IsFirst)
	s.Own = func(context.Context) job.Naming { return job.Naming{Cluster: own.Name} }
	other, err := store.JoinCluster(ctx, s.Store, "oak", "there")
	require.NoError(s.t, err)
	oak = store.ForCluster(s.Store, other)
	made := demo.NewCluster(time.Now())
	require.NoError(s.t, made.Simulate(ctx, &monitor.Monitor{
		Config: config.Monitor{Mode: "enforce", RequireConsent: true}, Store: renaming{oak}, Observer: made, Controller: &scheduler.DryRun{},
		OnAlert: func(job.Alert) {}, Logger: s.Logger,
		Identify: func(context.Context) (job.Naming, error) { return job.Naming{Cluster: "oak", IsChosen: true}, nil },
	}))
	return oak
}

// renaming gives oak the demo's past too.
type renaming struct{ store.Store }

func (r renaming) AddJobs(ctx context.Context, jobs []job.Job, scripts map[string]string) (int, error) {
	job.Naming{Cluster: "oak", IsChosen: true}.Apply(jobs)
	return r.Store.AddJobs(ctx, jobs, scripts)
}

func replyTo[T any](s *testSite, line, header string) (reply T) {
	answer := s.ask(line, "", header)
	require.Equal(s.t, http.StatusOK, answer.Code, "%s: %s", line, answer.Body)
	require.NoError(s.t, json.Unmarshal(answer.Body.Bytes(), &reply))
	return reply
}

func TestOneServerForTwoClusters(t *testing.T) {
	s := demoSite(t)
	assert.NotContains(t, s.ask("GET /", "", s.cookie(alice)).Body.String(), "cluster=")
	assert.NotContains(t, s.ask("GET /metrics", "", s.bearer(chief)).Body.String(), "cluster=")
	oak := s.addOak()
	user, admin := s.bearer(alice), s.bearer(chief)
	route := "/api/v1/jobs/" + s.warned

	t.Run("lists have both, or the chosen one", func(t *testing.T) {
		counts := func(query string) map[string]int {
			byCluster := map[string]int{}
			for _, j := range replyTo[api.JobsPage](s, "GET /api/v1/jobs?limit=1000&days=20"+query, user).Jobs {
				byCluster[j.ClusterIfSeveral()]++
			}
			return byCluster
		}
		both := counts("")
		assert.Len(t, both, 2)
		assert.Equal(t, map[string]int{"oak": both["oak"]}, counts("&cluster=oak"))
		assert.Equal(t, both, counts("&cluster=all"))
		assert.Equal(t, http.StatusNotFound, s.ask("GET /api/v1/jobs?cluster=ash", "", user).Code)
		assert.Equal(t, http.StatusBadRequest, s.ask("GET /api/v1/jobs?cluster=--all", "", user).Code)
	})
	t.Run("an id needs its cluster", func(t *testing.T) {
		assert.Contains(t, s.ask("GET "+route, "", user).Body.String(), "is on demo and on oak")
		assert.Equal(t, "oak", replyTo[job.Job](s, "GET "+route+"?default_cluster=oak", user).Cluster)
		assert.Equal(t, "demo", replyTo[job.Job](s, "GET "+route+"?default_cluster=oak&cluster=demo", user).Cluster)
		assert.Equal(t, http.StatusNotFound, s.ask("GET "+route+"?default_cluster=ash", "", user).Code)
	})
	t.Run("an answer goes to its cluster alone", func(t *testing.T) {
		const keep = `{"answer":"keep"}`
		assert.Equal(t, http.StatusBadRequest, s.ask("POST "+route+"/answer", keep, user).Code)
		assert.Equal(t, http.StatusNotFound, s.ask("POST "+route+"/answer?cluster=oak", keep, s.bearer(mallory)).Code)
		assert.Equal(t, http.StatusOK, s.ask("POST "+route+"/answer?cluster=oak", keep, s.bearer(alice)).Code)
		assert.Equal(t, job.Keep, replyTo[job.Job](s, "GET "+route+"?cluster=oak", user).Answer)
		assert.Empty(t, replyTo[job.Job](s, "GET "+route+"?cluster=demo", user).Answer)
	})
	t.Run("so does one for a waiting array", func(t *testing.T) {
		const resize = `{"answer":"resize"}`
		var b store.Batch
		store.WaitingJobs.Put(&b, "alice", []job.Job{{ID: "99_[4-9]", User: "alice", State: job.Pending, Cores: 8}})
		require.NoError(t, oak.Apply(t.Context(), b))
		assert.Equal(t, http.StatusNotFound, s.ask("POST /api/v1/jobs/99/answer?cluster=oak", resize, s.bearer(mallory)).Code)
		assert.Contains(t, s.ask("POST /api/v1/jobs/99/answer?cluster=oak", resize, s.bearer(alice)).Body.String(), `"relayed":true`)
		relayed, err := store.WaitingAnswers.Get(t.Context(), oak, "99")
		require.NoError(t, err)
		assert.Equal(t, []any{job.Consent, "alice"}, []any{relayed.Answer, relayed.By})
	})
	t.Run("an agent reports on its own cluster", func(t *testing.T) {
		report := func(cluster string) int {
			body := fmt.Sprintf(`{"node":"new1","cluster":%q,"at":%q}`, cluster, time.Now().Format(time.RFC3339))
			return s.ask("POST "+agent.ReportPath, body, "Authorization: Bearer "+s.AgentToken).Code
		}
		assert.Equal(t, []int{http.StatusNoContent, http.StatusBadRequest, http.StatusBadRequest}, []int{report("oak"), report(""), report("ash")})
		theirs, err := oak.Nodes(t.Context())
		require.NoError(t, err)
		assert.Contains(t, theirs, "new1")
		ours, err := s.Store.Nodes(t.Context())
		require.NoError(t, err)
		assert.NotContains(t, ours, "new1")
	})
	t.Run("admins see each cluster", func(t *testing.T) {
		metrics := s.ask("GET /metrics", "", admin).Body.String()
		assert.Contains(t, metrics, "jobcoach_scheduler_up{cluster=\"demo\"} 1\njobcoach_scheduler_up{cluster=\"oak\"} 1\n")
		assert.Equal(t, 1, strings.Count(metrics, "# TYPE jobcoach_scheduler_up"))
		nodes := replyTo[api.Nodes](s, "GET /api/v1/nodes?cluster=oak", admin)
		assert.Equal(t, "oak", nodes.Cluster)
		assert.NotEmpty(t, nodes.Nodes)
	})
	t.Run("replies are as described", func(t *testing.T) { s.assertRepliesAreAsDescribed(t) })
}

func (s *testSite) assertRepliesAreAsDescribed(t *testing.T) {
	caller := alice
	caller.Admin = true
	c := apiCaller{s.Server, t, http.Header{"Content-Type": {"application/json"}}}
	c.header.Set("Authorization", strings.TrimPrefix(s.bearer(caller), "Authorization: "))
	for name, route := range apiOperations(t) {
		if len(route.PathItem.Parameters) > 0 {
			assert.Equal(t, http.StatusOK, c.conforms(route, s.warned, "?default_cluster=oak", ""), name)
		}
	}
}

func TestTwoClustersInABrowser(t *testing.T) {
	b := openBrowser(t)
	b.addOak()
	caller := alice
	caller.Admin = true
	b.signIn(caller)
	b.sees("clusters-jobs", "on demo leaves most", "on oak leaves most")
	b.click("oak")
	assert.NotContains(t, evaluate[string](b, "document.body.innerText"), "on demo")
	b.click("Keep or resize it")
	b.click("Keep it as it is")
	b.sees("clusters-kept", "Job "+b.warned+" on oak", "This job will be left as it is.")
	b.click("Nodes")
	b.sees("clusters-nodes", "Nodes on oak", "what the cluster's monitor saw")
	b.click("Cluster")
	b.click("All")
	b.click("The month before")
	b.sees("clusters-report", "The clusters in", "Waste by cluster", "batch@oak")
	b.click("Actions")
	b.sees("clusters-actions", "oak")
}
