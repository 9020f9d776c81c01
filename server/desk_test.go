package server

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

var deskAttempts = routeAttempts{
	"GET /admin/users":                  {"", "", "401 403 401 200 403"},
	"GET /admin/users/:user":            {"", "", "401 403 401 200 403"},
	"POST /admin/users/:user/notes":     {"", "note=called", "401 403 401 303 403"},
	"POST /admin/users/:user/exemption": {"", "end=yes", "401 403 401 303 403"},
	"GET /admin/users/:user/advice":     {"", "", "401 403 401 200 403"},
	"POST /admin/users/:user/advice":    {"", "message=hello", "401 403 401 303 403"},
	"GET /admin/drafts/:id":             {"", "", "401 403 401 404 403"},
	"POST /admin/drafts/:id":            {"", "", "401 403 401 404 403"},
	"GET /admin/actions":                {"", "", "401 403 401 200 403"},
	"GET /admin/outbox":                 {"", "", "401 403 401 200 403"},
	"POST /admin/outbox":                {"", "retry=", "401 403 401 303 403"},
	"GET /mails/:id":                    {"", "", "401 404 401 404 404"},
}

const linkSecret = "SECRET-OF-"

var linkInText = regexp.MustCompile(`https://coach\S+`)

// deskMail gives a site mail whose links sign in, and a leader for alice's group. It returns the sender.
func (s *testSite) deskMail(transport mail.Transport) mail.Sender {
	renderer, err := mail.NewRenderer(config.Mail{Domain: "example.edu", LinksPages: true})
	require.NoError(s.t, err)
	renderer.Links = func(user string) func(string) string {
		return func(page string) string { return auth.LinkTo("https://coach.example.edu", linkSecret+user, page) }
	}
	s.Mailer.Renderer = renderer
	s.Mailer.Queued = make(chan struct{}, 1)
	s.Accounts = map[string]config.Account{"genomics": {Leaders: []string{leader.User}}}
	return mail.Sender{Renderer: renderer, Store: s.Store, Transport: transport, Now: time.Now}
}

// onBothStores gives a test the demo's site in SQLite, and a copy of it in Redis.
func onBothStores(t *testing.T, test func(*testing.T, *testSite)) {
	original := demoSite(t)
	t.Run("redis", func(t *testing.T) {
		db, err := backend.Open(t.Context(), redistest.Start(t).URL)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, db.Close()) })
		_, err = backend.Copy(t.Context(), original.Store, db)
		require.NoError(t, err)
		s := emptySite(t)
		s.Store, s.Live = db, original.Live
		test(t, s)
	})
	t.Run("sqlite", func(t *testing.T) {
		original.t = t
		test(t, original)
	})
}

// deskAsk leaves the rate limits out, which these tests would reach.
func (s *testSite) deskAsk(as auth.Caller, line, body string) *httptest.ResponseRecorder {
	fresh := &testSite{Server: &Server{Service: s.Service, Config: s.Config, Logger: s.Logger}, t: s.t}
	return fresh.ask(line, body, s.bearer(as))
}

func (s *testSite) deskPost(page string, form url.Values) (location string) {
	reply := s.deskAsk(chief, "POST "+page, form.Encode())
	require.Equal(s.t, http.StatusSeeOther, reply.Code, reply.Body.String())
	return reply.Header().Get("Location")
}

func TestAdviceGoesOnceAndOnlyItsOwnerGetsTheLink(t *testing.T) { onBothStores(t, sendsAdviceOnce) }

func sendsAdviceOnce(t *testing.T, s *testSite) {
	got := map[string][]string{}
	sender := s.deskMail(func(_ context.Context, id string, m *gomail.Msg) error {
		for _, part := range m.GetParts() {
			content, err := part.GetContent()
			require.NoError(t, err)
			got[id] = append(got[id], string(content))
		}
		return nil
	})
	draft := s.deskPost("/admin/users/alice/advice", url.Values{"message": {"We spoke <b>today</b>."}, "copy": {"lena", "lena"}})
	id := strings.TrimPrefix(draft, "/admin/drafts/")
	preview := s.deskAsk(chief, "GET "+draft, "").Body.String()
	assert.Contains(t, preview, mail.HiddenLink)
	assert.NotContains(t, preview, linkSecret)

	var clicks sync.WaitGroup
	for range 4 {
		clicks.Go(func() { assert.NoError(t, s.For(chief).SendLetter(t.Context(), id)) })
	}
	clicks.Wait()
	assert.NotContains(t, s.deskAsk(alice, "GET /mails/"+id, "").Body.String(), "We spoke", "it may yet be dropped")
	require.NoError(t, sender.Deliver(t.Context()))
	assert.Equal(t, "/mails/"+id, s.deskPost(draft, nil))
	require.NoError(t, sender.Deliver(t.Context()))

	require.Len(t, got[id], 2, "one mail, as text and as HTML")
	require.Len(t, got[id+"-copy1"], 2)
	assert.NotContains(t, got, id+"-copy2")
	for part := range 2 {
		assert.Contains(t, got[id][part], linkSecret+"alice")
		assert.Contains(t, got[id+"-copy1"][part], "#SBATCH")
		assert.NotContains(t, got[id+"-copy1"][part], linkSecret)
	}
	assert.NotContains(t, got[id][1], "<b>today")

	texts, err := store.MailTexts.All(t.Context(), s.Store)
	require.NoError(t, err)
	require.Greater(t, len(got), 2, "the monitor's own mail went too")
	for id, parts := range got {
		assert.Equal(t, linkInText.ReplaceAllString(parts[0], mail.HiddenLink), texts[id])
	}
	for who, status := range map[auth.Caller]int{alice: 200, chief: 200, leader: 404, mallory: 404} {
		reply := s.deskAsk(who, "GET /mails/"+id, "")
		assert.Equal(t, status, reply.Code, who)
		assert.Equal(t, status == 200, strings.Contains(reply.Body.String(), "We spoke &lt;b&gt;today"), who)
	}
	assert.Equal(t, 200, s.deskAsk(leader, "GET /mails/"+id+"-copy1", "").Code)
}

func TestTheHelpDesksFormsRefuseBadInput(t *testing.T) {
	s := emptySite(t)
	s.deskMail(nil)
	long := strings.Repeat("x", 2001)
	for _, c := range []struct{ line, body, words string }{
		{"POST /admin/users/bob/notes", "note=+", "the note is empty"},
		{"POST /admin/users/bob/notes", "note=" + long, "shorten it to 2000"},
		{"POST /admin/users/bob/exemption", "days=367", "from 1 to 366 days"},
		{"POST /admin/users/bob/exemption", "days=soon", "from 1 to 366 days"},
		{"POST /admin/users/nobody/advice", "message=", "needs a message"},
		{"POST /admin/users/bob/advice", "message=hi&copy=mallory", "leads no group of bob"},
		{"GET /admin/users/" + long, "", "1 to 128 bytes"},
		{"GET /admin/actions?action=explode", "", "action must be"},
	} {
		reply := s.deskAsk(chief, c.line, c.body)
		assert.Equal(t, http.StatusBadRequest, reply.Code, c.words)
		assert.Contains(t, reply.Body.String(), c.words)
	}
}

func TestTextStaysTextInTheHelpDesksPages(t *testing.T) {
	const nasty = `<script>"a\b%41@&?#`
	s := emptySite(t)
	sender := s.deskMail(mail.Discard)
	page := casePath(nasty)
	for range 2 {
		s.deskPost(page+"/notes", url.Values{"note": {nasty}})
		s.deskPost(page+"/exemption", url.Values{"days": {"1"}, "why": {nasty}})
	}
	notes, err := store.NotesOn(nasty).All(t.Context(), s.Store)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(notes), 3, "a double click adds one note; the two exemptions may end a minute apart")
	assert.GreaterOrEqual(t, len(notes), 2)

	alert := job.Alert{At: time.Now(), Advice: job.Advice{Kind: job.CPUUnder}, Action: job.Mail, Job: job.Job{ID: "7", User: nasty, Name: nasty}}
	b := store.Batch{Log: []job.Alert{alert}}
	b.PutMessage(store.Message{ID: "m1", User: nasty, Alerts: b.Log}, alert.At)
	require.NoError(t, s.Store.Apply(t.Context(), b))
	require.ErrorContains(t, sender.Deliver(t.Context()), "no address")
	draft := s.deskPost(page+"/advice", url.Values{"message": {nasty}})
	for _, address := range []string{page, page + "/advice", draft, "/mails/m1", "/admin/users", "/admin/outbox", "/admin/actions?user=" + url.QueryEscape(nasty)} {
		reply := s.deskAsk(chief, "GET "+address, "")
		assert.Equal(t, http.StatusOK, reply.Code, address)
		assert.NotContains(t, reply.Body.String(), "<script", address)
		assert.Contains(t, reply.Body.String(), `&lt;script&gt;&#34;a\b%41@`, address)
	}
}
