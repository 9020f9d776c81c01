// Package app builds the scheduler, store, service, monitor, mailer, assistant and server from the settings.
package app

import (
	"cmp"
	"io"
	"log/slog"
	"slices"
	"sync"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/scheduler/driver"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/submit"
)

// App is one run of a command.
type App struct {
	Settings config.Config
	// Clusters are those of -M or SLURM_CLUSTERS.
	Clusters []string
	Stdin    io.Reader
	// Stdout is for what a long run shows as it goes. Results are returned.
	Stdout io.Writer
	// Stderr takes the log of a long run.
	Stderr io.Writer
	// Progress is a terminal, or nil.
	Progress io.Writer
	// Warn hears of a problem that the work goes on after, Fail of one that leaves it
	// incomplete, and Note of a remark.
	Warn, Fail func(error)
	Note       func(string)

	// log is set by logger or by startLog.
	log *slog.Logger
	// naming is this machine's cluster, once a command has asked.
	naming     job.Naming
	namingOnce sync.Once
	// closing guards opened, since an MCP client calls side by side.
	closing sync.Mutex
	opened  []io.Closer
}

// Close closes the stores and files that were opened.
func (a *App) Close() {
	a.closing.Lock()
	defer a.closing.Unlock()
	for _, closer := range slices.Backward(a.opened) {
		_ = closer.Close() // Every write was durable by itself.
	}
	a.opened = nil
}

func (a *App) closeLater(closer io.Closer) {
	a.closing.Lock()
	defer a.closing.Unlock()
	a.opened = append(a.opened, closer)
}

// dialect is Slurm where there is no sign of another, so that a missing command is named.
func (a *App) dialect() directive.Dialect {
	return cmp.Or(a.Settings.Scheduler, scheduler.Installed(), directive.Slurm)
}

// Cluster returns the scheduler.
func (a *App) Cluster() scheduler.Cluster { return driver.For(a.dialect()) }

// File returns a saved history; "-" is stdin.
func (a *App) File(path string) *importer.File {
	file := &importer.File{Path: path, Stdin: a.Stdin, Warn: a.Warn, Progress: a.Progress}
	a.closeLater(file)
	return file
}

// UserName falls back on the environment, as a static binary cannot ask LDAP.
func UserName() string { return submit.UserName() }
