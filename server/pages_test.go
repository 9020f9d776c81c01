package server

import (
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
)

var ownAttempts = routeAttempts{
	"GET /style.css":        {"", "", "200 200 200 200 200"},
	"GET /ask":              {"", "", "401 200 401 200 200"},
	"POST /ask":             {"?user=alice", "message=how+efficient+was+job+ID", "401 200 401 200 200"},
	"GET /":                 {"?user=alice", "", "401 403 401 200 403"},
	"GET /jobs/:id":         {"", "", "401 404 401 200 404"},
	"POST /jobs/:id/answer": {"", "answer=keep", "401 404 401 303 404"},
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
		"GET /" + whose, "GET /month" + whose, "GET /jobs/1", "GET /admin", "GET /admin/users", "GET /admin/actions", "GET /admin/outbox", "POST /check",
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

func TestTheWorstWasteComesFirst(t *testing.T) {
	recent, err := demoSite(t).For(alice).Recent(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, []string{"assemble", "plot"}, []string{recent.Finished[0].Name, recent.Finished[len(recent.Finished)-1].Name})
}
