package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// apiCaller calls a server with an empty store.
type apiCaller struct {
	*Server
	t      *testing.T
	header http.Header
}

func apiAs(t *testing.T, who auth.Caller, live service.Live) apiCaller {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	secret, err := auth.Issue(t.Context(), db, auth.Bearer, who, time.Hour)
	require.NoError(t, err)
	d := &service.Service{Store: db, Live: live, Scheduler: directive.Slurm, Site: func() *site.Site { return &site.Site{} }}
	return apiCaller{&Server{Service: d, Assistant: newAssistant(t, ""), Logger: slog.New(slog.DiscardHandler)}, t, http.Header{"Authorization": {"Bearer " + secret}, "Content-Type": {"application/json"}}}
}

func (c apiCaller) request(method, target, body string) *http.Request {
	request := httptest.NewRequest(method, target, strings.NewReader(body))
	request.Header = c.header.Clone()
	return request
}

func (c apiCaller) call(method, target, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	c.Handler().ServeHTTP(reply, c.request(method, target, body))
	return reply
}

func (c apiCaller) get(target string, into any) {
	reply := c.call(http.MethodGet, target, "")
	require.Equal(c.t, http.StatusOK, reply.Code, reply.Body)
	require.NoError(c.t, json.Unmarshal(reply.Body.Bytes(), into))
}

// keep stores jobs as a pass would.
func (c apiCaller) keep(running, ended []job.Job) {
	var b store.Batch
	store.RunningJobs.Put(&b, "alice", running)
	require.NoError(c.t, c.Store.Apply(c.t.Context(), b))
	_, err := c.Store.AddJobs(c.t.Context(), ended, nil)
	require.NoError(c.t, err)
}

// pages returns the ids on all pages, and lets the cluster move on between them.
func (c apiCaller) pages(limit int, between func()) (ids []string) {
	for cursor := ""; ; between() {
		var page api.JobsPage
		c.get(fmt.Sprintf("/api/v1/jobs?limit=%d&cursor=%s", limit, cursor), &page)
		for _, j := range page.Jobs {
			ids = append(ids, j.ID)
		}
		require.Less(c.t, len(ids), 100, "the pages go in a circle")
		cursor = page.Next
		if cursor == "" {
			return ids
		}
	}
}

// apiQueue is a scheduler that lists the same jobs whatever is asked.
type apiQueue struct {
	service.Live
	jobs []job.Job
	err  error
	// asked, if set, hears each query.
	asked func(scheduler.Query)
}

func (q apiQueue) Jobs(_ context.Context, query scheduler.Query) (scheduler.Listing, error) {
	if q.asked != nil {
		q.asked(query)
	}
	return scheduler.Listing{Jobs: slices.Clone(q.jobs)}, q.err
}

var (
	apiAlice, apiAdmin = auth.Caller{User: "alice"}, auth.Caller{User: "root", Admin: true}
	apiEarlier         = time.Now().Add(-time.Hour).Truncate(time.Second)
)

func apiRunning(id string) job.Job {
	return job.Job{ID: id, User: "alice", State: job.Running, Cores: 1, Start: apiEarlier}
}

func apiEnded(id, user string, after time.Duration) job.Job {
	return job.Job{ID: id, User: user, State: job.Completed, Cores: 1, Start: apiEarlier, End: apiEarlier.Add(after)}
}

func TestPagesHoldEachJobOnce(t *testing.T) {
	for _, who := range []auth.Caller{apiAlice, apiAdmin} {
		c, want := apiAs(t, who, nil), []string{"1", "2", "3"}
		var ended []job.Job
		for i := range 24 {
			j := apiEnded(fmt.Sprint(90+i), []string{"alice", "bob", "alice"}[i%3], time.Minute+time.Duration(i*7%24)*150*time.Millisecond)
			ended = append(ended, j)
			if who.Admin || j.User == who.User {
				want = append(want, j.ID)
			}
		}
		c.keep([]job.Job{apiRunning("1"), apiRunning("2"), apiRunning("3")}, ended)
		for limit := 1; limit < 8; limit++ {
			assert.ElementsMatch(t, want, c.pages(limit, func() {}), "%s by %d", who.User, limit)
		}
	}
}

func TestJobsThatStartOrEndDoNotShiftThePages(t *testing.T) {
	c, running := apiAs(t, apiAlice, nil), []job.Job{apiRunning("1"), apiRunning("2"), apiRunning("3"), apiRunning("4")}
	for change, later := range map[string][]job.Job{"one has left": running[:3], "one has come": append(slices.Clone(running), apiRunning("5"))} {
		c.keep(running, nil)
		assert.Equal(t, []string{"4", "3", "2", "1"}, c.pages(2, func() { c.keep(later, nil) }), change)
	}
}

func TestAJobImportedSinceTheLastPassIsListedAsEnded(t *testing.T) {
	c := apiAs(t, apiAlice, nil)
	c.keep([]job.Job{apiRunning("1")}, []job.Job{apiEnded("1", "alice", time.Minute)})
	var page api.JobsPage
	c.get("/api/v1/jobs", &page)
	require.Len(t, page.Jobs, 1)
	assert.Equal(t, job.Completed, page.Jobs[0].State)
}

func TestAnArrayIsNotOverWhileTasksWait(t *testing.T) {
	done, waiting := apiEnded("7_1", "alice", time.Minute), job.Job{ID: "7_[3-9]", User: "alice", State: job.Pending}
	c := apiAs(t, apiAlice, apiQueue{jobs: []job.Job{waiting, done, apiRunning("7_2")}})
	c.keep(nil, []job.Job{done})
	for id, want := range map[string]job.State{"7": job.Pending, "7_1": job.Completed, "7_2": job.Running} {
		var got job.Job
		c.get("/api/v1/jobs/"+id, &got)
		assert.Equal(t, want, got.State, id)
	}
}

func TestAJobIsNotSaidToBeMissingWhileTheSchedulerIsDown(t *testing.T) {
	c := apiAs(t, apiAlice, apiQueue{err: errors.New("ctl.internal refuses")})
	c.keep([]job.Job{apiRunning("1")}, nil)
	assert.Equal(t, http.StatusOK, c.call(http.MethodGet, "/api/v1/jobs/1", "").Code)
	reply := c.call(http.MethodGet, "/api/v1/jobs/2", "")
	assert.JSONEq(t, `{"error":{"code":"service_unavailable","message":"the scheduler does not answer; try again later"}}`, reply.Body.String())
}

func TestWithoutASchedulerTheStoreAloneSaysWhatIsMissing(t *testing.T) {
	c := apiAs(t, apiAlice, apiQueue{err: exec.ErrNotFound})
	assert.Equal(t, http.StatusNotFound, c.call(http.MethodGet, "/api/v1/jobs/2", "").Code)
}

func TestACallerCannotNameTheServerThatPBSCalls(t *testing.T) {
	var asked []string
	c := apiAs(t, apiAlice, apiQueue{jobs: []job.Job{apiRunning("7[1].pbs")}, asked: func(q scheduler.Query) { asked = append(asked, q.IDs...) }})
	c.Scheduler = directive.PBS
	assert.Equal(t, http.StatusOK, c.call(http.MethodGet, "/api/v1/jobs/7%5B1%5D.elsewhere.example", "").Code)
	assert.Equal(t, http.StatusNotFound, c.call(http.MethodGet, "/api/v1/jobs/7_1", "").Code)
	assert.Equal(t, []string{"7[1]"}, asked)
}

func TestACredentialIsNotBlamedWhileMungeIsDown(t *testing.T) {
	c := apiAs(t, apiAlice, nil)
	var logged error
	c.Config.MungeSocket = filepath.Join(t.TempDir(), "none")
	c.Logger = logging.Plain(func(err error) { logged = err })
	c.header.Set("Authorization", "Munge MUNGE:AAAA:")
	assert.Equal(t, http.StatusServiceUnavailable, c.call(http.MethodGet, "/api/v1/jobs", "").Code)
	assert.ErrorContains(t, logged, "unmunge")
}

func TestAnotherSchemeDoesNotMakeASessionACredential(t *testing.T) {
	c := apiAs(t, apiAlice, nil)
	secret, err := auth.Issue(t.Context(), c.Store, auth.Session, apiAlice, time.Hour)
	require.NoError(t, err)
	c.header.Set("Cookie", sessionCookie+"="+secret)
	c.header.Set("Authorization", "Basic YTpi")
	assert.Equal(t, http.StatusOK, c.call(http.MethodGet, "/api/v1/mail", "").Code)
	assert.Equal(t, http.StatusUnauthorized, c.call(http.MethodPost, "/api/v1/login", "").Code)
	c.header.Set("Content-Type", "application/x-www-form-urlencoded")
	assert.Equal(t, http.StatusForbidden, c.call(http.MethodPost, "/mail", "frequency=never").Code)
}

func TestUnusableRequestsAreRefused(t *testing.T) {
	c, long := apiAs(t, apiAdmin, nil), `{"script":"`+strings.Repeat("#", service.MaxScriptSize+1)+`"}`
	for _, target := range []string{"jobs?cursor=1.2x", "jobs?cursor=1.9999999", "jobs?limit=0", "jobs?days=-1", "report?month=May", "report?risk=90%25", "cluster/outbox?cursor=x"} {
		assert.Equal(t, http.StatusBadRequest, c.call(http.MethodGet, "/api/v1/"+target, "").Code, target)
	}
	for _, target := range []string{"/api/v1/lint", "/api/v1/predict"} {
		for _, body := range []string{"", `{"source":""}`, `{"script":"a"} {"script":"b"}`} {
			assert.Equal(t, http.StatusBadRequest, c.call(http.MethodPost, target, body).Code, "%s %s", target, body)
		}
		assert.Equal(t, http.StatusRequestEntityTooLarge, c.call(http.MethodPost, target, long).Code, target)
	}
}
