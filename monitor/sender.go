package monitor

import (
	"context"
	"errors"
	"sync"
	"time"

	"jobcoach/internal/logging"
	"jobcoach/store"
)

// HeldMail is the mail that a pass left in the outbox for a model to word.
type HeldMail interface {
	// Due signals that some of it can go.
	Due() <-chan struct{}
	// DeliverDue sends for a moment only, since it keeps other processes' passes out.
	DeliverDue(ctx context.Context) error
	// Finish waits, for a bounded time, until all can go. It is false if there is none.
	Finish(ctx context.Context) bool
}

// SendHeld follows a pass that is not on a schedule, and so may be the last.
func (m *Monitor) SendHeld(ctx context.Context) {
	if m.Held != nil && m.Held.Finish(ctx) {
		m.send(ctx, m.Deliver)
	}
}

// send delivers under the store's lease, so that no mail goes out twice. On a schedule
// it leaves that to the sender.
func (m *Monitor) send(ctx context.Context, deliver func(context.Context) error) {
	if m.sender != nil {
		return
	}
	held, release, err := m.hold(ctx)
	if err == nil {
		defer release()
		err = deliver(held)
	}
	m.reportMailError(ctx, err)
}

func (m *Monitor) reportMailError(ctx context.Context, err error) {
	// Whoever has the lease ends by delivering.
	if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrLocked) {
		m.Logger.Error("delivering mail", logging.WholeError(err))
	}
}

// sender delivers mail beside scheduled passes, so that no pass waits for a mail server.
// A pass that falls due during a delivery shares its lease.
type sender struct {
	// turn is held for a whole pass, and while the sender takes or releases the lease.
	turn sync.Mutex
	// leased is bound to the lease while a delivery is under way, and is otherwise nil.
	leased context.Context
	passed chan struct{}
}

func newSender() *sender { return &sender{passed: make(chan struct{}, 1)} }

// runPass runs a pass, and then has the outbox delivered.
func (s *sender) runPass(ctx context.Context, pass func(context.Context)) {
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.leased != nil {
		ctx = s.leased
	}
	pass(ctx)
	select {
	case s.passed <- struct{}{}:
	default:
	}
}

// isDelivering is for a pass, which then must not change the messages in the outbox.
func (s *sender) isDelivering() bool { return s != nil && s.leased != nil }

func (m *Monitor) runSender(ctx context.Context) {
	// The gap lets other processes take the lease between deliveries.
	const gap = time.Second
	var due <-chan struct{}
	if m.Held != nil {
		due = m.Held.Due()
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
			return
		case <-m.sender.passed:
			m.reportMailError(ctx, m.deliverBesidePasses(ctx, m.Deliver))
		case <-m.MailQueued:
			m.reportMailError(ctx, m.deliverBesidePasses(ctx, m.Deliver))
		case <-due:
			m.reportMailError(ctx, m.deliverBesidePasses(ctx, m.Held.DeliverDue))
		}
		select {
		case <-ctx.Done():
		case <-time.After(gap):
		}
	}
}

func (m *Monitor) deliverBesidePasses(ctx context.Context, deliver func(context.Context) error) error {
	s := m.sender
	s.turn.Lock()
	leased, release, err := m.hold(ctx)
	s.leased = leased
	s.turn.Unlock()
	if err != nil {
		return err
	}
	defer func() {
		s.turn.Lock()
		defer s.turn.Unlock()
		s.leased = nil
		release()
	}()
	return deliver(leased)
}
