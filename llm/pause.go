package llm

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	failuresBeforePause = 3
	pauseLength         = time.Minute
	longestPause        = 15 * time.Minute
)

// pause spares users the wait for a server that is down, and the server their requests.
type pause struct {
	mu       sync.Mutex
	failures int
	until    time.Time
}

// admit lets one request through after a pause, to see whether the server is back.
func (p *pause) admit() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().Before(p.until) {
		return ErrPaused
	}
	if p.failures >= failuresBeforePause {
		p.until = time.Now().Add(pauseLength)
	}
	return nil
}

// note counts only the server's failures, so that one user's odd request pauses nobody else.
func (p *pause) note(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case errors.Is(err, context.Canceled):
	case err == nil || errors.Is(err, ErrCutOff) || errors.Is(err, ErrOverflow) || errors.Is(err, ErrNoTools) || errors.Is(err, errEmpty):
		if p.failures >= failuresBeforePause {
			p.until = time.Time{}
		}
		p.failures = 0
	default:
		p.failures++
		if p.failures >= failuresBeforePause {
			p.extend(pauseLength)
		}
	}
}

// atLeast honours a Retry-After that outlasts the request that got it.
func (p *pause) atLeast(asked time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.extend(min(asked, longestPause))
}

func (p *pause) extend(length time.Duration) {
	if until := time.Now().Add(length); until.After(p.until) {
		p.until = until
	}
}
