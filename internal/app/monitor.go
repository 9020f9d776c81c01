package app

import (
	"context"
	"os"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/mail/personal"
	"jobcoach/internal/proc/owner"
	"jobcoach/internal/prometheus"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/scheduler/replay"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/submit"
	"jobcoach/monitor"
)

// MonitorOptions say how a monitor runs. The zero value is for real, on the schedule.
type MonitorOptions struct {
	Once, DryRun bool
	// ShowPrompts writes what a model would be sent to Stdout.
	ShowPrompts bool
	// Record is a file to append each pass to, and Replay one to run on.
	Record, Replay string
	// Summarise has a replay add up its log.
	Summarise bool
	OnAlert   func(job.Alert)
}

// newMonitor has neither a cluster, nor a store, nor mail.
func (a *App) newMonitor(o MonitorOptions) *monitor.Monitor {
	return &monitor.Monitor{
		Config:    a.Settings.Monitor,
		HasAdmins: len(a.Settings.Mail.Admins) > 0, AdminsOnly: a.Settings.Mail.AdminsOnly, OnAlert: o.OnAlert, Logger: a.logger(),
	}
}

// advicePolicy returns what a monitor's advice follows, besides its thresholds.
func (a *App) advicePolicy(scheduler directive.Dialect, here func() *site.Site) func() advice.Policy {
	return func() advice.Policy {
		return advice.Policy{Risk: predict.Risk(a.Settings.Predict.Risk), Scheduler: scheduler, Site: here(), Prices: &a.Settings.Prices}
	}
}

// withMonitor connects a monitor to the cluster, the store and the mail.
func (a *App) withMonitor(ctx context.Context, o MonitorOptions, here func() *site.Site, work func(*monitor.Monitor, *watchedCluster) error) error {
	live := a.Cluster()
	m := a.newMonitor(o)
	m.Observer, m.Controller = live, live
	m.Inspect = owner.Inspect
	m.ReadLogs = a.sitesLogReader(here)
	if on := m.Config.CheckScripts; on == nil || *on {
		m.WasChecked = checkedAtSubmission(live)
		m.DisabledRules = config.Strings(a.Settings.Lint.Disable)
	}
	if a.Settings.Prometheus.URL != "" {
		m.Prometheus = prometheus.New(a.Settings.Prometheus).AddUse
	}
	m.Advice = a.advicePolicy(a.dialect(), here)
	if o.DryRun {
		m.Controller = &scheduler.DryRun{}
	}
	a.Settings.Mail.Scheduler = string(a.dialect())
	transport, err := a.transport(o)
	if err != nil {
		return err
	}
	renderer, err := mail.NewRenderer(a.Settings.Mail)
	if err != nil {
		return err
	}
	renderer.Policy = m.Config.Policy
	watched := &watchedCluster{ask: a.askName, readOnly: o.DryRun}
	m.Identify = watched.identify
	if m.Store, err = a.openWatched(ctx, watched); err != nil {
		return err
	}
	m.Frequency = storedFrequency(m.Store, owner.Frequency)
	if a.mailsLinks() {
		renderer.Links = signInLinks(context.WithoutCancel(ctx), a.Settings.Server.URL, m.Store)
	}
	if transport != nil {
		drafts, err := a.drafts(o, m.Store, &personal.Author{Policy: advice.Policy{Monitor: &m.Config}, Renderer: renderer, Scripts: a.Cluster(), Language: owner.Language})
		if err != nil {
			return err
		}
		defer drafts.Close()
		readiness := mail.NewReadiness(a.Settings.Mail)
		m.MailReady = readiness.Check
		setMailer(m, mail.Sender{Renderer: renderer, Store: m.Store, Transport: transport, Now: m.Now, KnowsTime: m.KnowsTime, Readiness: readiness}, drafts)
	}
	return work(m, watched)
}

// checkedAtSubmission also looks under the HOME that a job was submitted with, where the scheduler keeps that.
func checkedAtSubmission(live scheduler.Cluster) func(context.Context, job.Job, string) bool {
	return func(ctx context.Context, j job.Job, script string) bool {
		var env map[string]string
		if reader, canRead := live.(scheduler.EnvironmentReader); canRead {
			env = reader.Environment(ctx, j)
		}
		return owner.WasChecked(ctx, j.User, env["HOME"], script)
	}
}

// Watch runs the monitor on the cluster.
func (a *App) Watch(ctx context.Context, o MonitorOptions) error {
	here := a.cachedSite(submit.RefreshNow)
	if !o.Once {
		a.startLog()
		var err error
		if here, err = a.followSite(ctx, a.Cluster()); err != nil {
			return err
		}
	}
	here() // The scheduler is not to be asked for its limits in the middle of a restart.
	return a.withMonitor(ctx, o, here, func(m *monitor.Monitor, _ *watchedCluster) error {
		if o.Record != "" {
			recorder, err := replay.NewRecorder(o.Record)
			if err != nil {
				return err
			}
			defer recorder.Close()
			m.Record = recorder.Record
		}
		if o.Once {
			return a.passOnce(ctx, m, o.DryRun)
		}
		a.Note("jobcoach: watching on the schedule: " + a.Settings.Monitor.String())
		return m.Run(ctx)
	})
}

// passOnce is silent when all is well, as cron wants. A dry run has a reader, who would wonder.
func (a *App) passOnce(ctx context.Context, m *monitor.Monitor, dryRun bool) error {
	defer m.SendHeld(ctx)
	alerts, show := 0, m.OnAlert
	m.OnAlert = func(alert job.Alert) { alerts++; show(alert) }
	err := m.Pass(ctx, time.Now())
	if err == nil && dryRun && alerts == 0 {
		a.Note("jobcoach: no running or newly finished job calls for an alert; jobcoach report --all looks further back")
	}
	return err
}

// Command restarts or cancels a job at an admin's word.
func (a *App) Command(ctx context.Context, id string, action job.Action, onAlert func(job.Alert)) error {
	if err := a.requireOwnCluster(ctx); err != nil {
		return err
	}
	a.Settings.Monitor.Mode = config.Enforce // The owner must hear of it, whatever the mode.
	a.Settings.LLM.Mails = new(false)        // A stop never waits for a model.
	return a.withMonitor(ctx, MonitorOptions{OnAlert: onAlert}, a.cachedSite(nil), func(m *monitor.Monitor, _ *watchedCluster) error {
		return m.Command(ctx, time.Now(), id, action, adminName())
	})
}

// adminName is "" for root, which names nobody.
func adminName() string {
	if os.Geteuid() == 0 {
		return os.Getenv("SUDO_USER")
	}
	return UserName()
}
