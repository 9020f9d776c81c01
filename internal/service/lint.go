package service

import (
	"runtime"

	"jobcoach/internal/job"
	"jobcoach/lint"
)

// MaxScriptSize keeps one check to a few megabytes and milliseconds.
const MaxScriptSize = 256 << 10

var linting = make(chan struct{}, 2*runtime.NumCPU())

// Lint has no folder to look in, so it opens no path that a script names.
func (s *Service) Lint(source string, args []string) (lint.Report, error) {
	const maxArgs = 200
	if len(source) > MaxScriptSize || len(args) > maxArgs {
		return lint.Report{}, invalid("a script may have %s, and %d arguments", job.Bytes(MaxScriptSize), maxArgs)
	}
	linting <- struct{}{}
	defer func() { <-linting }()
	checked, err := lint.Check("script", []byte(source), lint.Options{Args: args, Installed: string(s.Scheduler), Site: s.Site(), Disable: s.Disable})
	if err != nil {
		return checked, invalid("%v", err)
	}
	return checked, nil
}
