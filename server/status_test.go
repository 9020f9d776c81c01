package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/demo"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/scheduler/driver"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

var statusAttempts = routeAttempts{
	"GET /admin/status":  {"", "", "401 403 401 200 403"},
	"POST /admin/status": {"", "", "401 403 401 303 403"},
}

// recheck waits for a new round of the checks behind the warnings.
func (s *testSite) recheck() {
	checks := &s.troubleChecks
	for range 2 {
		s.startTroubleChecks(0)
		checks.monitors.await(time.Minute)
		for _, one := range []*background[error]{&checks.store, &checks.scheduler, &checks.mail} {
			one.await(time.Minute)
		}
	}
}

func (s *testSite) notePass(db store.Store, seen metrics.Observation) {
	var b store.Batch
	require.NoError(s.t, metrics.Count(s.t.Context(), db, &b, &seen, 0))
	require.NoError(s.t, db.Apply(s.t.Context(), b))
}

func slurmsProbe(ctx context.Context) error {
	_, err := driver.For("slurm").Nodes(ctx)
	return err
}

func TestEveryAdminPageWarnsOfWhatFails(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	probe := func(name string, try func(context.Context) error) func(*testSite) {
		return func(s *testSite) { s.Probes = map[string]func(context.Context) error{name: try} }
	}
	refuse := func(context.Context) error { return errors.New("connection refused") }
	for warning, fail := range map[string]func(*testSite){
		"commands are not on this server":                         probe("scheduler", slurmsProbe),
		"Slurm does not answer, so no job is being watched: conn": probe("scheduler", refuse),
		"The mail server does not answer":                         probe("mail", refuse),
		"got no answer from the scheduler":                        func(s *testSite) { s.notePass(s.Store, metrics.Observation{At: time.Now()}) },
		"The monitor has made no pass for 2 h":                    func(s *testSite) { s.Started = time.Now().Add(-2 * time.Hour) },
		"The monitor has made no pass for 3 h": func(s *testSite) {
			s.notePass(s.Store, metrics.Observation{At: time.Now().Add(-3 * time.Hour), Answered: true})
		},
	} {
		s := emptySite(t)
		s.Started = time.Now()
		admin := s.bearer(chief)
		assert.NotContains(t, s.ask("GET /admin/actions", "", admin).Body.String(), `role="alert"`)
		fail(s)
		s.recheck()
		for _, r := range s.routes() {
			if r.method == get && strings.HasPrefix(r.path, "/admin") {
				assert.Contains(t, s.ask("GET "+r.path, "", admin).Body.String(), warning, r.path)
			}
		}
		assert.NotContains(t, s.ask("GET /", "", s.bearer(alice)).Body.String(), warning, "a user cannot fix it")
	}
}

func TestAStoreThatTakesNoWritesIsWarnedOf(t *testing.T) {
	s, redis := emptySite(t), redistest.Start(t)
	shared, err := backend.Open(t.Context(), redis.URL)
	require.NoError(t, err)
	defer shared.Close()
	s.Store = shared
	admin := s.bearer(chief)
	redis.Do("CONFIG", "SET", "maxmemory", 1)
	s.recheck()
	assert.Contains(t, s.ask("GET /admin/status", "", admin).Body.String(), "The store fails")
}

func TestACheckThatHangsDelaysOnePageAndRunsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b background[error]
		var calls atomic.Int32
		hang := func(ctx context.Context) error {
			calls.Add(1)
			<-ctx.Done()
			return ctx.Err()
		}
		began := time.Now()
		for range 3 {
			b.start(time.Minute, hang)
			assert.Equal(t, checked[error]{IsRunning: true}, b.await(time.Second))
		}
		assert.Equal(t, time.Second, time.Since(began))
		time.Sleep(30 * time.Second)
		b.start(time.Minute, hang)
		assert.ErrorIs(t, b.await(time.Second).Result, context.DeadlineExceeded)
		assert.EqualValues(t, 1, calls.Load())
	})
}

func TestTheStatusPageDoesNotWaitForChecksThatHang(t *testing.T) {
	s, over := emptySite(t), make(chan struct{})
	s.Examine = func(context.Context) []check.Finding {
		<-over
		return []check.Finding{check.Rights.Passes("root"), check.Scheduler.Fails("<b>hung", "restart slurmctld")}
	}
	page := s.ask("GET /admin/status", "", s.bearer(chief))
	assert.Equal(t, []any{http.StatusOK, "5"}, []any{page.Code, page.Header().Get("Refresh")})
	assert.Contains(t, page.Body.String(), "The checks are running")
	assert.NotContains(t, page.Body.String(), "Yes:")

	close(over)
	s.doctor.await(time.Minute)
	page = s.ask("GET /admin/status", "", s.bearer(chief))
	assert.Empty(t, page.Header().Get("Refresh"))
	assert.Regexp(t, `(?s)1 check failed.*&lt;b&gt;hung.*What to do: restart slurmctld.*rights`, page.Body.String())
}

func TestModeObserveShowsWhatEnforceWouldHaveDone(t *testing.T) {
	s := emptySite(t)
	made := s.Live.(*demo.Cluster)
	require.NoError(t, made.Simulate(t.Context(), &monitor.Monitor{
		Store: s.Store, Observer: made, Controller: &scheduler.DryRun{}, OnAlert: func(job.Alert) {}, Logger: s.Logger,
	}))
	page := s.ask("GET /admin/status", "", s.bearer(chief)).Body.String()
	for _, want := range []string{"It only keeps a log", "2 restarts, which would have freed 30 cores", "would have been restarted", "None yet."} {
		assert.Contains(t, page, want)
	}
}

func TestTheStatusInABrowser(t *testing.T) {
	b := openBrowser(t)
	b.Watching = config.Monitor{Mode: config.Enforce, RequireConsent: true}
	b.Examine = func(ctx context.Context) []check.Finding {
		if b.Probes == nil {
			return []check.Finding{check.Scheduler.Passes("Slurm answers"), check.Scripts.Warns("they are not stored", "set AccountingStoreFlags=job_script")}
		}
		return driver.For("slurm").Examine(ctx, check.Needs{})
	}
	b.signIn(chief)
	b.click("Status")
	b.sees("status", "Yes: no check has failed", "enforce", "if its owner agrees", "running jobs", "were restarted with fewer cores", "Slurm answers")

	t.Setenv("PATH", t.TempDir())
	b.Probes = map[string]func(context.Context) error{"scheduler": slurmsProbe}
	b.click("Check again")
	const warning = "Slurm's commands are not on this server's PATH"
	for _, page := range []string{"Cluster", "Nodes", "Users", "Outbox", "Actions"} {
		b.follow(chromedp.Click(`//nav[@aria-label="For admins"]/a[.="` + page + `"]`))
		b.sees("trouble-"+strings.ToLower(page), warning)
	}
	b.click("See the status")
	b.sees("status-failed", warning, "1 check failed", "What to do")
}
