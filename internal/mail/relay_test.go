package mail

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
)

// strictRelay wants a full domain name in the greeting, and says so only at the recipient,
// as Postfix does.
type strictRelay struct {
	url string

	mu sync.Mutex
	// hangAt is the command that it never answers. "CONNECT" is its own greeting.
	hangAt    string
	greetings []string
	accepted  int
	// hung gets a value each time that it starts to hang.
	hung chan struct{}
}

func startRelay(t *testing.T, hangAt string) *strictRelay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r := &strictRelay{url: "smtp://" + listener.Addr().String(), hangAt: hangAt, hung: make(chan struct{}, 100)}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(t.Context(), func() { _ = conn.Close() })
			go r.serve(conn)
		}
	}()
	return r
}

func (r *strictRelay) recover() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hangAt = ""
}

func (r *strictRelay) serve(conn net.Conn) {
	defer conn.Close()
	lines := bufio.NewScanner(conn)
	name, inBody := "", false
	for line := "CONNECT"; ; line = lines.Text() {
		command, argument, _ := strings.Cut(line, " ")
		if command == "EHLO" {
			name = argument
		}
		if !inBody || line == "." {
			reply, hangs := r.answer(command, name)
			if hangs {
				r.hung <- struct{}{}
				_, _ = io.Copy(io.Discard, conn)
				return
			}
			fmt.Fprint(conn, reply, "\r\n")
			inBody = command == "DATA"
		}
		if !lines.Scan() {
			return
		}
	}
}

func (r *strictRelay) answer(command, name string) (reply string, hangs bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case command == r.hangAt:
		return "", true
	case command == "CONNECT":
		return "220 relay", false
	case command == "EHLO":
		r.greetings = append(r.greetings, name)
	case command == "RCPT" && !strings.Contains(name, "."):
		return "504 5.5.2 greeting is not a full domain name", false
	case command == "DATA":
		return "354 go on", false
	case command == ".":
		r.accepted++
	case command == "QUIT":
		return "221 bye", false
	}
	return "250 ok", false
}

func postmanWith(t *testing.T, r *strictRelay, change func(*config.Mail)) Sender {
	p := newSender(t, r.url, "alice", "bob")
	change(&p.Renderer.config.Mail)
	var err error
	p.Transport, err = p.Renderer.config.Transport()
	require.NoError(t, err)
	p.Readiness = NewReadiness(p.Renderer.config.Mail)
	return p
}

func TestARelayThatWantsAFullDomainNameTakesOurMail(t *testing.T) {
	for name, change := range map[string]func(*config.Mail){
		"with mail.domain": func(*config.Mail) {},
		"with no settings": func(c *config.Mail) { c.Domain = "" },
		"with mail.helo":   func(c *config.Mail) { c.Helo = "head.example.org" },
	} {
		t.Run(name, func(t *testing.T) {
			r := startRelay(t, "")
			p := postmanWith(t, r, change)
			require.NoError(t, p.Deliver(t.Context()))
			assert.Empty(t, p.waiting(t))
			assert.Equal(t, 2, r.accepted)
			if helo := string(p.Renderer.config.Helo); helo != "" {
				assert.Equal(t, []string{helo, helo}, r.greetings)
			}
		})
	}
}

func TestTheNameInOurGreeting(t *testing.T) {
	for _, c := range []struct {
		config         config.Mail
		hostname, want string
	}{
		{config.Mail{Domain: "example.edu"}, "head.hpc.example.org", "head.hpc.example.org"},
		{config.Mail{Domain: "example.edu"}, "head", "head.example.edu"},
		{config.Mail{Domain: "example.edu"}, "login_1.", "login-1.example.edu"},
		{config.Mail{From: "HPC <hpc@example.org>"}, "head", "head.example.org"},
		{config.Mail{Domain: "universität.de"}, "head", "head.localdomain"},
		{config.Mail{}, "head", "head.localdomain"},
		{config.Mail{}, "", "localhost.localdomain"},
		{config.Mail{Helo: "mx.example.org"}, "head.example.edu", "mx.example.org"},
	} {
		assert.Equal(t, c.want, Route{c.config}.helo(c.hostname))
	}
	var name config.HostName
	for _, bad := range []string{"head", "a b.example.org", "a.example.org\r\nRCPT", "-a.example.org"} {
		assert.ErrorContains(t, name.UnmarshalText([]byte(bad)), "full domain name", bad)
	}
}

func TestAHungRelayIsGivenUpAndIsNotReady(t *testing.T) {
	for hangAt, want := range map[string]error{
		"CONNECT": errNoGreeting, "EHLO": errNoGreeting, "NOOP": errStalled, "MAIL": errStalled, "RCPT": errStalled, "DATA": errStalled, ".": errStalled,
	} {
		t.Run(hangAt, func(t *testing.T) {
			t.Parallel()
			r := startRelay(t, hangAt)
			p := postmanWith(t, r, func(c *config.Mail) { c.Timeout = time.Second })
			require.ErrorIs(t, p.Deliver(t.Context()), want)
			assert.Len(t, r.hung, 1, "one message is enough to find out")
			outbox, err := p.Store.Outbox(t.Context())
			require.NoError(t, err)
			require.Len(t, outbox, 2)
			assert.Contains(t, outbox[1].Error, want.Error())
			require.ErrorIs(t, p.Readiness.Check(t.Context()), want)

			r.recover()
			require.NoError(t, p.Deliver(t.Context()))
			assert.Empty(t, p.waiting(t))
			assert.NoError(t, p.Readiness.Check(t.Context()))
		})
	}
}

// cancelWhenHung returns a context that ends once the relay hangs.
func cancelWhenHung(t *testing.T, r *strictRelay) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-r.hung
		cancel()
	}()
	return ctx
}

func TestAHungRelayDoesNotDelayAShutdownOrAProbe(t *testing.T) {
	patient := func(c *config.Mail) { c.Timeout = time.Hour }
	for _, hangAt := range []string{"CONNECT", "RCPT"} {
		r := startRelay(t, hangAt)
		p := postmanWith(t, r, patient)
		require.ErrorIs(t, p.Deliver(cancelWhenHung(t, r)), context.Canceled)
		assert.Equal(t, []string{"alice", "bob"}, p.waiting(t))
	}
	r := startRelay(t, "CONNECT")
	p := postmanWith(t, r, patient)
	require.ErrorIs(t, p.Readiness.Check(cancelWhenHung(t, r)), errNoGreeting)

	// A relay that has been seen to take longer than a probe waits is slow, not hung.
	p.Readiness.lastTook = time.Hour
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.NoError(t, p.Readiness.Check(ended))
}

func TestAMessageThatWasTakenIsNotRepeatedForAHungGoodbye(t *testing.T) {
	r := startRelay(t, "QUIT")
	p := postmanWith(t, r, func(c *config.Mail) { c.Timeout = time.Hour })
	assert.NoError(t, p.sendTo(cancelWhenHung(t, r), "id", Email{Subject: "s"}, "alice@example.edu"))
}

func TestDoctorsTrialNeedsMoreThanAnOpenPort(t *testing.T) {
	for hangAt, want := range map[string]error{"CONNECT": errNoGreeting, "MAIL": errStalled, "": nil} {
		t.Run(hangAt, func(t *testing.T) {
			t.Parallel()
			p := postmanWith(t, startRelay(t, hangAt), func(c *config.Mail) { c.Timeout = time.Second })
			assert.ErrorIs(t, p.Renderer.config.Try(t.Context(), ""), want)
		})
	}
}
