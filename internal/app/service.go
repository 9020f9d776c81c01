package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/submit"
	"jobcoach/internal/submit/cache"
	"jobcoach/store"
)

// Client calls the server of the settings.
func (a *App) Client() api.Client {
	c := a.Settings.Server
	return api.Client{URL: c.URL, Token: os.Getenv("JOBCOACH_TOKEN"), TokenFile: c.TokenFile, Munge: auth.Munge(c.MungeSocket)}
}

// Service returns what a command asks: the saved history in a file if one is named, else
// the server if one is set, else this machine's store and scheduler.
func (a *App) Service(ctx context.Context, from string) (api.Service, error) {
	refresh := submit.RefreshNow
	if from != "" {
		refresh = nil
	}
	local := a.localService(ctx, from, refresh)
	forCommand := func(context.Context) (api.Service, error) {
		s, err := local()
		if err != nil {
			return nil, err
		}
		return s.ForCommand().On(a.choice(ctx, from)), nil
	}
	if !a.usesServer(from) {
		return forCommand(ctx)
	}
	fallback := a.fallback(ctx, local)
	fallback.Local = forCommand
	return fallback, nil
}

func (a *App) usesServer(from string) bool { return from == "" && a.Settings.Server.URL != "" }

// choice names this machine's cluster to a server, which may have several.
func (a *App) choice(ctx context.Context, from string) api.ClusterChoice {
	choice := api.ClusterChoice{Named: a.Clusters}
	if a.usesServer(from) {
		choice.Home = a.ownCluster(ctx).Cluster
	}
	return choice
}

func (a *App) fallback(ctx context.Context, local func() (*service.Service, error)) api.Fallback {
	client := a.Client()
	client.Clusters = a.choice(ctx, "")
	return api.Fallback{Server: client, Warn: a.Warn, HasLocalSource: func(context.Context) bool {
		if scheduler.Installed() != "" {
			return true
		}
		s, err := local()
		return err == nil && s.StoreErr == nil
	}}
}

// newService has the parts that a server's and a command's share.
func (a *App) newService(db store.Store, live service.Live, here func() *site.Site) *service.Service {
	return &service.Service{
		Store: db, Live: live, Site: here, Scheduler: a.dialect(), Warn: a.Warn,
		Disable: config.Strings(a.Settings.Lint.Disable), Risk: predict.Risk(a.Settings.Predict.Risk), Monitor: a.Settings.Monitor,
		Prices: a.Settings.Prices, Accounts: a.Settings.Accounts,
	}
}

// cachedSite returns what reads the site, once. Without refresh, the cluster's limits are those in the cache.
func (a *App) cachedSite(refresh func(directive.Dialect, cache.File)) func() *site.Site {
	return sync.OnceValue(func() *site.Site {
		l := submit.Linter{Settings: a.Settings, Caller: "advice", Refresh: refresh}
		if err := l.LoadSite(a.Settings.Lint.Site); err != nil {
			a.Warn(err)
		}
		return &l.Site
	})
}

// localService returns what opens this machine's service, once.
func (a *App) localService(ctx context.Context, from string, refresh func(directive.Dialect, cache.File)) func() (*service.Service, error) {
	here := a.cachedSite(refresh)
	return sync.OnceValues(func() (_ *service.Service, err error) {
		s := a.newService(nil, nil, here)
		s.SchedulerIsGuess = a.Settings.Scheduler == "" && (from != "" || scheduler.Installed() == "")
		s.Local = &service.Local{
			User: UserName(), UID: os.Getuid(), StoreIsKeptUp: a.Settings.Store != "", StoreName: a.storeName(),
			AddWork: submit.AddWork, NewScratch: newMemory, Note: a.Note, Progress: a.Progress,
			IsAdmin: os.Getuid() == 0 || slices.Contains(a.Settings.Server.Admins, UserName()),
		}
		if from != "" {
			s.File = a.File(from)
			s.StoreErr = errors.New("a saved history has no log of the monitor's decisions")
		} else {
			s.Live = a.liveForCommand()
			s.Own = a.ownCluster
			s.ReadLogs = a.logReader(here)
			s.Peers, _ = a.Cluster().(scheduler.Peers)
			s.Store, s.StoreErr = a.openReadable(ctx)
		}
		if s.StoreErr != nil {
			s.Store, err = a.openMemory(ctx)
		}
		return s, err
	})
}

// storeName leaves out a URL, which may name a secret.
func (a *App) storeName() string {
	path, _ := a.Settings.StorePath()
	if store.IsURL(path) {
		return "the store"
	}
	return path
}

// openReadable warns of a store that should work and does not.
func (a *App) openReadable(ctx context.Context) (store.Store, error) {
	db, err := a.openExisting(ctx)
	if err == nil {
		_, err = db.Prior(ctx) // Redis opens even while it is down.
	}
	if _, isUsual := errors.AsType[noStoreError](err); err == nil || isUsual {
		return db, err
	}
	a.Warn(fmt.Errorf("going on without the store: %w", err))
	return nil, errors.New("the store cannot be read")
}
