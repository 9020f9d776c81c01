package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/metrics"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// Sender delivers the outbox. A message leaves it only after it was handed
// over, so a crash can repeat a mail but never lose one.
type Sender struct {
	Renderer  *Renderer
	Store     Outbox
	Transport Transport
	Now       func() time.Time
	// KnowsTime, if set, keeps warnings in the outbox while it is false: they name a deadline.
	KnowsTime func() bool
	// Notes, if set, adds to advice and reports, which meanwhile stay in the outbox.
	Notes NoteSource
	// Readiness, if set, hears of a server that hangs.
	Readiness *Readiness
}

const (
	// maxRound keeps a slow server from holding the store's lease for long.
	maxRound = 2 * time.Minute
	// shortRound is for one between passes.
	shortRound = time.Second
	// maxWarningAge is how long after a pass checked its job a warning may still go.
	maxWarningAge  = 15 * time.Minute
	maxErrorLength = 500
)

// round is one attempt at the whole outbox.
type round struct {
	Sender
	addresses addressBook
	counters  *metrics.Round
	problems  []error
	// notice tells the admins of all that this round has set aside.
	notice store.Message
}

// Deliver sends what it can, including refused mail whose address has changed. The error
// describes what is left.
func (s Sender) Deliver(ctx context.Context) error {
	r := s.newRound()
	if err := r.requeueReaddressed(ctx); err != nil {
		return err
	}
	return r.deliver(ctx, maxRound)
}

// DeliverDue is Deliver for a moment. If that was too short, it signals Notes.
func (s Sender) DeliverDue(ctx context.Context) error { return s.newRound().deliver(ctx, shortRound) }

func (s Sender) newRound() *round {
	return &round{Sender: s, addresses: addressBook{Route: s.Renderer.config, found: map[string]string{}}}
}

// requeueReaddressed puts a refused message back if it would now go somewhere else.
func (r *round) requeueReaddressed(ctx context.Context) error {
	refused, err := r.Store.Refused(ctx)
	if err != nil {
		return err
	}
	var batch store.Batch
	for _, message := range refused {
		to, err := r.recipients(message)
		if err == nil && strings.Join(to, ", ") != message.Address {
			batch.PutMessage(message.Requeued(), r.Now())
		}
	}
	if len(batch.Outbox) == 0 {
		return nil
	}
	return r.Store.Apply(ctx, batch)
}

func (r *round) deliver(ctx context.Context, length time.Duration) error {
	outbox, err := r.Store.Outbox(ctx)
	if err != nil {
		return err
	}
	r.counters, err = metrics.StartRound(ctx, r.Store, outbox)
	if err != nil {
		return err
	}
	outbox = slices.DeleteFunc(outbox, r.mustWait)
	var notes map[string]*Note
	if r.Notes != nil {
		outbox, notes, err = r.Notes.Collect(outbox, r.Now())
		r.problems = append(r.problems, err)
	}
	// A month's thousands of reports must not hold up a warning.
	reports := slices.DeleteFunc(slices.Clone(outbox), func(m store.Message) bool { return !isReport(m) })
	outbox = append(slices.DeleteFunc(outbox, isReport), reports...)
	err = r.sendAll(ctx, outbox, notes, time.Now().Add(length))
	r.Readiness.noteRound(err)
	return errors.Join(append(r.problems, err)...)
}

// mustWait holds back a warning whose deadline or whose job could be wrong by now.
func (r *round) mustWait(m store.Message) bool {
	if m.Receipt != "" && r.KnowsTime != nil && !r.KnowsTime() {
		return true
	}
	return m.IsWarning() && r.Now().Sub(m.Checked) > maxWarningAge
}

// sendAll stops at a failure that the other messages would meet too.
func (r *round) sendAll(ctx context.Context, outbox []store.Message, notes map[string]*Note, until time.Time) error {
	var unaddressed []store.Message
	for i, message := range outbox {
		if time.Now().After(until) {
			if r.Notes != nil {
				r.Notes.Signal()
			}
			break
		}
		sent, err := r.send(ctx, message, notes[message.ID])
		_, isRefusal := errors.AsType[rejected](err)
		switch {
		case err == nil || isRefusal:
			if err := r.recordAnswer(ctx, message, sent, err); err != nil {
				return err
			}
		case errors.Is(err, r.addresses.down):
			unaddressed = append(unaddressed, message)
		default:
			left := fmt.Errorf("cannot send mail, so the outbox keeps %s: %w", text.Count(len(outbox)-i+len(unaddressed), "message"), err)
			return errors.Join(r.addresses.down, left, r.recordOutage(ctx, outbox[i:], err), r.counters.Unanswered(ctx))
		}
	}
	if len(unaddressed) == 0 {
		return nil
	}
	left := fmt.Errorf("the outbox keeps %s: %w", text.Count(len(unaddressed), "message"), r.addresses.down)
	return errors.Join(left, r.recordOutage(ctx, unaddressed, r.addresses.down))
}

// recordAnswer stores that a message was taken, or else the refusal.
func (r *round) recordAnswer(ctx context.Context, message store.Message, sent sentMail, answer error) error {
	var batch store.Batch
	refusal, _ := errors.AsType[rejected](answer)
	switch {
	case answer == nil && r.Renderer.config.AdminsOnly:
		batch.MarkSentToAdmins(message, r.Now())
	case answer == nil:
		batch.MarkSent(message, r.Now())
	case refusal.permanent:
		r.setAside(message, answer, &batch)
	default:
		batch.PutMessage(failed(message, answer), r.Now())
		r.problems = append(r.problems, fmt.Errorf("a mail to %s will be tried again: %w", recipient(message), answer))
	}
	if answer == nil {
		batch.PutMailText(message, sent.to, sent.Subject, sent.Text)
	}
	r.counters.Answered(&batch)
	return r.Store.Apply(context.WithoutCancel(ctx), batch)
}

// recordOutage stores why some messages are stuck, unless it was we who hung up.
func (r *round) recordOutage(ctx context.Context, stuck []store.Message, cause error) error {
	if ctx.Err() != nil || errors.Is(cause, store.ErrLeaseLost) {
		return nil //nolint:nilerr // The caller reports the cause.
	}
	var batch store.Batch
	for i, message := range stuck {
		// Thousands of reports are not worth writing again at every pass.
		if i == 0 || message.Error == "" || !isReport(message) {
			batch.PutMessage(failed(message, cause), r.Now())
		}
	}
	return r.Store.Apply(ctx, batch)
}

func failed(m store.Message, cause error) store.Message {
	m.Error = text.Clip(oneLine(cause.Error()), maxErrorLength)
	m.Checked = time.Time{}
	return m
}

func recipient(m store.Message) string { return cmp.Or(shown(m.User), "the admins") }

// setAside makes one notice of many dead addresses, and none of a notice.
func (r *round) setAside(message store.Message, cause error, batch *store.Batch) {
	to, _ := r.recipients(message) // It has none if that is why it was refused.
	message = failed(message, cause)
	message.Refused, message.Error = message.Error, ""
	message.Address = strings.Join(to, ", ")
	batch.PutMessage(message, r.Now())
	problem := fmt.Errorf("a mail to %s was refused for good, and is set aside: %w", recipient(message), cause)
	r.problems = append(r.problems, problem)
	if len(r.Renderer.config.Admins) == 0 || message.User == "" {
		return
	}
	if r.notice.ID == "" {
		r.notice = store.Message{ID: "refused-" + message.ID, Queued: r.Now(), Notice: problem.Error()}
	} else {
		const maxLength = 2000
		r.notice.Notice = text.Clip(r.notice.Notice+"; so is one to "+recipient(message), maxLength)
	}
	batch.Outbox.Put(r.notice.ID, r.notice)
}

func isForAdmins(m store.Message) bool { return m.Notice != "" || m.Cluster != nil }

// recipients returns the addresses that a message would go to now.
func (r *round) recipients(m store.Message) ([]string, error) {
	if !isForAdmins(m) && !r.Renderer.config.AdminsOnly {
		address, err := r.addresses.of(m.User)
		if err != nil {
			return nil, err
		}
		return []string{address}, nil
	}
	var to []string
	for _, admin := range r.Renderer.config.Admins {
		to = append(to, string(admin))
	}
	return to, nil
}

// Outbox is what a Sender needs of the store.
type Outbox interface {
	store.OutboxReader
	store.Buckets
	store.Writer
}
