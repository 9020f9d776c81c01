package llm

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	failureThreshold = 3
	cooldown         = time.Minute
	maxCooldown      = 15 * time.Minute
)

// circuitBreaker fails requests at once while the server is down.
type circuitBreaker struct {
	mu       sync.Mutex
	failures int
	until    time.Time
}

// allow lets one request through after the cooldown, to see whether the server is back.
func (b *circuitBreaker) allow() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Now().Before(b.until) {
		return ErrPaused
	}
	if b.failures >= failureThreshold {
		b.until = time.Now().Add(cooldown)
	}
	return nil
}

// record counts only the server's failures, so that one user's odd request blocks nobody else.
func (b *circuitBreaker) record(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case errors.Is(err, context.Canceled):
	case err == nil || isRequestFault(err):
		if b.failures >= failureThreshold {
			b.until = time.Time{}
		}
		b.failures = 0
	default:
		b.failures++
		if b.failures >= failureThreshold {
			b.extend(cooldown)
		}
	}
}

// isRequestFault is true of errors that come from a working server.
func isRequestFault(err error) bool {
	return errors.Is(err, ErrCutOff) || errors.Is(err, ErrOverflow) || errors.Is(err, ErrNoTools) || errors.Is(err, errEmpty)
}

// openFor honours a Retry-After that outlasts the request that got it.
func (b *circuitBreaker) openFor(serverWait time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.extend(min(serverWait, maxCooldown))
}

func (b *circuitBreaker) extend(length time.Duration) {
	if until := time.Now().Add(length); until.After(b.until) {
		b.until = until
	}
}
