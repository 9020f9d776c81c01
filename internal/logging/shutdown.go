package logging

import (
	"context"
	"errors"
	"log/slog"
	"slices"
)

// QuietOnShutdown drops the errors that the end of ctx causes: a call that a shutdown cut short is no fault.
func QuietOnShutdown(ctx context.Context, logger *slog.Logger) *slog.Logger {
	return slog.New(shutdown{Handler: logger.Handler(), hasBegun: func() bool { return ctx.Err() != nil }})
}

type shutdown struct {
	slog.Handler
	hasBegun func() bool
}

func (h shutdown) WithAttrs(attrs []slog.Attr) slog.Handler {
	return shutdown{h.Handler.WithAttrs(attrs), h.hasBegun}
}

func (h shutdown) WithGroup(name string) slog.Handler {
	return shutdown{h.Handler.WithGroup(name), h.hasBegun}
}

func (h shutdown) Handle(ctx context.Context, r slog.Record) error {
	err, _ := find(slices.Collect(r.Attrs), errorKey).(error)
	if h.hasBegun() && errors.Is(err, context.Canceled) {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}
