package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/demo"
	"jobcoach/internal/doctor"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/service/history"
	"jobcoach/internal/site"
	"jobcoach/lint"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// Story is what the real linter, monitor and mail code made of the demo's day.
type Story struct {
	Files  []lint.Report `json:"files"`
	Alerts []api.Line    `json:"alerts"`
	Mails  []DemoMail    `json:"mails"`

	// Raised are the same alerts, whole.
	Raised []job.Alert `json:"-"`
}

// DemoMail is one of its mails.
type DemoMail struct {
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

// Demo plays the built-in day. It needs no settings.
func (a *App) Demo(ctx context.Context) (*Story, error) {
	report, err := lint.Check("align.sh", []byte(demo.Script), lint.Options{})
	if err != nil {
		return nil, err
	}
	s := &Story{Files: []lint.Report{report}}
	m := &monitor.Monitor{
		Config: config.Monitor{Mode: "enforce", Policy: "strict"},
		Logger: a.logger(),
		OnAlert: func(alert job.Alert) {
			s.Raised = append(s.Raised, alert)
			s.Alerts = append(s.Alerts, service.DecisionOf(alert, false).Line)
		},
	}
	if m.Store, err = backend.NewMemory(ctx, store.State{}); err != nil {
		return nil, err
	}
	defer m.Store.Close()
	keep := func(_ context.Context, _ string, message *gomail.Msg) error {
		plain, err := message.GetParts()[0].GetContent()
		s.Mails = append(s.Mails, DemoMail{message.GetGenHeader(gomail.HeaderSubject)[0], string(plain)})
		return err
	}
	return s, a.play(ctx, m, MonitorOptions{Replay: "demo"}, keep, strings.NewReader(demo.Recording))
}

// ServeDemo shows the pages on months of made-up jobs.
func (a *App) ServeDemo(ctx context.Context, address string) error {
	a.startLog()
	a.Settings.Server.Listen = cmp.Or(address, a.Settings.Server.Listen)
	a.Settings.Scheduler = "slurm"
	listener, err := listen(ctx, a.Settings.Server)
	if err != nil {
		return fmt.Errorf("%w; --listen takes another address", err)
	}
	defer listener.Close()
	a.Settings.Server.URL = cmp.Or(a.Settings.Server.URL, "http://"+listener.Addr().String())
	if a.Settings.Accounts == nil {
		a.Settings.Accounts = map[string]config.Account{"genomics": {Leaders: []string{"grace"}}}
	}
	made := demo.NewCluster(time.Now())
	m := &monitor.Monitor{
		Config:   config.Monitor{Mode: "enforce", RequireConsent: true, Schedule: "@every 1m"},
		Observer: made, Controller: &scheduler.DryRun{}, OnAlert: func(job.Alert) {}, Logger: a.logger(),
	}
	if a.Settings.Store == "" {
		m.Store, err = backend.NewMemory(ctx, store.State{})
	} else {
		m.Store, err = backend.Open(ctx, a.Settings.Store)
	}
	if err != nil {
		return err
	}
	defer m.Store.Close()
	if err := a.fillDemo(ctx, m, made); err != nil {
		return err
	}
	m.Record = func(at time.Time, _ []job.Job, _ map[string]string) error { return made.Report(ctx, m.Store, at) }
	fmt.Fprintln(a.Stdout, "The cluster is made up; the pages, the monitor and the mails are the real ones. Each link works once.")
	for _, who := range []auth.Caller{{User: demo.User}, {User: "admin", Admin: true}} {
		secret, err := auth.Issue(ctx, m.Store, auth.Link, who, 24*time.Hour)
		if err != nil {
			return err
		}
		page := ""
		if who.Admin {
			page = "/admin"
		}
		fmt.Fprintf(a.Stdout, "\nAs %s:\n  %s\n", who.User, auth.LinkTo(a.Settings.Server.URL, secret, page))
	}
	a.Note("\nPress Ctrl-C to stop.")
	examine := func(ctx context.Context) []check.Finding {
		d := doctor.Doctor{Settings: a.Settings, Served: m.Store}
		d.Settings.Monitor = m.Config
		return d.ExamineDemo(ctx)
	}
	return a.serve(ctx, listener, m, a.newService(m.Store, made, func() *site.Site { return &site.Site{} }), examine)
}

// fillDemo simulates the made-up months. Without a mail server, the last day's mail stays in the outbox.
func (a *App) fillDemo(ctx context.Context, m *monitor.Monitor, made *demo.Cluster) error {
	a.Settings.Mail.LinksPages = true
	renderer, err := mail.NewRenderer(a.Settings.Mail)
	if err != nil {
		return err
	}
	renderer.Policy = m.Config.Policy
	transport, err := (mail.Route{Mail: a.Settings.Mail}).Transport()
	if err != nil {
		return err
	}
	renderer.Links = signInLinks(ctx, a.Settings.Server.URL, m.Store)
	m.Frequency = storedFrequency(m.Store, nil)
	var deliver func(context.Context) error
	if transport != nil {
		deliver = mail.Sender{Renderer: renderer, Store: m.Store, Transport: transport, Now: time.Now}.Deliver
	}
	defer func() { m.Deliver = deliver }()
	if last, err := history.LastMonth(ctx, m.Store, ""); err != nil || !last.IsZero() {
		return cmp.Or(err, made.CheckOwn(ctx, m.Store))
	}
	if err := made.Simulate(ctx, m); err != nil || deliver == nil {
		return err
	}
	if err := deliver(ctx); err != nil {
		a.Warn(err)
	}
	return nil
}
