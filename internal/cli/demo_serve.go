package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/demo"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/service/history"
	"jobcoach/internal/site"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// serveDemo reads settings only if they are named, so that it never fills a site's own store by chance.
func (a *cli) serveDemo(ctx context.Context, address string) (err error) {
	var settings config.Config
	if a.configFile != "" {
		if settings, err = a.settings(); err != nil {
			return err
		}
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	settings.Server.Listen = cmp.Or(address, settings.Server.Listen)
	settings.Scheduler = "slurm"
	listener, err := listen(ctx, settings.Server)
	if err != nil {
		return fmt.Errorf("%w; --listen takes another address", err)
	}
	defer listener.Close()
	settings.Server.URL = cmp.Or(settings.Server.URL, "http://"+listener.Addr().String())
	made := demo.NewCluster(time.Now())
	m := &monitor.Monitor{
		Config:   config.Monitor{Mode: "enforce", RequireConsent: true, Schedule: "@every 1m"},
		Observer: made, Controller: &scheduler.DryRun{}, OnAlert: func(job.Alert) {}, Troubled: a.warn,
	}
	if settings.Store == "" {
		m.Store, err = backend.NewMemory(ctx, store.State{})
	} else {
		m.Store, err = backend.Open(ctx, settings.Store)
	}
	if err != nil {
		return err
	}
	defer m.Store.Close()
	if err := a.fillDemo(ctx, settings, m, made); err != nil {
		return err
	}
	m.Record = func(at time.Time, _ []job.Job, _ map[string]string) error { return made.Report(ctx, m.Store, at) }
	fmt.Fprintln(a.stdout, "The cluster is made up; the pages, the monitor and the mails are the real ones. Each link works once.")
	for _, who := range []auth.Caller{{User: demo.User}, {User: "admin", Admin: true}} {
		secret, err := auth.Issue(ctx, m.Store, auth.Link, who, 24*time.Hour)
		if err != nil {
			return err
		}
		page := ""
		if who.Admin {
			page = "/admin"
		}
		fmt.Fprintf(a.stdout, "\nAs %s:\n  %s\n", who.User, auth.LinkTo(settings.Server.URL, secret, page))
	}
	fmt.Fprintln(a.stderr, "\nPress Ctrl-C to stop.")
	return a.serve(ctx, settings, listener, m, &service.Service{Live: made, Site: func() *site.Site { return &site.Site{} }})
}

// fillDemo lives through the made-up months. Without a mail server, the last day's mail stays in the outbox.
func (a *cli) fillDemo(ctx context.Context, settings config.Config, m *monitor.Monitor, made *demo.Cluster) error {
	settings.Mail.LinksPages = true
	writer, err := mail.NewRenderer(settings.Mail)
	if err != nil {
		return err
	}
	transport, err := (mail.Route{Mail: settings.Mail}).Transport()
	if err != nil {
		return err
	}
	writer.Links, m.Frequency = signInLinks(ctx, settings.Server.URL, m.Store), storedFrequency(m.Store, nil)
	var deliver func(context.Context) error
	if transport != nil {
		deliver = mail.Sender{Writer: writer, Store: m.Store, Transport: transport, Now: time.Now}.Deliver
	}
	defer func() { m.Deliver = deliver }()
	if last, err := history.LastMonth(ctx, m.Store, ""); err != nil || !last.IsZero() {
		return cmp.Or(err, made.CheckOwn(ctx, m.Store))
	}
	if err := made.LiveThrough(ctx, m); err != nil || deliver == nil {
		return err
	}
	if err := deliver(ctx); err != nil {
		a.warn(err)
	}
	return nil
}
