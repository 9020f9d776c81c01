package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/monitor"
	"jobcoach/store"
)

// Mailer is what the pages know of the server's own mail. Its zero value sends none.
type Mailer struct {
	// Renderer words previews, and is nil where that cannot be done.
	Renderer *mail.Renderer
	// Queued asks the monitor to deliver now, and is nil where it has no mail server.
	Queued chan<- struct{}
	// Ready tries the mail server. It may be nil.
	Ready func(context.Context) error
	// AdminsOnly says that they get the users' mail.
	AdminsOnly bool

	sending sync.Mutex
}

func (m *Mailer) signal() {
	select {
	case m.Queued <- struct{}{}:
	default: // A delivery is due already, or there is none.
	}
}

var everyCluster = api.ClusterChoice{}

func (s Session) preview(m store.Message) mail.Email {
	if s.Mailer.Renderer == nil {
		return mail.Email{}
	}
	email, err := s.Mailer.Renderer.Preview(m, time.Now())
	s.warn(err)
	return email
}

// ShownMail is a mail with its text, if the caller may read that.
type ShownMail struct {
	store.Mail
	Text string
}

// IsUnsent reports whether it is still in the outbox.
func (m ShownMail) IsUnsent() bool {
	return m.Delivery.State == job.Queued || m.Delivery.State == job.Refused
}

func (s Session) unsentMessages(ctx context.Context) ([]store.Message, error) {
	waiting, waitingErr := s.Store.Outbox(ctx)
	refused, refusedErr := s.Store.Refused(ctx)
	return slices.Concat(waiting, refused), cmp.Or(waitingErr, refusedErr)
}

func unsentRecord(m store.Message) store.Mail {
	return m.Record(job.Delivery{State: m.State(), At: m.Queued, Error: m.LastError()})
}

// findMail is zero for an unknown id. It reads the outbox first, since mail moves from there to the records.
func (s Session) findMail(ctx context.Context, id string) (ShownMail, error) {
	s, err := s.resolve(ctx)
	if err != nil {
		return ShownMail{}, err
	}
	found, err := gather(ctx, s, func(s Session) ([]ShownMail, error) {
		unsent, err := s.unsentMessages(ctx)
		if at := slices.IndexFunc(unsent, func(m store.Message) bool { return m.ID == id }); at >= 0 {
			email := s.preview(unsent[at])
			m := ShownMail{unsentRecord(unsent[at]), email.Text}
			m.Subject = email.Subject
			return []ShownMail{m}, err
		}
		record, recordErr := store.Mails.Get(ctx, s.Store, id)
		plain, textErr := store.MailTexts.Get(ctx, s.Store, id)
		return []ShownMail{{Mail: record, Text: plain}}, cmp.Or(err, recordErr, textErr)
	})
	for _, m := range found {
		if m.ID != "" {
			return m, err
		}
	}
	return ShownMail{}, err
}

// Mail returns one to an admin, and to the user whom it is for. They read only what was sent to them.
func (s Session) Mail(ctx context.Context, id string) (ShownMail, error) {
	m, err := s.On(everyCluster).findMail(ctx, id)
	if err != nil {
		return ShownMail{}, err
	}
	if m.ID == "" || !s.caller.Admin && m.User != s.caller.User {
		return ShownMail{}, notFound("there is no such mail; one is kept for as long as the monitor's log")
	}
	if !s.caller.Admin && m.Delivery.State != job.Sent {
		m.Subject, m.Text, m.To = "", "", nil
	}
	return m, nil
}

// mailsOf returns a user's mail, sent or not, and the copies of it.
func (s Session) mailsOf(ctx context.Context, user string) ([]store.Mail, error) {
	all, err := gather(ctx, s, func(s Session) (own []store.Mail, _ error) {
		unsent, unsentErr := s.unsentMessages(ctx)
		records, err := store.Mails.All(ctx, s.Store)
		for _, m := range unsent {
			if records[m.ID].ID == "" {
				records[m.ID] = unsentRecord(m)
			}
		}
		for _, m := range records {
			if m.User == user || m.CopyOf == user {
				own = append(own, m)
			}
		}
		return own, cmp.Or(unsentErr, err)
	})
	slices.SortFunc(all, func(a, b store.Mail) int { return cmp.Or(b.Queued.Compare(a.Queued), cmp.Compare(a.ID, b.ID)) })
	return all, err
}

// MailTrouble says why no mail can go from this server now, or is "". It needs no message to have been tried.
func (s Session) MailTrouble(ctx context.Context) string {
	const timeout = 2 * time.Second
	switch {
	case !s.caller.Admin:
		return ""
	case s.Mailer.Queued == nil:
		return "this server has no mail server: set mail.url in its settings"
	case s.Mailer.Ready == nil:
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := s.Mailer.Ready(ctx); err != nil {
		return "the mail server cannot be used: " + err.Error()
	}
	return ""
}

// RetryMail puts a refused message back, or all of them for the id "", and has the outbox delivered.
func (s Session) RetryMail(ctx context.Context, id string) error {
	defer s.Mailer.signal()
	isWanted := func(m store.Message) bool { return m.State() == job.Refused && (id == "" || m.ID == id) }
	return s.changeOutbox(ctx, isWanted, (*monitor.Monitor).RetryMail)
}

// DropMail deletes an unsent message. It does nothing for one that has left the outbox.
func (s Session) DropMail(ctx context.Context, id string) error {
	return s.changeOutbox(ctx, func(m store.Message) bool { return m.ID == id }, (*monitor.Monitor).DropMail)
}

// changeOutbox works under the lease of each message's monitor, so that none is changed while it is being sent.
func (s Session) changeOutbox(ctx context.Context, isWanted func(store.Message) bool,
	change func(*monitor.Monitor, context.Context, []string) ([]store.Message, error),
) error {
	if err := s.requireAdmin(); err != nil {
		return err
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return err
	}
	_, err = gather(ctx, s, func(s Session) ([]store.Message, error) {
		unsent, err := s.unsentMessages(ctx)
		var ids []string
		for _, m := range unsent {
			if isWanted(m) {
				ids = append(ids, m.ID)
			}
		}
		if err != nil || len(ids) == 0 {
			return nil, err
		}
		// The server's own monitor delivers, and has warned of the store's risks.
		m := &monitor.Monitor{Store: s.Store, Logger: slog.New(slog.DiscardHandler), Deliver: func(context.Context) error { return nil }}
		return change(m, ctx, ids)
	})
	switch {
	case errors.Is(err, monitor.ErrNoMessage):
		return nil // It went while we waited for the lease.
	case errors.Is(err, store.ErrLocked) || errors.Is(err, store.ErrLeased):
		return invalid("the monitor is in the middle of a pass or a delivery; try again in a minute")
	}
	return err
}
