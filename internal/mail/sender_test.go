package mail

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
)

// fixture takes the mail of a sender, except where a recipient has a refusal.
type fixture struct {
	Sender
	refusals map[string]rejected
	sent     []sent
}

type sent struct {
	id, subject, text string
	to, replyTo       []string
}

var (
	noSuchUser  = rejected{errors.New("no such user"), true}
	mailboxFull = rejected{errors.New("mailbox full"), false}
)

func newFixture(t *testing.T, settings config.Mail, users ...string) *fixture {
	o := &fixture{Sender: newSender(t, "file:unused", users...)}
	o.Renderer.config = Route{settings}
	o.Transport = func(_ context.Context, id string, m *gomail.Msg) error {
		one := sent{id: id, subject: m.GetGenHeader(gomail.HeaderSubject)[0], replyTo: m.GetAddrHeaderString(gomail.HeaderReplyTo)}
		for _, to := range m.GetTo() {
			if refusal, ok := o.refusals[to.Address]; ok {
				return refusal
			}
			one.to = append(one.to, to.Address)
		}
		plain, err := m.GetParts()[0].GetContent()
		one.text = oneLine(string(plain))
		o.sent = append(o.sent, one)
		return err
	}
	return o
}

func (o *fixture) recipients() (all []string) {
	for _, m := range o.sent {
		all = append(all, m.to...)
	}
	return all
}

func (o *fixture) queue(t *testing.T, m store.Message) {
	var batch store.Batch
	batch.Outbox.Put(m.ID, m)
	require.NoError(t, o.Store.Apply(t.Context(), batch))
}

func (o *fixture) receipts(t *testing.T) map[string]store.Mark {
	state, err := o.Store.(store.Store).Load(t.Context())
	require.NoError(t, err)
	return state.Marks
}

func TestTheMapComesBeforeTheDomain(t *testing.T) {
	settings := config.Mail{Domain: "example.edu", Addresses: map[string]config.Address{"alice": "A. Jones <aj@example.org>", "odd name": "odd@example.org"}}
	o := newFixture(t, settings, "alice", "bob", "carol@ad.example.edu", "odd name")
	require.NoError(t, o.Deliver(t.Context()))
	assert.Equal(t, []string{"aj@example.org", "bob@example.edu", "carol@ad.example.edu", "odd@example.org"}, o.recipients())
	assert.Len(t, o.receipts(t), 4)
}

func TestReplyTo(t *testing.T) {
	for address, want := range map[config.Address][]string{"": nil, "help@example.edu": {"<help@example.edu>"}} {
		o := newFixture(t, config.Mail{ReplyTo: address}, "alice")
		require.NoError(t, o.Deliver(t.Context()))
		require.Len(t, o.sent, 1)
		assert.ElementsMatch(t, want, o.sent[0].replyTo)
	}
}

var admins = []config.Address{"ann@example.edu", "ben@example.edu"}

func TestAdminsOnlyWarnsNobody(t *testing.T) {
	o := newFixture(t, config.Mail{Admins: admins, AdminsOnly: true}, "alice")
	require.NoError(t, o.Deliver(t.Context()))
	assert.Equal(t, []string{"ann@example.edu", "ben@example.edu"}, o.recipients())
	assert.Equal(t, "[for alice] fit: ask for 2 cores, not 8 (job 7)", o.sent[0].subject)
	assert.Empty(t, o.waiting(t))
	assert.Empty(t, o.receipts(t), "a receipt would let the job be stopped")
	assert.ErrorContains(t, (&config.Mail{AdminsOnly: true}).Check(), "needs admins")
}

func TestANoticeGoesToTheAdminsAlone(t *testing.T) {
	o := newFixture(t, config.Mail{Admins: admins}, "alice")
	notice := store.Message{ID: "n", Notice: "job 7: <b>stopping</b> it failed"}
	o.queue(t, notice)
	require.NoError(t, o.Deliver(t.Context()))
	require.Len(t, o.sent, 2)
	assert.Equal(t, []string{"alice@localhost"}, o.sent[0].to)
	assert.Equal(t, []string{"ann@example.edu", "ben@example.edu"}, o.sent[1].to)
	assert.Equal(t, "jobcoach needs a look: "+notice.Notice, o.sent[1].subject)
	email, err := o.Renderer.Write(notice, noon)
	require.NoError(t, err)
	assert.NotContains(t, email.HTML, "<b>")
}

func TestRefusalsMakeOneNoticeARound(t *testing.T) {
	o := newFixture(t, config.Mail{Admins: admins}, "full", "gone", "left")
	o.refusals = map[string]rejected{"full@localhost": mailboxFull, "gone@localhost": noSuchUser, "left@localhost": noSuchUser}
	require.ErrorContains(t, o.Deliver(t.Context()), "a mail to left was refused for good")
	require.ErrorContains(t, o.Deliver(t.Context()), "a mail to full will be tried again")
	require.Len(t, o.sent, 1)
	assert.Contains(t, o.sent[0].text, "a mail to gone was refused for good, and is set aside: no such user; so is one to left")

	// Under the first one's id, a later notice would be dropped as a repeat.
	o.queue(t, store.Message{ID: "later", User: "gone", Alerts: everyKind()[:1]})
	require.Error(t, o.Deliver(t.Context()))
	delete(o.refusals, "full@localhost")
	require.NoError(t, o.Deliver(t.Context()))
	require.Len(t, o.sent, 3)
	assert.Equal(t, []string{"full@localhost"}, o.sent[1].to)
	assert.NotEqual(t, o.sent[0].id, o.sent[2].id)
	assert.Empty(t, o.waiting(t))
}

func TestAdminsWhoAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		refusals      map[string]rejected
		problem       string
		reached, kept []string
	}{
		"one": {map[string]rejected{"ann@example.edu": noSuchUser}, "the admin ann@example.edu missed a mail", []string{"ben@example.edu"}, nil},
		"all for now": {
			map[string]rejected{"ann@example.edu": noSuchUser, "ben@example.edu": mailboxFull},
			"a mail to the admins will be tried again", nil, []string{""},
		},
		"all for good": {
			map[string]rejected{"ann@example.edu": noSuchUser, "ben@example.edu": noSuchUser},
			"a mail to the admins was refused for good", nil, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newFixture(t, config.Mail{Admins: admins})
			o.refusals = c.refusals
			o.queue(t, store.Message{ID: "n", Notice: "trouble"})
			require.ErrorContains(t, o.Deliver(t.Context()), c.problem)
			assert.Equal(t, c.reached, o.recipients())
			assert.Equal(t, c.kept, o.waiting(t))
		})
	}
}

func TestADirectoryThatIsDownHoldsOnlyTheMailThatNeedsIt(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	calls := make(chan struct{}, 10)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			calls <- struct{}{}
			_ = conn.Close()
		}
	}()
	o := newFixture(t, config.Mail{
		Domain: "example.edu", Admins: admins[:1], Addresses: map[string]config.Address{"carol": "c@example.org"},
		LDAP: &config.Directory{URL: "ldap://" + listener.Addr().String(), Base: "dc=example"},
	}, "alice", "bob", "carol")
	o.queue(t, store.Message{ID: "n", Notice: "trouble"})
	require.ErrorContains(t, o.Deliver(t.Context()), "the outbox keeps 2 messages: asking ldap://")
	assert.Equal(t, []string{"c@example.org", "ann@example.edu"}, o.recipients())
	assert.Equal(t, []string{"alice", "bob"}, o.waiting(t))
	assert.Len(t, calls, 1)
}

func TestDirectorySettings(t *testing.T) {
	const server = "ldaps://ldap.example.edu"
	require.NoError(t, CheckDirectory(&config.Directory{URL: server, Base: "dc=example"}))
	for d, want := range map[config.Directory]string{
		{URL: "ldap.example.edu", Base: "dc=example"}: "give url",
		{URL: server}: "and base",
		{URL: server, Base: "dc=example", Filter: "(uid=alice)"}: "write the filter",
		{URL: server, Base: "dc=example", Filter: "(uid={user}"}: "write the filter",
		{URL: server, Base: "dc=example", BindDN: "cn=reader"}:   "go together",
	} {
		assert.ErrorContains(t, CheckDirectory(&d), want)
	}
}

func TestAWarningWaitsUntilTheTimeIsKnown(t *testing.T) {
	o, known := newFixture(t, config.Mail{Domain: "example.edu"}, "alice"), false
	outbox, err := o.Store.Outbox(t.Context())
	require.NoError(t, err)
	o.queue(t, store.Message{ID: "warning", User: "bob", Alerts: outbox[0].Alerts, Receipt: "receipt"})
	plain := outbox[0]
	plain.Receipt = ""
	o.queue(t, plain)
	o.KnowsTime = func() bool { return known }
	require.NoError(t, o.Deliver(t.Context()))
	assert.Equal(t, []string{"alice@example.edu"}, o.recipients())
	known = true
	require.NoError(t, o.Deliver(t.Context()))
	assert.Equal(t, []string{"alice@example.edu", "bob@example.edu"}, o.recipients())
}

func TestALongDigestShowsEveryKindOfAdvice(t *testing.T) {
	var alerts []job.Alert
	for i := range 20 {
		a := jobtest.Alert("alice", job.MemUnder)
		a.Job.Name = fmt.Sprintf("run-%c", 'a'+i)
		alerts = append(alerts, a)
	}
	email := write(t, config.Mail{}, append(alerts, jobtest.Alert("alice", job.CPUUnder))...)
	assert.Contains(t, email.Text, "12. fit: ask for 2 cores, not 8")
	assert.Contains(t, email.Text, "There are 9 more")
}
