package service

import (
	"context"
	"runtime"

	"jobcoach/internal/job"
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
	const maxArgs = 200
	if len(source) > MaxScriptSize || len(args) > maxArgs {
		return lint.Report{}, invalid("a script may have %s, and %d arguments", job.Bytes(MaxScriptSize), maxArgs)
	}
	linting <- struct{}{}
	defer func() { <-linting }()
	checked, err := lint.Check("script", []byte(source), lint.Options{Args: args, Installed: string(s.Scheduler), Site: s.Site(), User: s.User(), Disable: s.Disable})
	if err != nil {
		return checked, invalid("%v", err)
	}
	return checked, nil
}
