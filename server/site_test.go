package server

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/demo"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

var (
	alice   = auth.Caller{User: demo.User}
	mallory = auth.Caller{User: "mallory"}
	leader  = auth.Caller{User: "lena"}
	chief   = auth.Caller{User: "admin", Admin: true}
)

// testSite is a server on the demo's cluster.
type testSite struct {
	*Server
	t testing.TB
	// warned is alice's running job.
	warned string
}

func emptySite(t testing.TB) *testSite {
	s := &testSite{Server: newServer(t), t: t}
	s.Live, s.Scheduler, s.Site = demo.NewCluster(time.Now()), "slurm", func() *site.Site { return &site.Site{} }
	s.Logger = logging.Plain(func(err error) { t.Error(err) })
	return s
}

// simulated is the demo's past, which takes seconds to make. Tests share it until its running jobs grow stale.
var simulated struct {
	sync.Mutex
	store        store.Store
	began, ended time.Time
}

func demoPast(t testing.TB) (store.Store, time.Time) {
	simulated.Lock()
	defer simulated.Unlock()
	if time.Since(simulated.ended) < 30*time.Second {
		return simulated.store, simulated.began
	}
	db, err := backend.NewMemory(context.Background(), store.State{})
	require.NoError(t, err)
	began := time.Now()
	made := demo.NewCluster(began)
	require.NoError(t, made.Simulate(t.Context(), &monitor.Monitor{
		Config: config.Monitor{Mode: "enforce", RequireConsent: true}, Store: db, Observer: made, Controller: &scheduler.DryRun{},
		OnAlert: func(job.Alert) {}, Logger: logging.Plain(func(err error) { t.Error(err) }),
	}))
	simulated.store, simulated.began, simulated.ended = db, began, time.Now()
	return db, began
}

func demoSite(t testing.TB) *testSite {
	s := emptySite(t)
	past, began := demoPast(t)
	s.Live = demo.NewCluster(began)
	_, err := backend.Copy(t.Context(), past, s.Store)
	require.NoError(t, err)
	recent, err := s.For(alice).Overview(t.Context(), api.Self)
	require.NoError(t, err)
	require.Len(t, recent.Warned, 1)
	s.warned = recent.Warned[0].ID
	return s
}

func (s *testSite) issue(kind string, to auth.Caller) string {
	secret, err := auth.Issue(s.t.Context(), s.Store, kind, to, time.Hour)
	require.NoError(s.t, err)
	return secret
}

func (s *testSite) bearer(to auth.Caller) string {
	return "Authorization: Bearer " + s.issue(auth.Bearer, to)
}

func (s *testSite) cookie(to auth.Caller) string {
	return "Cookie: " + sessionCookie + "=" + s.issue(auth.Session, to)
}

// ask takes a request line such as "GET /", and headers as they are written. A body that
// is no JSON is a form.
func (s *testSite) ask(line, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	request, reply := httptest.NewRequest(method, target, io.NopCloser(strings.NewReader(body))), httptest.NewRecorder()
	if method != http.MethodGet {
		request.Header.Set("Content-Type", map[bool]string{true: "application/json", false: "application/x-www-form-urlencoded"}[strings.HasPrefix(body, "{")])
	}
	for _, header := range headers {
		if name, value, ok := strings.Cut(header, ": "); ok {
			request.Header.Add(name, value)
		}
	}
	s.Handler().ServeHTTP(reply, request)
	return reply
}

func (s *testSite) tokens() map[string]store.Token {
	all, err := store.Tokens.All(s.t.Context(), s.Store)
	require.NoError(s.t, err)
	return all
}
