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
	// Token fences the holder's writes, and Lost ends when it may act no more.
	Token string
	Lost  context.Context
	// Name is that of LockNamed, or "".
	Name string
	// Renew fails once the lease is lost.
	Renew  func(context.Context) error
	Unlock func()
	// IsCopy says that the holder fills the store, and makes no pass.
	IsCopy bool
}

type leaseKey struct{}

// Bind returns a context in which writes and WithLease need the lease. The process's
// other writes, such as those of its pages, do not.
func (l Lease) Bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, leaseKey{}, l)
}

// Release lets the next pass in.
func (l Lease) Release() {
	if l.Unlock != nil {
		l.Unlock()
	}
}

// LeaseOf returns the lease that ctx is bound to, or the zero value.
func LeaseOf(ctx context.Context) Lease {
	lease, _ := ctx.Value(leaseKey{}).(Lease)
	return lease
}

// CheckLease returns ErrLeaseLost if ctx is bound to a lease that has run out.
func CheckLease(ctx context.Context) error {
	if lease := LeaseOf(ctx); lease.Renew != nil {
		return lease.Renew(ctx)
	}
	return nil
}

// WithLease is for an action that the store cannot fence, such as a scheduler command.
// It checks the lease right before, and cancels the action if the lease is lost meanwhile.
func WithLease(ctx context.Context, action func(context.Context) error) error {
	if err := CheckLease(ctx); err != nil {
		return err
	}
	if lease := LeaseOf(ctx); lease.Lost != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(lease.Lost, cancel)()
	}
	return action(ctx)
}
