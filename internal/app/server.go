package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/submit"
	"jobcoach/internal/text"
	"jobcoach/llm"
	"jobcoach/monitor"
	"jobcoach/server"
)

// Serve runs the API, the pages, the monitor and the mail.
func (a *App) Serve(ctx context.Context, onAlert func(job.Alert)) error {
	a.startLog()
	// Most of the heap is the index, which costs the collector little. By default as much again would be garbage.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	live := a.Cluster()
	here, err := a.followSite(ctx, live)
	if err != nil {
		return err
	}
	return a.withMonitor(ctx, MonitorOptions{OnAlert: onAlert}, here, func(m *monitor.Monitor, watched *watchedCluster) error {
		listener, err := listen(ctx, a.Settings.Server)
		if err != nil {
			return err
		}
		defer listener.Close()
		a.Note(fmt.Sprintf("jobcoach: listening on %s, and watching on the schedule: %s", listener.Addr(), a.Settings.Monitor))
		answers := a.newService(watched.db, live, here)
		answers.ReadLogs = a.sitesLogReader(here)
		answers.Own = watched.naming
		return a.serve(ctx, listener, m, answers, func(ctx context.Context) []check.Finding { return a.serversDoctor(answers).Examine(ctx) })
	})
}

func listen(ctx context.Context, c config.Server) (net.Listener, error) {
	if _, err := server.TLS(c); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(c.Listen, config.DefaultListen))
	if err != nil {
		return nil, fmt.Errorf("server.listen: %w", err)
	}
	return listener, nil
}

// serve runs the server beside the monitor until either ends.
func (a *App) serve(ctx context.Context, listener net.Listener, m *monitor.Monitor, answers *service.Service, examine func(context.Context) []check.Finding) (err error) {
	web := &server.Server{Service: answers, Config: a.Settings.Server, Logger: a.logger(), Mails: m.Deliver != nil && a.mailsLinks()}
	web.Examine, web.Watching, web.Started = examine, m.Config, time.Now()
	web.Warn = func(err error) { web.Logger.Warn("an answer is incomplete", logging.Error(err), logging.Rationed()) }
	if web.Live != nil {
		web.Live = a.withPrometheus(web.Live, web.Warn)
	}
	if web.Assistant, err = a.newAssistant(m.Store); err != nil {
		return err
	}
	web.Probes = map[string]func(context.Context) error{
		"scheduler": func(ctx context.Context) error { _, err := m.Observer.Nodes(ctx); return err },
	}
	if m.MailReady != nil {
		web.Probes["mail"] = m.MailReady
	}
	if err := a.connectMailer(&answers.Mailer, m); err != nil {
		return err
	}
	if m.Held != nil {
		web.Languages = llm.Languages
	}
	if a.Settings.Agent.TokenFile != "" {
		if web.AgentToken, err = a.Settings.Agent.Token(); err != nil {
			return err
		}
	}
	if file := a.Settings.Server.MetricsTokenFile; file != "" {
		if web.MetricsToken, err = text.ReadToken(file); err != nil {
			return fmt.Errorf("server.metrics_token_file: %w", err)
		}
	}
	ctx, stop := context.WithCancel(ctx)
	go answers.KeepIndex(ctx)
	served := make(chan error)
	go func() {
		err := web.Serve(ctx, listener)
		stop()
		served <- err
	}()
	err = m.Run(ctx)
	stop()
	return errors.Join(err, <-served)
}

// followSite takes the limits from the site file, or else keeps asking the scheduler,
// which may be down at first.
func (a *App) followSite(ctx context.Context, live scheduler.Registry) (func() *site.Site, error) {
	l := submit.Linter{Settings: a.Settings, Portable: true}
	if err := l.LoadSite(a.Settings.Lint.Site); err != nil {
		return nil, err
	}
	var current atomic.Pointer[site.Site]
	current.Store(&l.Site)
	if len(l.Site.Limits.Queues) > 0 {
		return current.Load, nil
	}
	go func() {
		for ctx.Err() == nil {
			pause := time.Minute
			if limits, err := live.Limits(ctx); err == nil {
				current.Store(&site.Site{Limits: limits.WithGPUTypes(l.Site.Limits.GPUTypes), Additions: l.Site.Additions})
				pause = time.Hour
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	}()
	return current.Load, nil
}
