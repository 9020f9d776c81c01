package mail

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"jobcoach/internal/config"
)

// Readiness says whether mail can go, for a probe that cannot wait long.
type Readiness struct {
	config Route

	mu sync.Mutex
	// stalled is the last delivery's error, if the server hung in the middle of a message.
	stalled error
	// running is closed when the check under way ends, and is nil if there is none.
	running chan struct{}
	// lastErr and lastTook are those of the last check that ended.
	lastErr  error
	lastTook time.Duration
}

// NewReadiness contacts no server yet.
func NewReadiness(settings config.Mail) *Readiness { return &Readiness{config: Route{settings}} }

// Check needs the server to greet us and answer a command. A check that outlasts ctx goes
// on, so that a server which is slow to greet counts as ready once it has been seen to.
func (r *Readiness) Check(ctx context.Context) error {
	began := time.Now()
	select {
	case <-r.start(context.WithoutCancel(ctx)):
	case <-ctx.Done():
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	knownSlow := r.lastTook > time.Since(began)
	if r.running != nil && !knownSlow {
		return errNoGreeting
	}
	return errors.Join(r.lastErr, r.stalled)
}

func (r *Readiness) start(ctx context.Context) <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running != nil {
		return r.running
	}
	done := make(chan struct{})
	r.running = done
	go func() {
		defer close(done)
		began := time.Now()
		err := r.config.greet(ctx)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.running = nil
		r.lastErr = err
		r.lastTook = time.Since(began)
	}()
	return done
}

// noteRound takes the error that ended a round of delivery, or nil.
func (r *Readiness) noteRound(err error) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stalled = nil
	if errors.Is(err, errStalled) {
		r.stalled = err
	}
}

// greet leaves out the password, which anyone who can ask for a probe could otherwise have
// locked. A folder or a program has no greeting.
func (c Route) greet(ctx context.Context) error {
	if c.URL.Server == nil {
		return nil
	}
	anonymous := *c.URL.Server
	anonymous.User = nil
	c.URL.Server = &anonymous
	client, err := c.client()
	if err != nil {
		return err
	}
	return c.withSession(ctx, client, (*smtp.Client).Noop)
}
