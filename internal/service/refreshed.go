package service

import (
	"context"
	"sync"
	"time"
)

// How a refreshed value ages.
const (
	// freshFor is how often it is read at most, and usableFor how long it answers while it is read again.
	freshFor, usableFor = 15 * time.Second, 2 * time.Minute
	// A caller without a usable value waits for waitForRead, and the read goes on for readTimeout.
	waitForRead, readTimeout = 5 * time.Second, time.Minute
)

// refreshed holds slow reads that all callers share, by key. A failure is kept too, so that it is not repeated at each click.
type refreshed[T any] struct {
	mu      sync.Mutex
	entries map[string]*refreshedEntry[T]
}

type refreshedEntry[T any] struct {
	value T
	err   error
	at    time.Time
	// reading is closed when the read under way ends, and is nil without one.
	reading chan struct{}
}

func (r *refreshed[T]) get(ctx context.Context, key string, read func(context.Context) (T, error)) (none T, _ error) {
	r.mu.Lock()
	if r.entries == nil {
		r.entries = map[string]*refreshedEntry[T]{}
	}
	if r.entries[key] == nil {
		r.entries[key] = &refreshedEntry[T]{}
	}
	e := r.entries[key]
	if time.Since(e.at) >= freshFor && e.reading == nil {
		e.reading = make(chan struct{})
		go r.refresh(context.WithoutCancel(ctx), e, read)
	}
	last := *e
	r.mu.Unlock()
	if time.Since(last.at) < usableFor {
		return last.value, last.err
	}
	ctx, cancel := context.WithTimeout(ctx, waitForRead)
	defer cancel()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-last.reading:
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return e.value, e.err
}

func (r *refreshed[T]) refresh(ctx context.Context, e *refreshedEntry[T], read func(context.Context) (T, error)) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	value, err := read(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	close(e.reading)
	*e = refreshedEntry[T]{value: value, err: err, at: time.Now()}
}

func (r *refreshed[T]) forget(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.entries, key)
}
