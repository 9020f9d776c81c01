package store

import (
	"context"
	"math"
)

// ReadMeter lets a server hold back a request before it has many past jobs in memory.
type ReadMeter interface {
	// Free is how many more jobs can be read without a wait.
	Free() int
	// Count waits, if so many are more than are free. The caller must hold no connection to the store.
	Count(ctx context.Context, jobs int) error
}

type meterKey struct{}

// WithMeter has a meter count the past jobs that are read with a context.
func WithMeter(ctx context.Context, meter ReadMeter) context.Context {
	return context.WithValue(ctx, meterKey{}, meter)
}

// MeterOf never returns nil.
func MeterOf(ctx context.Context) ReadMeter {
	if meter, ok := ctx.Value(meterKey{}).(ReadMeter); ok {
		return meter
	}
	return unmetered{}
}

type unmetered struct{}

func (unmetered) Free() int                        { return math.MaxInt }
func (unmetered) Count(context.Context, int) error { return nil }
