package monitor

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/store"
)

// mailSite is a site whose mail goes through the real mail sender to an SMTP server.
type mailSite struct {
	*site
	url string

	mu sync.Mutex
	// refusal is the answer to the recipient alice@old.example.edu, if it is set.
	refusal  *smtp.SMTPError
	received []string
}

var (
	noSuchUser = &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "no such user"}
	tryLater   = &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 3, 0}, Message: "try later"}
)

type smtpSession struct{ site *mailSite }

func (smtpSession) Mail(string, *smtp.MailOptions) error { return nil }
func (smtpSession) Reset()                               {}
func (smtpSession) Logout() error                        { return nil }

func (s smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.site.mu.Lock()
	defer s.site.mu.Unlock()
	if s.site.refusal != nil && to == "alice@old.example.edu" {
		return s.site.refusal
	}
	return nil
}

func (s smtpSession) Data(body io.Reader) error {
	message, err := io.ReadAll(body)
	s.site.mu.Lock()
	defer s.site.mu.Unlock()
	unfolded := strings.ReplaceAll(string(message), "=\r\n", "")
	s.site.received = append(s.site.received, strings.Join(strings.Fields(unfolded), " "))
	return err
}

func newMailSite(t *testing.T, yaml string, refusal *smtp.SMTPError) *mailSite {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &mailSite{site: newSite(t, yaml), url: "smtp://" + listener.Addr().String(), refusal: refusal}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return smtpSession{s}, nil }))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	s.setMail("")
	return s
}

func (s *mailSite) setMail(yaml string) {
	var settings config.Mail
	require.NoError(s.t, yamlfile.Parse("test", "url: "+s.url+"\ndomain: old.example.edu\n"+yaml, &settings))
	renderer, err := mail.NewRenderer(settings)
	require.NoError(s.t, err)
	transport, err := mail.Route{Mail: settings}.Transport()
	require.NoError(s.t, err)
	s.AdminsOnly = settings.AdminsOnly
	s.Deliver = mail.Sender{Renderer: renderer, Store: s.Store, Transport: transport, Now: func() time.Time { return s.now }}.Deliver
}

func (s *mailSite) accept() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = nil
}

// logged returns a job's alerts as the log has them now.
func (s *mailSite) logged(id string) (alerts []job.Alert) {
	log, err := store.ReadLog(s.t.Context(), s.Store, store.LogQuery{JobID: id})
	require.NoError(s.t, err)
	for _, a := range log {
		if a.Kind != "" {
			alerts = append(alerts, a)
		}
	}
	require.NotEmpty(s.t, alerts, "job %s has no alert", id)
	return alerts
}

func (s *mailSite) delivery(id string) job.Delivery { return s.logged(id)[0].Delivery }

// startRepeatable starts job 1, an idle one that silence lets the monitor restart.
func (s *mailSite) startRepeatable() *fakeJob {
	j := s.start("1", 16, 1)
	j.script = "#!/bin/bash\nbwa mem ref.fa reads.fq > out.sam\n"
	return j
}

const adviceAtOnce = "mode: notify\ndigest: false"

func TestTheLogFollowsAMailFromTheDigestToTheRelay(t *testing.T) {
	s := newMailSite(t, "mode: notify", tryLater)
	s.finished("1", 16, 1, 2)
	s.runFor(5)
	assert.Equal(t, job.HeldForDigest, s.delivery("1").State)
	assert.Equal(t, job.HeldForDigest, s.alerts[0].Delivery.State, "the monitor's own line")

	require.NoError(t, s.Flush(t.Context(), s.now))
	assert.Equal(t, job.Queued, s.delivery("1").State)
	assert.Contains(t, s.delivery("1").Error, "try later")

	s.accept()
	s.runFor(5)
	assert.Equal(t, job.Delivery{State: job.Sent, At: s.now}, s.delivery("1"))
	assert.Len(t, s.received, 1)
}

func TestAdviceIsHeldBackOnlyByMailThatWentOrIsOnItsWay(t *testing.T) {
	for name, c := range map[string]struct {
		refusal      *smtp.SMTPError
		mail, reason string
	}{
		"sent":        {nil, "", "the owner got this advice on 2026-03-04"},
		"queued":      {tryLater, "", "the same advice is waiting in the outbox"},
		"refused":     {noSuchUser, "", ""},
		"admins only": {nil, "admins: [root@example.edu]\nadmins_only: true", "the admins got this advice on 2026-03-04"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newMailSite(t, adviceAtOnce, c.refusal)
			s.setMail(c.mail)
			s.finished("1", 16, 1, 2)
			s.runFor(5)
			s.finished("2", 16, 1, 2)
			s.runFor(5)
			assert.Equal(t, c.reason, s.logged("2")[0].Reason)
			assert.Equal(t, c.reason == "", s.logged("2")[0].Action == job.Mail)
		})
	}
}

func TestWhatOnlyTheAdminsGotIsNewToTheOwner(t *testing.T) {
	s := newMailSite(t, adviceAtOnce, nil)
	s.setMail("admins: [root@example.edu]\nadmins_only: true")
	s.finished("1", 16, 1, 2)
	s.runFor(5)
	s.setMail("")
	s.finished("2", 16, 1, 2)
	s.runFor(5)
	assert.Equal(t, job.SentToAdmins, s.delivery("1").State)
	assert.Equal(t, job.Sent, s.delivery("2").State)
}

func TestRefusedMailIsKeptUntilItsAddressChanges(t *testing.T) {
	s := newMailSite(t, adviceAtOnce, noSuchUser)
	s.finished("1", 16, 1, 2)
	s.runFor(5)
	s.jobs = nil
	s.accept()
	s.now = s.now.Add(60 * day)
	s.runFor(10)
	assert.Empty(t, s.received, "the same address is not tried again unasked")
	assert.Equal(t, job.Refused, s.delivery("1").State)
	assert.Contains(t, s.delivery("1").Error, "no such user")

	s.setMail("addresses: {alice: alice@new.example.edu}")
	s.runFor(10)
	require.Len(t, s.received, 1)
	assert.Contains(t, s.received[0], "alice@new.example.edu")
	assert.Equal(t, job.Sent, s.delivery("1").State)
}

func TestRecordsOfSentMailLeaveWithTheLog(t *testing.T) {
	s := newMailSite(t, adviceAtOnce, noSuchUser)
	s.finished("1", 16, 1, 2)
	s.finished("2", 16, 1, 2).User = "bob"
	s.runFor(5)
	s.jobs = nil
	s.now = s.now.Add(100 * day)
	s.runFor(5)
	left, err := store.Deliveries.All(t.Context(), s.Store)
	require.NoError(t, err)
	require.Len(t, left, 1)
	for _, d := range left {
		assert.Equal(t, job.Refused, d.State)
	}
}

func TestAWarningThatGoesLateGivesItsFullGrace(t *testing.T) {
	for name, refusal := range map[string]*smtp.SMTPError{"queued": tryLater, "refused": noSuchUser} {
		t.Run(name, func(t *testing.T) {
			s := newMailSite(t, "mode: enforce", refusal)
			j := s.startRepeatable()
			s.runFor(75)
			s.accept()
			_, err := s.RetryMail(t.Context(), nil)
			require.NoError(t, err)
			assert.Empty(t, s.received, "only a pass knows whether it is still true")

			s.runFor(5)
			require.Len(t, s.received, 1)
			assert.Contains(t, s.received[0], "at 10:50 UTC")
			assert.Contains(t, s.received[0], "1 h 20 min", "the figures are those of now")
			s.runFor(25)
			assert.Zero(t, j.stops)
			s.runFor(5)
			assert.Equal(t, 1, j.stops)
		})
	}
}

func TestAWarningThatIsNoLongerTrueIsWithdrawn(t *testing.T) {
	changes := map[string]func(*mailSite, *fakeJob){
		"that run has ended":            func(_ *mailSite, j *fakeJob) { j.State = job.Completed },
		"the job has become busy":       func(_ *mailSite, j *fakeJob) { j.load = 16 },
		"more cores than the warning":   func(_ *mailSite, j *fakeJob) { j.load = 4 },
		"someone has answered":          func(_ *mailSite, j *fakeJob) { j.Answer = job.Keep },
		"the mode is no longer enforce": func(s *mailSite, _ *fakeJob) { s.Config.Mode = config.Notify },
		"it will soon have run for":     func(s *mailSite, _ *fakeJob) { s.runFor(50) },
	}
	for reason, change := range changes {
		for _, refusal := range []*smtp.SMTPError{tryLater, noSuchUser} {
			t.Run(reason+"/"+refusal.Message, func(t *testing.T) {
				s := newMailSite(t, "mode: enforce", refusal)
				j := s.startRepeatable()
				s.runFor(40)
				change(s, j)
				s.setMail("addresses: {alice: alice@new.example.edu}")
				s.runFor(5)
				withdrawn := s.delivery("1")
				assert.Equal(t, job.Withdrawn, withdrawn.State)
				assert.Contains(t, withdrawn.Reason, reason)
				assert.Contains(t, withdrawn.Error, refusal.Message)
				assert.NotContains(t, strings.Join(s.received, " "), "restarted with 1 core")
				assert.Zero(t, j.stops)
			})
		}
	}
}

func TestAnOwnerWhoMissedAWarningStillGetsTheAdvice(t *testing.T) {
	s := newMailSite(t, "mode: enforce\ndigest: false", tryLater)
	j := s.startRepeatable()
	s.runFor(40)
	j.State = job.Completed
	s.accept()
	s.runFor(5)
	require.Len(t, s.received, 1)
	assert.NotContains(t, s.received[0], "will be restarted")
	assert.Equal(t, job.Sent, s.logged("1")[1].Delivery.State)
}

func TestAWarningWaitsWhileTheSchedulerCannotBeAsked(t *testing.T) {
	s := newMailSite(t, "mode: enforce", tryLater)
	s.startRepeatable()
	s.runFor(40)
	s.accept()
	s.fault = func(string, bool) error { return errInjected }
	s.tick()
	require.Error(t, s.Pass(t.Context(), s.now))
	assert.Empty(t, s.received)
	s.fault = nil
	s.runFor(5)
	assert.Len(t, s.received, 1)
}

func TestPassesGoOnWhileADeliveryHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, `schedule: "* * * * *"`)
		passes, deliveries := 0, 0
		s.fault = func(call string, done bool) error {
			if call == "running" && done {
				passes++
			}
			return nil
		}
		s.Deliver = func(ctx context.Context) error {
			deliveries++
			<-ctx.Done()
			return errors.New("the relay hung")
		}
		ctx, cancel := context.WithTimeout(t.Context(), 330*time.Second)
		defer cancel()
		require.NoError(t, s.Run(ctx))
		assert.Equal(t, 5, passes)
		assert.Equal(t, 1, deliveries)
		assert.Empty(t, s.problems)
	})
}
