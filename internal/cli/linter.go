package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/submit/cache"
	"jobcoach/lint"
)

// linter gathers what this machine and its settings add to a check.
type linter struct {
	settings config.Config
	// command is sbatch or qsub, where that is known.
	command  string
	portable bool
	site     site.Site
	// refresh renews the cache of limits when that is due.
	refresh func(directive.Dialect, cache.File)
}

// installed returns this machine's scheduler, if it suits the command.
func (l *linter) installed() directive.Dialect {
	configured := l.settings.Scheduler
	switch {
	case l.command == "sbatch":
		return directive.Slurm
	case configured != "" && (l.command == "" || configured != directive.Slurm):
		return configured
	case l.portable:
		return ""
	case l.command == "qsub":
		return scheduler.InstalledPBS()
	}
	return scheduler.Installed()
}

// loadSite takes the limits from a file, if one is named and has any, and else
// from the cache.
func (l *linter) loadSite(file string) error {
	defer l.site.Add(l.settings.Lint.Additions)
	if file != "" {
		loaded, err := site.Load(file)
		if err != nil {
			return err
		}
		l.site = *loaded
	}
	if dialect := l.installed(); dialect != "" && !l.portable && len(l.site.Limits.Queues) == 0 {
		if file, err := cache.For(dialect.Command()); err == nil {
			const refreshAfter = 6 * time.Hour
			if file.Age() >= refreshAfter && file.Claim(cmp.Or(l.command, "lint")) {
				l.refresh(dialect, file)
			}
			version := l.site.Limits.SlurmVersion
			l.site.Limits = cache.Read[site.Limits](file)
			l.site.Limits.SlurmVersion = cmp.Or(version, l.site.Limits.SlurmVersion)
		}
	}
	return nil
}

func (l *linter) complete(opts lint.Options) lint.Options {
	dialect := l.installed()
	opts.Scheduler = cmp.Or(opts.Scheduler, map[string]string{"sbatch": "slurm", "qsub": "qsub"}[l.command])
	opts.Installed, opts.Site, opts.Disable, opts.Env = string(dialect), &l.site, config.Strings(l.settings.Lint.Disable), os.Environ()
	if l.portable {
		opts.Env = slices.DeleteFunc(opts.Env, func(entry string) bool { return !strings.HasPrefix(entry, "SBATCH_") })
		return opts
	}
	opts.Dir, _ = os.Getwd()
	if dialect != "" {
		opts.NoSuchJob = func(id string) bool {
			const patience = 250 * time.Millisecond
			ctx, cancel := context.WithTimeout(context.Background(), patience)
			defer cancel()
			return clusterOf(dialect).NoSuchJob(ctx, id)
		}
	}
	return opts
}

// refreshNow gives a scheduler that is down only a moment.
func refreshNow(dialect directive.Dialect, file cache.File) {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if limits, err := clusterOf(dialect).Limits(ctx); err == nil {
		_ = file.Write(limits)
	}
}

func refreshInBackground(dialect directive.Dialect, _ cache.File) {
	inBackground("site", "--config", noSettings, "--scheduler", string(dialect))
}

const noSettings = os.DevNull

// inBackground leaves the asking to a process that outlives the submission, and
// holds none of its streams.
func inBackground(args ...string) {
	if self, err := os.Executable(); err == nil {
		cmd := &exec.Cmd{Path: self, Args: append([]string{"jobcoach"}, args...), Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
		_ = cmd.Start()
	}
}
