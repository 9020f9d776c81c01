package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/proc/owner"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/scheduler/replay"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

type monitorFlags struct {
	once, dryRun, summary bool
	// showPrompts prints what a model would be sent, in place of the alerts.
	showPrompts    bool
	record, replay string
	override       config.Monitor
}

func (a *cli) monitorCommand() *cobra.Command {
	var f monitorFlags
	cmd := &cobra.Command{
		Use:   "monitor",
		Short: "Watch the cluster's jobs, and mail or right-size them",
		Long: "Compare every job's use with its request, on a schedule, and print a line for each alert.\n" +
			"Mode observe only records, notify also mails, and enforce also restarts over-sized jobs.",
		Example: "  jobcoach monitor --once --dry-run\n  jobcoach monitor --replay week.jsonl --mode enforce --policy strict",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			settings.Monitor.Mode = cmp.Or(f.override.Mode, settings.Monitor.Mode)
			settings.Monitor.Policy = cmp.Or(f.override.Policy, settings.Monitor.Policy)
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			if f.showPrompts {
				f.dryRun, f.once = true, true
			}
			if f.replay != "" {
				return a.replayFile(ctx, settings, f)
			}
			if f.summary {
				return errors.New("--summary goes with --replay; for the store, run jobcoach summary")
			}
			return a.watch(ctx, settings, f)
		},
	}
	cmd.Flags().BoolVar(&f.once, "once", false, "make one pass, send its mail, and exit")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print what would be done; change no job, store or mailbox")
	cmd.Flags().StringVar(&f.record, "record", "", "append what each pass sees to `FILE`")
	cmd.Flags().StringVar(&f.replay, "replay", "", "run on the recording in `FILE`, not on the cluster; - is stdin")
	cmd.Flags().Var(textFlag{&f.override.Mode, "MODE"}, "mode", "observe, notify or enforce, whatever the settings say")
	cmd.Flags().Var(textFlag{&f.override.Policy, "POLICY"}, "policy", "standard or strict, whatever the settings say")
	cmd.Flags().BoolVar(&f.summary, "summary", false, "print a replay's summary in place of its alerts")
	cmd.Flags().BoolVar(&f.showPrompts, "show-prompts", false, "make a dry run, and print what a model would be sent for each mail")
	cmd.MarkFlagsMutuallyExclusive("record", "replay")
	cmd.MarkFlagsMutuallyExclusive("summary", "show-prompts")
	return cmd
}

// interruptible ends at a request to shut down, which a restart then outlives.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	// A reader of our output that goes away must not end a restart half-way either.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func (a *cli) watch(ctx context.Context, settings config.Config, f monitorFlags) error {
	return a.withMonitor(ctx, settings, f, func(m *monitor.Monitor) error {
		if f.record != "" {
			recorder, err := replay.NewRecorder(f.record)
			if err != nil {
				return err
			}
			defer recorder.Close()
			m.Record = recorder.Record
		}
		if f.once {
			return a.passOnce(ctx, m, f.dryRun)
		}
		fmt.Fprintf(a.stderr, "jobcoach: watching on the schedule: %s\n", settings.Monitor)
		return m.Run(ctx)
	})
}

// passOnce is silent when all is well, as cron wants. A dry run has a reader, who would wonder.
func (a *cli) passOnce(ctx context.Context, m *monitor.Monitor, dryRun bool) error {
	defer m.SendHeld(ctx)
	alerts, show := 0, m.OnAlert
	m.OnAlert = func(alert job.Alert) { alerts++; show(alert) }
	err := m.Pass(ctx, time.Now())
	if err == nil && dryRun && alerts == 0 {
		fmt.Fprintln(a.stderr, "jobcoach: no running or newly finished job calls for an alert; jobcoach report --all looks further back")
	}
	return err
}

// withMonitor connects a monitor to the cluster, the store and the mail.
func (a *cli) withMonitor(ctx context.Context, settings config.Config, f monitorFlags, work func(*monitor.Monitor) error) error {
	live := cluster(settings)
	m := &monitor.Monitor{
		Config: settings.Monitor, Risk: predict.Risk(settings.Predict.Risk), Observer: live, Controller: live, Inspect: owner.Inspect, Frequency: owner.Frequency,
		HasAdmins: len(settings.Mail.Admins) > 0, AdminsOnly: settings.Mail.AdminsOnly, OnAlert: a.alertsFor(f), Troubled: a.warn,
	}
	settings.Mail.Scheduler = string(dialect(settings))
	transport, err := (mail.Route{Mail: settings.Mail}).Transport()
	switch {
	case f.dryRun:
		m.Controller = &scheduler.DryRun{}
		transport = mail.Discard
	case err != nil:
		return err
	case transport == nil && settings.Monitor.Mails():
		return errors.New("this sends mail, so the settings need mail.url, such as smtp://127.0.0.1:25 or file:FOLDER")
	case settings.Mail.AdminsOnly && settings.Monitor.Stops():
		return errors.New("with mail.admins_only, owners would not hear that their jobs were stopped; use mode notify")
	}
	writer, err := mail.NewRenderer(settings.Mail)
	if err != nil {
		return err
	}
	if m.Store, err = openStore(ctx, settings, f.dryRun); err != nil {
		return err
	}
	defer m.Store.Close()
	m.Frequency = storedFrequency(m.Store, m.Frequency)
	if mailsLinks(settings) {
		writer.Links = signInLinks(context.WithoutCancel(ctx), settings.Server.URL, m.Store)
	}
	if transport != nil {
		drafts, err := a.drafts(settings, f, m.Store, &mail.Author{Writer: writer, Scripts: cluster(settings), Language: owner.Language})
		if err != nil {
			return err
		}
		defer drafts.Close()
		readiness := mail.NewReadiness(settings.Mail)
		m.MailReady = readiness.Check
		setMailer(m, mail.Sender{Writer: writer, Store: m.Store, Transport: transport, Now: m.Now, KnowsTime: m.KnowsTime, Drafts: drafts, Readiness: readiness})
	}
	return work(m)
}

// alertsFor prints alerts, unless a flag has claimed the output.
func (a *cli) alertsFor(f monitorFlags) func(job.Alert) {
	if f.summary || f.showPrompts {
		return func(job.Alert) {}
	}
	return a.alertPrinter(f.dryRun)
}

// openStore gives a dry run a copy to work on.
func openStore(ctx context.Context, settings config.Config, dryRun bool) (store.Store, error) {
	path, err := settings.StorePath()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); dryRun && !store.IsURL(path) && errors.Is(err, fs.ErrNotExist) {
		return backend.NewMemory(ctx, store.State{})
	}
	if settings.Store == "" {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, fmt.Errorf("making a folder for the store: %w", err)
		}
	}
	db, err := backend.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	if !dryRun {
		if err := store.RequireDurable(ctx, db); err != nil {
			return nil, errors.Join(err, db.Close())
		}
		return db, nil
	}
	copied, err := backend.NewDryRun(ctx, db)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return copied, nil
}
