package server

import (
	"context"
	"sync"
	"time"
)

// background holds the last result of a check that may hang. One runs at a time, and no page waits long for it.
type background[T any] struct {
	mu   sync.Mutex
	last checked[T]
	// began is that of the check under way, whose end closes done.
	began time.Time
	done  chan struct{}
}

// checked has a zero At before the first result.
type checked[T any] struct {
	Result    T
	At        time.Time
	IsRunning bool
}

// start begins a check, unless one runs or the last is younger than maxAge.
func (b *background[T]) start(maxAge time.Duration, check func(context.Context) T) {
	const timeout = 25 * time.Second
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.last.IsRunning || time.Since(b.last.At) < maxAge {
		return
	}
	b.last.IsRunning, b.began, b.done = true, time.Now(), make(chan struct{})
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		result := check(ctx)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.last = checked[T]{Result: result, At: time.Now()}
		close(b.done)
	}()
}

// await counts its wait from the start of the check, so that one which hangs delays only the first page.
func (b *background[T]) await(wait time.Duration) checked[T] {
	b.mu.Lock()
	began, done := b.began, b.done
	b.mu.Unlock()
	select {
	case <-done:
	case <-time.After(time.Until(began.Add(wait))):
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.last
}
