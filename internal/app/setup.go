package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"jobcoach/internal/api"
	"jobcoach/internal/config/load"
	"jobcoach/internal/doctor"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/scheduler/driver"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/submit/cache"
)

// Examine tries each thing that the settings name. A trial mail goes to mailTo, unless it is "".
func (a *App) Examine(ctx context.Context, mailTo string) []check.Finding {
	d := a.doctor()
	d.MailTo = mailTo
	return d.Examine(ctx)
}

// serversDoctor uses the store that the server has open. Each round of checks needs a new one.
func (a *App) serversDoctor(answers *service.Service) *doctor.Doctor {
	d := a.doctor()
	d.Served = answers.Store
	d.ClusterName = func(ctx context.Context) string { return answers.Own(ctx).Cluster }
	return d
}

func (a *App) doctor() *doctor.Doctor {
	return &doctor.Doctor{
		Settings: a.Settings, Dialect: cmp.Or(a.Settings.Scheduler, scheduler.Installed()), Cluster: a.Cluster(), User: UserName(), IsRoot: os.Geteuid() == 0,
		ClusterName: func(ctx context.Context) string { return a.ownCluster(ctx).Cluster },
		SignIn: func(ctx context.Context) error {
			_, err := a.Client().ChooseMail(ctx, api.MailChoice{})
			return err
		},
	}
}

// Limits asks a scheduler, by default this machine's, and caches the answer for the linter.
func (a *App) Limits(ctx context.Context, chosen directive.Dialect) (site.Limits, error) {
	dialect := cmp.Or(chosen, a.Settings.Scheduler, scheduler.Installed())
	if dialect == "" {
		return site.Limits{}, errors.New("neither squeue nor qstat is on PATH; run this on a machine of the cluster")
	}
	if a.requireOwnCluster(ctx) != nil {
		return a.peerLimits(ctx)
	}
	limits, err := driver.For(dialect).Limits(ctx)
	if err != nil {
		return limits, err
	}
	if file, err := cache.For(dialect.Command()); err == nil {
		if err := file.Write(limits.OnlyFor(UserName())); err != nil {
			a.Warn(fmt.Errorf("cannot cache the limits: %w", err))
		}
	}
	return limits, nil
}

// peerLimits are not cached, since the cache is for this machine's cluster.
func (a *App) peerLimits(ctx context.Context) (site.Limits, error) {
	chosen, err := a.chosenSchedulers(ctx)
	if err != nil {
		return site.Limits{}, err
	}
	if len(chosen) != 1 {
		return site.Limits{}, errors.New("a site file is of one cluster; name one with -M")
	}
	return chosen[0].Limits(ctx)
}

// NewFile is one that Init meant to write.
type NewFile struct {
	Path    string
	Existed bool
}

// Init writes first settings and a site file from the cluster, and overwrites nothing. The
// files that it returns were dealt with, also beside an error.
func Init(ctx context.Context, named string, chosen directive.Dialect) (files []NewFile, _ error) {
	path, err := load.NewFile(named)
	if err != nil {
		return nil, err
	}
	if inForce, _ := LoadSettings(""); named == "" && inForce.Path != "" && inForce.Path != path {
		return nil, fmt.Errorf("the site's settings in %s already hold for you, and new ones would hide them; --config FILE writes some all the same", inForce.Path)
	}
	dialect := cmp.Or(chosen, scheduler.Installed())
	if dialect == "" {
		return nil, errors.New("neither squeue nor qstat is on PATH, so nothing was written; run this on a machine of the cluster")
	}
	limits, err := driver.For(dialect).Limits(ctx)
	if err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	settings, err := load.Starter(dialect, limits)
	if err != nil {
		return nil, err
	}
	const heading = "# The cluster's limits, for the linter. When they change, run: jobcoach site > " + load.SiteFile + "\n"
	for _, file := range []struct{ path, content string }{{filepath.Join(filepath.Dir(path), load.SiteFile), heading + limits.YAML()}, {path, settings}} {
		err := createFile(file.path, file.content)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return files, err
		}
		files = append(files, NewFile{file.path, err != nil})
	}
	return files, nil
}

// createFile makes a file that every user can read, whatever root's umask is.
func createFile(path, content string) error {
	if _, missing := os.Stat(filepath.Dir(path)); missing != nil {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.Chmod(filepath.Dir(path), 0o755)); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
