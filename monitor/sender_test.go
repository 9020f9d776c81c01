package monitor

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type heldMail struct {
	due     chan struct{}
	deliver func()
}

func (h heldMail) Due() <-chan struct{}             { return h.due }
func (h heldMail) DeliverDue(context.Context) error { h.deliver(); return nil }
func (h heldMail) Finish(context.Context) bool      { return false }

func TestHeldMailGoesBetweenPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, begun := newSite(t, `schedule: "* * * * *"`), time.Now()
		var passes, rounds []time.Duration
		held := heldMail{make(chan struct{}), func() { rounds = append(rounds, time.Since(begun)) }}
		s.Held, s.Deliver = held, func(context.Context) error {
			passes = append(passes, time.Since(begun))
			time.AfterFunc(20*time.Second, func() { held.due <- struct{}{} })
			return nil
		}
		ctx, cancel := context.WithTimeout(t.Context(), 150*time.Second)
		defer cancel()
		require.NoError(t, s.Run(ctx))
		assert.Equal(t, []time.Duration{time.Minute, 2 * time.Minute}, passes)
		assert.Equal(t, []time.Duration{80 * time.Second, 140 * time.Second}, rounds)
	})
}
