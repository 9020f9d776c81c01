package server

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/api"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
)

var ownAttempts = routeAttempts{
	"GET /style.css":        {"", "", "200 200 200 200 200"},
	"GET /ask":              {"", "", "401 200 401 200 200"},
	"POST /ask":             {"?user=alice", "message=how+efficient+was+job+ID", "401 303 401 303 303"},
	"GET /":                 {"?user=alice", "", "401 403 401 200 403"},
	"GET /jobs/:id":         {"", "", "401 404 401 200 404"},
	"POST /jobs/:id/answer": {"", "answer=keep", "401 404 401 303 404"},
	"GET /workloads":        {"?user=alice", "", "401 403 401 200 403"},
	"GET /workload":         {"?job=ID", "", "401 404 401 200 404"},
	"GET /groups":           {"", "", "401 200 401 200 303"},
	"GET /groups/:account":  {"", "", "401 403 401 200 200"},
	"GET /check":            {"", "", "401 200 401 200 200"},
	"POST /check":           {"?user=alice", "script=bwa+mem+a", "401 200 401 200 200"},
	"GET /month":            {"?user=alice", "", "401 403 401 200 403"},
	"GET /mail":             {"", "", "401 200 401 200 200"},
	"POST /mail":            {"", "frequency=never", "401 303 401 303 303"},
	"GET /admin":            {"", "", "401 403 401 200 403"},
	"GET /admin/nodes":      {"", "", "401 403 401 200 403"},
}

var allPages = []string{"/", "/month", "/check", "/mail", "/admin", "/admin/nodes", "/admin/users", "/admin/actions", "/admin/outbox"}

func TestUsersTextStaysTextOnEveryPage(t *testing.T) {
	const hostile = `"'><img src=x onerror=alert(1)>`
	s, source := emptySite(t), "#!/bin/bash\n#SBATCH -c 16 # "+hostile+"\n#SBATCH --"+hostile+"\n</textarea>"+hostile+"\n"
	var jobs []job.Job
	for i := range 8 {
		j := jobtest.Run(i+1, time.Now().Add(time.Duration(i-11)*time.Hour).Truncate(time.Second))
		j.User, j.Name, j.Account, j.Queue, j.Nodes, j.Script = hostile, hostile, hostile, hostile, []string{hostile}, "s"
		jobs = append(jobs, j)
	}
	_, err := s.Store.AddJobs(t.Context(), jobs, map[string]string{"s": source})
	require.NoError(t, err)
	alert := job.Alert{Advice: job.Advice{Kind: job.Held}, At: time.Now(), Job: jobs[0], Reason: hostile}
	b := store.Batch{Log: []job.Alert{alert}, Timelines: []job.Timeline{{
		Job: "1", Node: "n", Points: []job.Point{{End: jobs[0].End, Span: 7200, Used: 1}}, Tree: []job.Process{{Program: hostile}},
	}}}
	b.Outbox.Put("1", store.Message{User: hostile, Alerts: []job.Alert{alert}, Refused: hostile})
	require.NoError(t, s.Store.Apply(t.Context(), b))

	as, whose := s.bearer(chief), "?user="+url.QueryEscape(hostile)
	for _, line := range []string{
		"GET /" + whose, "GET /month" + whose, "GET /workloads" + whose, "GET /workload?job=1", "GET /jobs/1", "GET /admin", "GET /admin/users", "GET /admin/actions", "GET /admin/outbox", "POST /check",
	} {
		page := s.ask(line, "script="+url.QueryEscape(source), as)
		assert.Equal(t, http.StatusOK, page.Code, line)
		assert.Contains(t, page.Body.String(), "&lt;img src=x", line)
		assert.NotContains(t, page.Body.String(), "<img", line)
	}
}

func TestEmptyPagesSayWhatToDoNext(t *testing.T) {
	s := emptySite(t)
	for page, next := range map[string]string{
		"/": "check a script", "/month": "jobcoach import", "/admin": "jobcoach import", "/admin/users": "jobcoach import",
		"/admin/actions": "jobcoach summary", "/admin/outbox": "nothing to do", "/jobs/1": "Back to my jobs", "/nowhere": "Back to my jobs",
	} {
		assert.Contains(t, s.ask("GET "+page, "", s.bearer(chief)).Body.String(), next, page)
	}
	assert.Contains(t, s.ask("GET /", "").Body.String(), "jobcoach login")
}

func TestPagesWorkUnderAPrefixWhetherOrNotTheProxyCutsIt(t *testing.T) {
	s := demoSite(t)
	s.Config.URL = "https://hpc.example.edu/coach/"
	link := regexp.MustCompile(`(?:href|action|src)="([^"#?][^"]*)"`)
	as := s.bearer(chief)
	for _, page := range append(allPages, "/jobs/"+s.warned, "/?user=alice") {
		for _, path := range []string{page, "/coach" + page} {
			reply := s.ask("GET "+path, "", as)
			require.Equal(t, http.StatusOK, reply.Code, path)
			for _, found := range link.FindAllStringSubmatch(reply.Body.String(), -1) {
				assert.Regexp(t, `^(/coach/|data:,$)`, found[1], path)
			}
		}
	}
	signedIn := s.ask("POST /coach/signin", "link="+s.issue("link", alice))
	assert.Equal(t, "/coach/", signedIn.Header().Get("Location"))
	assert.Regexp(t, `Path=/coach; .*Secure`, signedIn.Header().Get("Set-Cookie"))
}

func TestEveryKindOfAlertHasPlainWords(t *testing.T) {
	for _, kind := range job.Kinds {
		assert.Regexp(t, `^[A-Z][^_]+: would have been mailed\. x$`, describeDecision(api.Decision{Line: api.Line{Kind: kind, Would: job.Mail}, Details: "x"}))
	}
}

func TestPagesAboutAnotherUserDoNotSayYour(t *testing.T) {
	s := demoSite(t)
	o, err := s.For(alice).Overview(t.Context(), "")
	require.NoError(t, err)
	paths := []string{"/?user=alice", "/workloads?user=alice", "/month?user=alice"}
	for _, w := range o.Workloads {
		paths = append(paths, "/workload?job="+w.LastJob, "/jobs/"+w.Last.Submission())
	}
	for _, j := range o.Open {
		paths = append(paths, "/jobs/"+j.ID)
	}
	as := s.bearer(chief)
	for _, path := range paths {
		_, page, _ := strings.Cut(s.ask("GET "+path, "", as).Body.String(), "<main")
		assert.Contains(t, page, "alice", path)
		assert.Empty(t, regexp.MustCompile(`(?i).{0,40}\byour?\b.{0,40}`).FindAllString(page, -1), path)
	}
}

func TestWorkloadsComeCostliestFirstHoweverManyJobsFollow(t *testing.T) {
	s := emptySite(t)
	jobs := []job.Job{jobtest.Run(1, time.Now().Add(-20*24*time.Hour))}
	jobs[0].Name, jobs[0].User = "costly", "carl"
	for i := range 5100 {
		j := jobtest.Run(i+2, time.Now().Add(-10*24*time.Hour).Add(time.Duration(i)*time.Minute))
		j.Name, j.User, j.Cores, j.Mem, j.TimeLimit = "tiny", "carl", 1, j.MemPeak*5/4, j.Elapsed.Value*1.25
		j.CPU.Value = j.Elapsed.Value
		jobs = append(jobs, j)
	}
	_, err := s.Store.AddJobs(t.Context(), jobs, nil)
	require.NoError(t, err)
	o, err := s.For(chief).Overview(t.Context(), "carl")
	require.NoError(t, err)
	require.Len(t, o.Workloads, 2)
	assert.Equal(t, "costly", o.Workloads[0].Name)
}

func TestAStoppedRunThatOnlyTheLogKnowsHasItsPage(t *testing.T) {
	s := emptySite(t)
	second := jobtest.Run(7, time.Now().Add(-5*time.Hour).Truncate(time.Second))
	first := second
	first.Start, first.End, first.State = second.Start.Add(-3*time.Hour), time.Time{}, job.Running
	second.Cores = 1
	_, err := s.Store.AddJobs(t.Context(), []job.Job{second}, nil)
	require.NoError(t, err)
	stop := job.Alert{Advice: job.Advice{Kind: job.CPUStop, SuggestedCores: 1}, At: second.Start.Add(-time.Hour), Job: first, Action: job.Resize}
	require.NoError(t, s.Store.Apply(t.Context(), store.Batch{Log: []job.Alert{stop}}))

	as := s.bearer(chief)
	assert.Contains(t, s.ask(fmt.Sprint("GET /jobs/7?start=", first.Start.Unix()), "", as).Body.String(), "jobcoach stopped this run")
	last := s.ask("GET /jobs/7", "", as).Body.String()
	assert.NotContains(t, last, "jobcoach stopped this run")
	assert.Contains(t, last, fmt.Sprint("/jobs/7?start=", first.Start.Unix()))
	assert.Equal(t, http.StatusNotFound, s.ask("GET /jobs/7?start=5", "", as).Code)
	assert.Equal(t, http.StatusBadRequest, s.ask("GET /jobs/7?start=soon", "", as).Code)
}

func TestALeaderSeesTheirAccountAndNoMore(t *testing.T) {
	s := demoSite(t)
	s.Accounts = map[string]config.Account{"physics": {Leaders: []string{leader.User}}}
	as := s.bearer(leader)
	assert.Contains(t, s.ask("GET /", "", as).Body.String(), "My group")
	assert.NotContains(t, s.ask("GET /", "", s.bearer(alice)).Body.String(), "My group")
	assert.Equal(t, "/groups/physics", s.ask("GET /groups", "", as).Header().Get("Location"))
	page := s.ask("GET /groups/physics", "", as).Body.String()
	assert.Contains(t, page, "dave")
	assert.NotRegexp(t, "alice|bob|genomics", page)
	assert.Contains(t, s.ask("GET /groups/physics?format=csv", "", as).Body.String(), "dave")
	for _, path := range []string{"/groups/genomics", "/groups/genomics?format=csv", "/?user=dave", "/month?user=dave", "/admin"} {
		assert.Equal(t, http.StatusForbidden, s.ask("GET "+path, "", as).Code, path)
	}
}
