package mail

import (
	"fmt"
	"io"
	"net"
	netmail "net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func write(t *testing.T, settings config.Mail, alerts ...job.Alert) Email {
	return writeUnder(t, "", settings, alerts...)
}

func writeUnder(t *testing.T, policy config.Policy, settings config.Mail, alerts ...job.Alert) Email {
	w, err := NewRenderer(settings)
	require.NoError(t, err)
	w.Policy = policy
	email, err := w.Write(store.Message{User: "alice", Alerts: alerts}, noon)
	require.NoError(t, err)
	email.Text = oneLine(email.Text)
	return email
}

func TestEveryMailHasItsParts(t *testing.T) {
	for _, kind := range job.Kinds[:slices.Index(job.Kinds, job.Held)] {
		a := jobtest.Alert("alice", kind)
		a.Edits = []job.Edit{{Line: 2, Before: "#SBATCH -c 8", After: "#SBATCH -c 2"}}
		email := writeUnder(t, config.Strict, config.Mail{MonitorURL: "https://hpc.example.edu/{node}?job={id}"}, a)
		calc := map[string]string{"cpu": "calccpu 7", "mem": "calcmem 7"}[string(kind[:3])]
		for _, want := range []string{
			"n1", "alice", "1 h", "Unused", "Suggested", "sacct -j 7", calc,
			"https://hpc.example.edu/n1?job=7", "automated", "#SBATCH -c 8", "#SBATCH -c 2",
		} {
			assert.Contains(t, email.Text, want, kind)
			assert.Contains(t, email.HTML, want, kind)
		}
		assert.NotContains(t, email.Text, "tolerated")
	}
	assert.Contains(t, write(t, config.Mail{OveruseTolerated: true}, jobtest.Alert("alice", job.CPUOver)).Text, "tolerated")
}

func TestAWarningStatesItsDeadlineAndHowToObject(t *testing.T) {
	a := jobtest.Alert("alice", job.CPUUnder)
	a.Action, a.Grace, a.Job.State = job.Warn, 1800, job.Running
	email := write(t, config.Mail{}, a)
	assert.Equal(t, "fit will be restarted soon with 2 cores, not 8 (job 7)", email.Subject)
	assert.Contains(t, email.Text, "at 12:30 UTC on Wednesday 4 March")
	assert.Contains(t, email.Text, "jobcoach keep 7")
	assert.Contains(t, email.HTML, "jobcoach resize 7")
}

func TestUsersTextStaysText(t *testing.T) {
	a := jobtest.Alert("alice", job.CPUUnder)
	a.Job.Name, a.Job.ID = "<b>{{.User}}\x1b[2J", "7\r\nBcc: all@example.edu"
	a.Edits = []job.Edit{{Line: 2, Before: "<script>alert(1)</script>", After: "x"}}
	email := write(t, config.Mail{}, a)
	assert.NotContains(t, email.HTML, "<script>")
	assert.NotContains(t, email.HTML, "<b>")
	assert.Contains(t, email.Text, `<b>{{.User}}\x1b[2J`)
	assert.NotRegexp(t, `[\r\n]`, email.Subject)
}

func TestADigestFoldsSimilarJobsAndTeachesOnce(t *testing.T) {
	alerts := []job.Alert{jobtest.Alert("alice", job.CPUUnder), jobtest.Alert("alice", job.CPUUnder)}
	alerts[1].SuggestedCores = 3
	for i := range 20 {
		alerts = append(alerts, jobtest.Alert("alice", job.MemUnder))
		alerts[2+i].Job.Name = fmt.Sprintf("run-%c", 'a'+i)
	}
	email := write(t, config.Mail{}, alerts...)
	assert.Equal(t, "fit: ask for 3 cores, not 8 (job 7), and 20 more", email.Subject)
	assert.Contains(t, email.Text, "would do with 3 cores. The same holds for 2 of your recent jobs")
	assert.Equal(t, 1, strings.Count(email.Text, "Cores that a job reserves are closed"))
	assert.Contains(t, email.Text, "There are 9 more")
}

func folderWith(t *testing.T, name, content string) config.Mail {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	return config.Mail{Templates: folder}
}

func TestSiteTemplates(t *testing.T) {
	email := write(t, folderWith(t, "cpu_under.txt", "\ufeff{{define \"lesson\"}}Ask us,\r\n{{.User}}.{{end}}"), jobtest.Alert("alice", job.CPUUnder))
	assert.Contains(t, email.HTML, "Ask us, alice.")
	assert.Equal(t, "fit: ask for 2 cores, not 8 (job 7)", email.Subject)
	assert.Equal(t, "Hi alice", write(t, folderWith(t, "mail.txt", "Hi {{.User}}"), jobtest.Alert("alice", job.CPUUnder)).Text)

	for want, settings := range map[string]config.Mail{
		"cpu_over.txt:1":            folderWith(t, "cpu_over.txt", `{{define "lesson"}}{{if}}`),
		"can't evaluate field Nope": folderWith(t, "mail.html", `{{.Nope}}`),
		"is not one of":             folderWith(t, "cpu-under.txt", "x"),
		"defines no part":           folderWith(t, "cpu_over.txt", "x"),
	} {
		_, err := NewRenderer(settings)
		assert.ErrorContains(t, err, want)
	}

	w, err := NewRenderer(folderWith(t, "mail.txt", `{{if .User}}{{.Nope}}{{end}}`))
	require.NoError(t, err)
	email, err = w.Write(store.Message{User: "alice", Alerts: []job.Alert{jobtest.Alert("alice", job.CPUOver)}}, noon)
	require.ErrorContains(t, err, "built-in wording was sent")
	assert.Contains(t, email.Text, "Hello alice")
}

func newSender(t *testing.T, url string, users ...string) Sender {
	settings := config.Mail{Domain: "example.edu"}
	require.NoError(t, settings.URL.UnmarshalText([]byte(url)))
	p := Sender{Now: func() time.Time { return noon }}
	var err error
	p.Renderer, err = NewRenderer(settings)
	require.NoError(t, err)
	p.Transport, err = Route{settings}.Transport()
	require.NoError(t, err)
	p.Store, err = backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Store.(store.Store).Close()) })
	var batch store.Batch
	for i, user := range users {
		id := fmt.Sprint("m", i)
		batch.Outbox.Put(id, store.Message{ID: id, User: user, Receipt: "got/" + user, Alerts: []job.Alert{jobtest.Alert(user, job.CPUUnder)}})
	}
	require.NoError(t, p.Store.Apply(t.Context(), batch))
	return p
}

func (p Sender) waiting(t *testing.T) (users []string) {
	outbox, err := p.Store.Outbox(t.Context())
	require.NoError(t, err)
	for _, m := range outbox {
		users = append(users, m.User)
	}
	return users
}

// relay accepts mail, except for the recipients that it has a code for.
type relay struct {
	refusals map[string]*smtp.SMTPError
	received chan string
}

func (relay) Mail(string, *smtp.MailOptions) error { return nil }
func (relay) Reset()                               {}
func (relay) Logout() error                        { return nil }

func (r relay) Rcpt(to string, _ *smtp.RcptOptions) error {
	if refusal, ok := r.refusals[to]; ok {
		return refusal
	}
	return nil
}

func (r relay) Data(body io.Reader) error {
	message, err := netmail.ReadMessage(body)
	if err == nil {
		r.received <- message.Header.Get("To")
	}
	return err
}

func TestAServerThatIsDownLosesNothing(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())
	p := newSender(t, "smtp://"+address, "gone", "full", "relayed", "a\nb", "alice")
	require.ErrorContains(t, p.Deliver(t.Context()), "the outbox keeps 5 messages")

	r := relay{received: make(chan string, 10), refusals: map[string]*smtp.SMTPError{
		"gone@example.edu":    {Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "no such user"},
		"full@example.edu":    {Code: 452, EnhancedCode: smtp.EnhancedCode{4, 2, 2}, Message: "mailbox full"},
		"relayed@example.edu": {Code: 554, EnhancedCode: smtp.EnhancedCode{5, 7, 1}, Message: "relay access denied"},
	}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return r, nil }))
	listener, err = net.Listen("tcp", address)
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	require.ErrorContains(t, p.Deliver(t.Context()), "a mail to gone was refused for good")
	require.ErrorContains(t, p.Deliver(t.Context()), "a mail to full will be tried again")
	require.Len(t, r.received, 1)
	assert.Equal(t, "<alice@example.edu>", <-r.received)
	assert.Equal(t, []string{"full", "relayed"}, p.waiting(t))
	state, err := p.Store.(store.Store).Load(t.Context())
	require.NoError(t, err)
	assert.Len(t, state.Marks, 1)
	assert.Equal(t, noon, state.Marks["got/alice"].At)
}

func TestFileAndSendmail(t *testing.T) {
	folder := t.TempDir()
	sendmail := filepath.Join(folder, "sendmail")
	require.NoError(t, os.WriteFile(sendmail, []byte("#!/bin/sh\necho 'a mere warning' >&2\ncat > \"$0.eml\"\n"), 0o700))
	for url, file := range map[string]string{"file:" + folder + "/new": "new/m0.eml", "sendmail:" + sendmail: "sendmail.eml"} {
		p := newSender(t, url, "alice")
		require.NoError(t, p.Deliver(t.Context()))
		assert.Empty(t, p.waiting(t))
		content, err := os.ReadFile(filepath.Join(folder, file))
		require.NoError(t, err)
		message, err := netmail.ReadMessage(strings.NewReader(string(content)))
		require.NoError(t, err)
		assert.Equal(t, "fit: ask for 2 cores, not 8 (job 7)", message.Header.Get("Subject"))
		assert.Contains(t, message.Header.Get("Content-Type"), "multipart/alternative")
	}
	p := newSender(t, "sendmail:/bin/false", "alice")
	require.Error(t, p.Deliver(t.Context()))
	assert.Equal(t, []string{"alice"}, p.waiting(t))
}
