package logging

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	rationedKey    = "rationed"
	rationInterval = time.Hour
)

// Rationed marks a record that may come for every job or request. Its message is logged at most
// once an hour, and the next record counts those that were skipped.
func Rationed() slog.Attr { return slog.Bool(rationedKey, true) }

// rationing shares its counts with the handlers that are derived from it.
type rationing struct {
	slog.Handler
	counts *rationCounts
}

type rationCounts struct {
	mutex     sync.Mutex
	byMessage map[string]ration
}

type ration struct {
	logged  time.Time
	skipped int
}

func withRationing(h slog.Handler) slog.Handler {
	return rationing{h, &rationCounts{byMessage: map[string]ration{}}}
}

func (h rationing) WithAttrs(attrs []slog.Attr) slog.Handler {
	return rationing{h.Handler.WithAttrs(attrs), h.counts}
}

func (h rationing) WithGroup(name string) slog.Handler {
	return rationing{h.Handler.WithGroup(name), h.counts}
}

func (h rationing) Handle(ctx context.Context, r slog.Record) error {
	unmarked := slog.NewRecord(r.Time, r.Level, r.Message, r.PC)
	for attr := range r.Attrs {
		if attr.Key != rationedKey {
			unmarked.AddAttrs(attr)
		}
	}
	if unmarked.NumAttrs() == r.NumAttrs() {
		return h.Handler.Handle(ctx, r)
	}
	skipped, isDue := h.counts.take(r.Message, r.Time)
	if !isDue {
		return nil
	}
	if skipped > 0 {
		unmarked.AddAttrs(slog.Int("skipped", skipped))
	}
	return h.Handler.Handle(ctx, unmarked)
}

func (c *rationCounts) take(message string, now time.Time) (skipped int, isDue bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	last := c.byMessage[message]
	if now.Sub(last.logged) < rationInterval {
		last.skipped++
		c.byMessage[message] = last
		return 0, false
	}
	c.byMessage[message] = ration{logged: now}
	return last.skipped, true
}
