// Package logging has the handlers behind jobcoach's loggers, and the attributes that they share.
package logging

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"jobcoach/internal/job"
)

const (
	errorKey = "error"
	jobKey   = "job"
)

// Error is the attribute of what went wrong.
func Error(err error) slog.Attr { return slog.Any(errorKey, err) }

// WholeError is Error for one that says by itself what was being done. A plain line has only the error.
func WholeError(err error) slog.Attr { return Error(wholeError{err}) }

type wholeError struct{ error }

func (e wholeError) Unwrap() error { return e.error }

// User is the attribute of whom a record is about.
func User(name string) slog.Attr { return slog.String("user", name) }

// Job gives a job's id and owner as two attributes.
func Job(j job.Job) slog.Attr { return slog.Group("", slog.String(jobKey, j.ID), User(j.User)) }

// New logs one line of key=value pairs for each record. A value with a control character
// is quoted, so users' text can neither steer a terminal nor forge a line.
func New(w io.Writer) *slog.Logger { return slog.New(withRationing(slog.NewTextHandler(w, nil))) }

// Plain hands each warning and error to report, as "job 7: stopping it: timeout". It is for
// commands that run once, and for tests.
func Plain(report func(error)) *slog.Logger { return slog.New(withRationing(plain{report: report})) }

type plain struct {
	report func(error)
	attrs  []slog.Attr
}

func (plain) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (h plain) WithGroup(string) slog.Handler { return h }

func (h plain) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h plain) Handle(_ context.Context, r slog.Record) error {
	attrs := slices.Concat(h.attrs, slices.Collect(r.Attrs))
	cause, hasCause := find(attrs, errorKey).(error)
	id, hasJob := find(attrs, jobKey).(string)
	whole, isWhole := cause.(wholeError) //nolint:errorlint // Only the outermost error counts.
	switch {
	case isWhole:
		h.report(whole.error)
	case !hasCause:
		h.report(errors.New(r.Message))
	case hasJob:
		h.report(fmt.Errorf("job %s: %s: %w", id, r.Message, cause))
	default:
		h.report(fmt.Errorf("%s: %w", r.Message, cause))
	}
	return nil
}

func find(attrs []slog.Attr, key string) any {
	for _, attr := range attrs {
		if attr.Key == key {
			return attr.Value.Any()
		}
		if attr.Value.Kind() == slog.KindGroup {
			if value := find(attr.Value.Group(), key); value != nil {
				return value
			}
		}
	}
	return nil
}
