package assistant

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/demo"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func demoService(t *testing.T) *service.Service {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	made := demo.NewCluster(time.Now())
	require.NoError(t, made.Simulate(t.Context(), &monitor.Monitor{
		Config: config.Monitor{Mode: "enforce", RequireConsent: true}, Store: db, Observer: made, Controller: &scheduler.DryRun{},
		OnAlert: func(job.Alert) {}, Logger: logging.Plain(func(err error) { t.Error(err) }),
	}))
	return &service.Service{Store: db, Live: made, Scheduler: "slurm", Site: func() *site.Site { return &site.Site{} }}
}

// The days are fixed, since words such as "this month" mean something else on each.
func TestConversationsOnTheDemoAreAboutTheRightJobs(t *testing.T) {
	a := newAssistant(t, config.LLM{})
	_, err := a.OpenDocs() // The index has a goroutine that outlives a bubble.
	require.NoError(t, err)
	for _, now := range []time.Time{time.Date(2026, 12, 17, 15, 0, 0, 0, time.Local), time.Date(2027, 3, 1, 0, 20, 0, 0, time.Local)} {
		t.Run(now.Format(time.DateOnly), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(time.Until(now))
				converse(t, a)
			})
		})
	}
}

func converse(t *testing.T, a *Assistant) {
	s := demoService(t)
	file, err := text.ReadFile("testdata/conversations.txt", 1<<20)
	require.NoError(t, err)
	var session service.Session
	var q Question
	for line := range strings.Lines(file) {
		line = strings.TrimSpace(line)
		if user, begins := strings.CutPrefix(line, "as "); begins {
			session, q = s.For(auth.Caller{User: user, Admin: user == "admin"}), Question{}
		}
		message, want, isTurn := strings.Cut(line, " => ")
		if !isTurn || strings.HasPrefix(line, "#") {
			continue
		}
		q.Message = message
		answer, err := a.Answer(t.Context(), session, q, nil)
		require.NoError(t, err, message)
		assert.Regexp(t, want, strings.Join(strings.Fields(answer.Text), " "), message)
		q = q.Next(answer.Text)
	}
}
