package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/config"
	"jobcoach/internal/mail"
	"jobcoach/internal/scheduler/replay"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func (a *cli) replayFile(ctx context.Context, settings config.Config, f monitorFlags) (err error) {
	recording := a.stdin
	transport := mail.Transport(mail.Discard)
	if f.replay != "-" {
		file, err := os.Open(f.replay)
		if err != nil {
			return fmt.Errorf("cannot read the recording: %w", err)
		}
		defer file.Close()
		recording = file
	}
	if settings.Mail.URL.Scheme == "file" && !f.dryRun {
		if transport, err = (mail.Route{Mail: settings.Mail}).Transport(); err != nil {
			return err
		}
	} else if settings.Monitor.Mails() && !f.dryRun {
		fmt.Fprintln(a.stderr, "jobcoach: a replay sends no mail; to read it, set mail.url to file:FOLDER")
		settings.LLM.Mails = new(false)
	}
	m := &monitor.Monitor{Config: settings.Monitor, HasAdmins: len(settings.Mail.Admins) > 0, AdminsOnly: settings.Mail.AdminsOnly, OnAlert: a.alertsFor(f), Troubled: a.warn}
	if m.Store, err = backend.NewMemory(ctx, store.State{}); err != nil {
		return err
	}
	defer m.Store.Close()
	settings.Mail.Scheduler = string(settings.Scheduler)
	if err := a.play(ctx, m, settings, f, transport, recording); err != nil || !f.summary {
		return err
	}
	log, err := store.ReadLog(ctx, m.Store, store.LogQuery{})
	if err != nil {
		return err
	}
	return a.printSummary(advice.Summarise(log), "the recording")
}

// play runs a monitor on a recording's clock.
func (a *cli) play(ctx context.Context, m *monitor.Monitor, settings config.Config, f monitorFlags, transport mail.Transport, recording io.Reader) error {
	writer, err := mail.NewRenderer(settings.Mail)
	if err != nil {
		return err
	}
	var now time.Time
	player := &replay.Player{}
	drafts, err := a.drafts(settings, f, m.Store, &mail.Author{Writer: writer, Scripts: player})
	if err != nil {
		return err
	}
	defer drafts.Close()
	setMailer(m, mail.Sender{Writer: writer, Store: m.Store, Transport: transport, Now: func() time.Time { return now }, Drafts: drafts})
	m.Observer, m.Controller = player, player

	const mostBadLines = 20
	bad := 0
	for at, err := range player.Passes(f.replay, recording) {
		if err != nil {
			bad++
			if bad <= mostBadLines {
				a.fail(err)
			}
			continue
		}
		now = at
		if err := m.Pass(ctx, now); err != nil {
			return err
		}
		m.SendHeld(ctx)
	}
	if bad > mostBadLines {
		a.fail(fmt.Errorf("%s: %d more lines were skipped", f.replay, bad-mostBadLines))
	}
	if err := m.Flush(ctx, now); err != nil {
		return err
	}
	m.SendHeld(ctx)
	// There is no later pass to deliver what is left.
	if left, err := m.Store.Outbox(ctx); err != nil || len(left) > 0 {
		a.status = couldNotWork
		return err
	}
	return nil
}
