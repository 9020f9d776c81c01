package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"os"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"jobcoach/internal/config"
	"jobcoach/internal/text"
)

var (
	// errNoGreeting is a server that takes a connection, and then says nothing.
	errNoGreeting = errors.New("the mail server did not greet us")
	// errStalled is a server or program that stopped answering in the middle of a message.
	errStalled = errors.New("the mail server stopped answering")
)

// greetingTimeout covers connecting, the greeting, TLS and the password.
func (c Route) greetingTimeout() time.Duration { return cmp.Or(c.Timeout, 10*time.Second) }

// messageTimeout is longer, since a server may scan a message before it answers.
func (c Route) messageTimeout() time.Duration { return 3 * c.greetingTimeout() }

var notInHostName = text.Pattern(`[^A-Za-z0-9.-]`)

// helo returns the name to greet a relay with. Many refuse one that has no domain.
func (c Route) helo(hostname string) string {
	host := strings.Trim(notInHostName().ReplaceAllString(hostname, "-"), ".-")
	names := []string{string(c.Helo), host}
	if c.Domain != "" {
		names = append(names, host+"."+string(c.Domain))
	}
	if from, err := netmail.ParseAddress(string(c.From)); err == nil {
		names = append(names, host+"."+from.Address[strings.LastIndex(from.Address, "@")+1:])
	}
	for _, name := range append(names, host+".localdomain") {
		if config.IsFullDomainName(name) {
			return name
		}
	}
	return "localhost.localdomain"
}

func (c Route) client() (*gomail.Client, error) {
	server := c.URL.Server
	hostname, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	// Our own, shorter limits come first, since their errors say what happened.
	options := []gomail.Option{gomail.WithTimeout(2 * c.messageTimeout()), gomail.WithHELO(c.helo(hostname))}
	port, policy := 25, gomail.TLSOpportunistic
	if server.User != nil {
		password, err := c.password()
		if err != nil {
			return nil, err
		}
		policy = gomail.TLSMandatory
		options = append(options, gomail.WithSMTPAuth(gomail.SMTPAuthAutoDiscover),
			gomail.WithUsername(server.User.Username()), gomail.WithPassword(password))
	} else if server.Hostname() == "localhost" || net.ParseIP(server.Hostname()).IsLoopback() {
		// A local relay's certificate is rarely valid, and protects nothing.
		policy = gomail.NoTLS
	}
	if server.Scheme == "smtps" {
		port = 465
		options = append(options, gomail.WithSSL())
	}
	if given, err := strconv.Atoi(server.Port()); err == nil {
		port = given
	}
	client, err := gomail.NewClient(server.Hostname(), append(options, gomail.WithTLSPolicy(policy), gomail.WithPort(port))...)
	if err != nil {
		return nil, fmt.Errorf("mail.url: %w", err)
	}
	return client, nil
}

// dial gives up when ctx ends. The library heeds a context only until it has connected,
// so it is left to run into its own timeout.
func (c Route) dial(ctx context.Context, client *gomail.Client) (*smtp.Client, error) {
	timeout := c.greetingTimeout()
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w within %s (mail.timeout)", errNoGreeting, timeout))
	defer cancel()
	type result struct {
		session *smtp.Client
		err     error
	}
	dialled := make(chan result)
	go func() {
		session, err := client.DialToSMTPClientWithContext(ctx)
		select {
		case dialled <- result{session, err}:
		case <-ctx.Done():
			if err == nil {
				_ = session.Close()
			}
		}
	}()
	select {
	case r := <-dialled:
		return r.session, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// withSession hangs up when ctx ends or the work takes too long.
func (c Route) withSession(ctx context.Context, client *gomail.Client, work func(*smtp.Client) error) error {
	session, err := c.dial(ctx, client)
	if err != nil {
		return err
	}
	// The session's own Close would wait for the command that hangs.
	connection := session.Text
	defer connection.Close()
	ctx, cancel := c.limitMessage(ctx)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	err = work(session)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_ = session.Quit() // A failed goodbye must not send a message twice.
	return err
}

func (c Route) limitMessage(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := c.messageTimeout()
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w for %s (three times mail.timeout)", errStalled, timeout))
}

func (c Route) toServer() (Transport, error) {
	client, err := c.client()
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, _ string, m *gomail.Msg) error {
		err := c.withSession(ctx, client, func(session *smtp.Client) error { return client.SendWithSMTPClient(session, m) })
		if m.IsDelivered() {
			return nil
		}
		// A refused sender or relay is the site's settings, not this message.
		refusal, isRefusal := errors.AsType[*gomail.SendError](err)
		if isRefusal && refusal.ErrorCode() > 0 && (refusal.Reason == gomail.ErrSMTPRcptTo || refusal.Reason == gomail.ErrSMTPDataClose) {
			return rejected{errors.New(serverReply(refusal)), isAboutRecipient(refusal)}
		}
		return err
	}, nil
}

// serverReply drops what the library adds after the server's words.
func serverReply(refusal *gomail.SendError) string {
	reply, _, _ := strings.Cut(refusal.Error(), ", affected ")
	return reply
}

// Exim gives no enhanced code such as 5.7.1, and Postfix refuses a sender or a greeting
// only at the recipient, so the words count too.
var (
	siteError = text.Pattern(`(?i)\b5\.7\.\d|\b(relay|sender|authenticat|helo\b|ehlo\b|greeting)`)
	addresses = text.Pattern(`\S*@\S*`)
)

// isAboutRecipient tells "no such user" from a permanent refusal that the site
// can fix, such as "relay not permitted" or "authentication required".
func isAboutRecipient(refusal *gomail.SendError) bool {
	code := refusal.ErrorCode()
	return code >= 550 && code <= 554 && !siteError().MatchString(addresses().ReplaceAllString(refusal.Error(), ""))
}

// checkServer goes through the greeting, TLS and the password, and names the sender.
func (c Route) checkServer(ctx context.Context) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	from, err := netmail.ParseAddress(c.from())
	if err != nil {
		return fmt.Errorf("mail.from: %w", err)
	}
	return c.withSession(ctx, client, func(session *smtp.Client) error { return session.Mail("<" + from.Address + ">") })
}
