package submit

import (
	"cmp"
	"context"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/scheduler/driver"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/submit/cache"
	"jobcoach/lint"
)

// Linter gathers what this machine and its settings add to a check.
type Linter struct {
	Settings config.Config
	// command is sbatch or qsub, where that is known.
	command string
	// Portable leaves out all that depends on this machine.
	Portable bool
	Site     site.Site
	// Caller keeps one command's try at a refresh from holding back another's.
	Caller string
	// Refresh renews the cache of limits when that is due. It may be nil.
	Refresh func(directive.Dialect, cache.File)
}

// installed returns this machine's scheduler, if it suits the command.
func (l *Linter) installed() directive.Dialect {
	configured := l.Settings.Scheduler
	switch {
	case l.command == "sbatch":
		return directive.Slurm
	case configured != "" && (l.command == "" || configured != directive.Slurm):
		return configured
	case l.Portable:
		return ""
	case l.command == "qsub":
		return scheduler.InstalledPBS()
	}
	return scheduler.Installed()
}

// LoadSite takes the limits from a file, if one is named and has any, and else
// from the cache.
func (l *Linter) LoadSite(file string) error { return l.loadSite(file, site.Load) }

func (l *Linter) loadSite(file string, load func(string) (*site.Site, error)) error {
	defer l.Site.Add(l.Settings.Lint.Additions)
	if file != "" {
		loaded, err := load(file)
		if err != nil {
			return err
		}
		l.Site = *loaded
	}
	if dialect := l.installed(); dialect != "" && !l.Portable && len(l.Site.Limits.Queues) == 0 {
		if file, err := cache.For(dialect.Command()); err == nil {
			const refreshAfter = 6 * time.Hour
			if l.Refresh != nil && file.Age() >= refreshAfter && file.Claim(cmp.Or(l.command, l.Caller, "lint")) {
				l.Refresh(dialect, file)
			}
			written := l.Site.Limits
			l.Site.Limits = cache.Read[site.Limits](file).WithGPUTypes(written.GPUTypes)
			l.Site.Limits.SlurmVersion = cmp.Or(written.SlurmVersion, l.Site.Limits.SlurmVersion)
		}
	}
	return nil
}

// Complete adds the site, the settings and the environment to a check's options.
func (l *Linter) Complete(opts lint.Options) lint.Options {
	dialect := l.installed()
	opts.Scheduler = cmp.Or(opts.Scheduler, map[string]string{"sbatch": "slurm", "qsub": "qsub"}[l.command])
	opts.Installed = string(dialect)
	opts.Site = &l.Site
	opts.Disable = config.Strings(l.Settings.Lint.Disable)
	opts.Env = os.Environ()
	if l.Portable {
		opts.Env = slices.DeleteFunc(opts.Env, func(entry string) bool { return !strings.HasPrefix(entry, "SBATCH_") })
		return opts
	}
	opts.Dir, _ = os.Getwd()
	opts.PastUse = l.pastUse()
	if len(l.Site.Limits.Users) > 0 {
		opts.User = UserName()
	}
	if dialect != "" {
		opts.NoSuchJob = func(id string) bool {
			const timeout = 500 * time.Millisecond
			ctx, cancel := context.WithTimeout(context.Background(), timeout)
			defer cancel()
			return driver.For(dialect).NoSuchJob(ctx, id)
		}
	}
	return opts
}

// RefreshNow gives a scheduler that is down only a moment.
func RefreshNow(dialect directive.Dialect, file cache.File) {
	const timeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if limits, err := driver.For(dialect).Limits(ctx); err == nil {
		_ = file.Write(limits.OnlyFor(UserName()))
	}
}

// UserName falls back on the environment, since a static binary cannot look up a user in LDAP.
func UserName() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"), strconv.Itoa(os.Getuid()))
}
