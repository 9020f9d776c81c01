package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	gomail "github.com/wneessen/go-mail"

	"jobcoach/store"
)

// sentMail is a mail as it went, but for its links that sign in.
type sentMail struct {
	Email
	to []string
}

func (r *round) send(ctx context.Context, message store.Message, personal *Note) (sentMail, error) {
	to, err := r.recipients(message)
	if err != nil {
		return sentMail{}, err
	}
	now := r.Now()
	email, err := r.Renderer.writeWith(message, personal, now)
	if err != nil {
		r.problems = append(r.problems, err)
	}
	kept, _ := r.Renderer.withoutLinks().writeWith(message, personal, now) // Its error is the same.
	if r.Renderer.config.AdminsOnly && !isForAdmins(message) {
		prefix := "[for " + shown(message.User) + "] "
		email.Subject = prefix + email.Subject
		kept.Subject = prefix + kept.Subject
	}
	return sentMail{kept, to}, r.sendToAny(ctx, message.ID, email, to)
}

// sendToAny tries the admins one by one after a refusal, since one dead address
// fails the mail for all.
func (r *round) sendToAny(ctx context.Context, id string, email Email, to []string) error {
	err := r.sendTo(ctx, id, email, to...)
	if _, isRefusal := errors.AsType[rejected](err); !isRefusal || len(to) < 2 {
		return err
	}
	var failures []error
	for _, admin := range to {
		if err := r.sendTo(ctx, id, email, admin); err != nil {
			failures = append(failures, fmt.Errorf("the admin %s missed a mail: %w", admin, err))
		}
	}
	if len(failures) < len(to) {
		r.problems = append(r.problems, failures...)
		return nil
	}
	// While any of them may yet take it, it stays in the outbox.
	for _, failure := range failures {
		if refusal, _ := errors.AsType[rejected](failure); !refusal.permanent {
			return errors.Unwrap(failure)
		}
	}
	return err
}

func (s Sender) sendTo(ctx context.Context, id string, email Email, to ...string) error {
	settings := s.Renderer.config
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(m.From(settings.from()), m.To(to...)); err != nil || len(to) == 0 {
		return rejected{cmp.Or(err, errors.New("mail.admins is empty")), true}
	}
	if settings.ReplyTo != "" {
		if err := m.ReplyTo(string(settings.ReplyTo)); err != nil {
			return err
		}
	}
	m.Subject(email.Subject)
	m.SetDateWithValue(s.Now())
	m.SetMessageIDWithValue(id + "@" + settings.domain())
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	m.SetBodyString(gomail.TypeTextPlain, email.Text)
	m.AddAlternativeString(gomail.TypeTextHTML, email.HTML)
	return store.WithLease(ctx, func(ctx context.Context) error { return s.Transport(ctx, id, m) })
}
