// Package backend opens, copies and restores stores, in SQLite or Redis.
package backend

import (
	"context"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"

	"jobcoach/store"
	"jobcoach/store/internal/redis"
	"jobcoach/store/internal/sqlite"
)

// Open opens the store at a path, creating it or bringing its format up to date; or
// that at a redis:// or rediss:// URL, whose server need not be up yet.
func Open(ctx context.Context, location string) (store.Store, error) {
	return openLocation(ctx, location, false)
}

// OpenTarget is Open for the target of a copy, which an earlier try may have left incomplete.
func OpenTarget(ctx context.Context, location string) (store.Store, error) {
	return openLocation(ctx, location, true)
}

func openLocation(ctx context.Context, location string, allowsIncomplete bool) (store.Store, error) {
	if store.IsURL(location) {
		s, err := redis.Open(ctx, location, allowsIncomplete)
		if err != nil {
			return nil, err
		}
		return s, nil
	}
	s, err := sqlite.Open(ctx, location, sqlite.Options{AllowsIncomplete: allowsIncomplete})
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", location, err)
	}
	return s, nil
}

// OpenExisting never makes a store where there is none.
func OpenExisting(ctx context.Context, location string) (store.Store, error) {
	if !store.IsURL(location) && !sqlite.IsBeingRestored(location) {
		// SQLite's own descriptors are left alone: closing another would drop this process's locks on the file.
		if err := unix.Access(location, unix.R_OK|unix.W_OK); err != nil {
			return nil, &fs.PathError{Op: "open", Path: location, Err: err}
		}
	}
	return Open(ctx, location)
}

// OpenSource is OpenExisting for the source of a copy, which an empty file cannot be.
func OpenSource(ctx context.Context, location string) (store.Store, error) {
	if !store.IsURL(location) && unix.Access(location, unix.R_OK) == nil {
		if err := sqlite.RequireStore(ctx, sqlite.RealPath(location)); err != nil {
			return nil, fmt.Errorf("store %s: %w", location, err)
		}
	}
	return OpenExisting(ctx, location)
}

// NewMemory returns a store in memory that starts with the given state.
func NewMemory(ctx context.Context, state store.State) (store.Store, error) {
	s, err := sqlite.OpenMemory(ctx)
	if err != nil {
		return nil, fmt.Errorf("store in memory: %w", err)
	}
	return s, s.Apply(ctx, store.Batch{Watches: store.ChangesOf(state.Watches), Marks: store.ChangesOf(state.Marks), Waiting: store.ChangesOf(state.Waiting)})
}
