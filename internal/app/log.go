package app

import (
	"log/slog"

	"jobcoach/internal/logging"
)

// logger gives a command that runs once the plain lines of Warn.
func (a *App) logger() *slog.Logger {
	if a.log == nil {
		a.log = logging.Plain(a.Warn)
	}
	return a.log
}

// startLog begins a long run, whose problems all go to a structured log.
func (a *App) startLog() {
	logger := logging.New(a.Stderr)
	a.log = logger
	a.Warn = func(err error) { logger.Warn("going on after a problem", logging.Error(err)) }
}
