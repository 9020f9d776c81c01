package service

import (
	"context"
	"runtime"

	"jobcoach/internal/job"
	"jobcoach/internal/rewrite"
	"jobcoach/internal/script/directive"
	"jobcoach/lint"
)

// MaxScriptSize keeps one check to a few megabytes and milliseconds.
const MaxScriptSize = 256 << 10

var linting = make(chan struct{}, 2*runtime.NumCPU())

// LintOn is Lint with the limits of the chosen cluster.
func (s Session) LintOn(ctx context.Context, source string, args []string) (lint.Report, error) {
	if len(s.choice.Named) == 0 && s.choice.Home == "" {
		return s.Lint(source, args)
	}
	s, err := s.one(ctx)
	if err != nil {
		return lint.Report{}, err
	}
	return s.Lint(source, args)
}

// Lint has no folder to look in, so it opens no path that a script names.
func (s Session) Lint(source string, args []string) (lint.Report, error) {
	return withLinter(s, source, args, func(opts lint.Options) (lint.Report, error) { return lint.Check("script", []byte(source), opts) })
}

// Fix makes the repairs that are certain, and is bounded as Lint is.
func (s Session) Fix(source string) (rewrite.Result, error) {
	return withLinter(s, source, nil, func(opts lint.Options) (rewrite.Result, error) { return rewrite.Fix("script", []byte(source), opts) })
}

// Convert rewrites a script for another scheduler, and is bounded as Lint is.
func (s Session) Convert(source string, to directive.Dialect) (rewrite.Result, error) {
	return withLinter(s, source, nil, func(opts lint.Options) (rewrite.Result, error) {
		return rewrite.Convert("script", []byte(source), to, opts)
	})
}

func withLinter[T any](s Session, source string, args []string, work func(lint.Options) (T, error)) (done T, err error) {
	const maxArgs = 200
	if len(source) > MaxScriptSize || len(args) > maxArgs {
		return done, invalid("a script may have %s, and %d arguments", job.Bytes(MaxScriptSize), maxArgs)
	}
	linting <- struct{}{}
	defer func() { <-linting }()
	done, err = work(lint.Options{Args: args, Installed: string(s.Scheduler), Site: s.Site(), User: s.User(), Disable: s.Disable})
	if err != nil {
		return done, invalid("%v", err)
	}
	return done, nil
}
