package store

import (
	"context"
	"errors"
	"fmt"
)

var (
	// ErrLeased is the ErrLocked of a store that replicas share, where it is no fault.
	ErrLeased = fmt.Errorf("%w", ErrLocked)
	// ErrLeaseLost ends a pass whose process was paused, or cut off from the store, for too long.
	ErrLeaseLost = errors.New("this monitor's lease ran out, so it leaves the rest of its pass to the next one")
)

// Lease is the right to make a pass. The zero value cannot be lost, and holds nothing.
type Lease struct {
	// token fences the holder's writes, and lost ends when it may act no more.
	token   string
	lost    context.Context
	check   func(context.Context) error
	release func()
	// isCopy says that the holder fills the store, and makes no pass.
	isCopy bool
}

type leaseKey struct{}

// Bind returns a context in which writes and Guard need the lease. The process's
// other writes, such as those of its pages, do not.
func (l Lease) Bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, leaseKey{}, l)
}

// Release lets the next pass in.
func (l Lease) Release() {
	if l.release != nil {
		l.release()
	}
}

func leaseOf(ctx context.Context) Lease {
	lease, _ := ctx.Value(leaseKey{}).(Lease)
	return lease
}

// CheckLease returns ErrLeaseLost if ctx is bound to a lease that has run out.
func CheckLease(ctx context.Context) error {
	if lease := leaseOf(ctx); lease.check != nil {
		return lease.check(ctx)
	}
	return nil
}

// WithLease is for an action that the store cannot fence, such as a scheduler command.
// It checks the lease right before, and cancels the action if the lease is lost meanwhile.
func WithLease(ctx context.Context, action func(context.Context) error) error {
	if err := CheckLease(ctx); err != nil {
		return err
	}
	if lease := leaseOf(ctx); lease.lost != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(lease.lost, cancel)()
	}
	return action(ctx)
}
