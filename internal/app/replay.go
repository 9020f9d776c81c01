package app

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/mail"
	"jobcoach/internal/mail/personal"
	"jobcoach/internal/scheduler/replay"
	"jobcoach/internal/text"
	"jobcoach/monitor"
	"jobcoach/store"
)

// Replay runs the monitor on a recording, and adds up its log.
func (a *App) Replay(ctx context.Context, o MonitorOptions) (summary report.Summary, err error) {
	recording := a.Stdin
	if o.Replay != "-" {
		file, err := os.Open(o.Replay)
		if err != nil {
			return summary, fmt.Errorf("cannot read the recording: %w", err)
		}
		defer file.Close()
		recording = file
	}
	transport := mail.Transport(mail.Discard)
	if a.Settings.Mail.URL.Scheme == "file" && !o.DryRun {
		if transport, err = (mail.Route{Mail: a.Settings.Mail}).Transport(); err != nil {
			return summary, err
		}
	} else if a.Settings.Monitor.Mails() && !o.DryRun {
		a.Note("jobcoach: a replay sends no mail; to read it, set mail.url to file:FOLDER")
		a.Settings.LLM.Mails = new(false)
	}
	m := a.newMonitor(o)
	m.Advice = a.advicePolicy(a.Settings.Scheduler, a.cachedSite(nil))
	if m.Store, err = a.openMemory(ctx); err != nil {
		return summary, err
	}
	a.Settings.Mail.Scheduler = string(a.Settings.Scheduler)
	if err := a.play(ctx, m, o, transport, recording); err != nil || !o.Summarise {
		return summary, err
	}
	log, err := store.ReadLog(ctx, m.Store, store.LogQuery{})
	return report.Summarise(log), err
}

// play runs a monitor on a recording's clock.
func (a *App) play(ctx context.Context, m *monitor.Monitor, o MonitorOptions, transport mail.Transport, recording io.Reader) error {
	renderer, err := mail.NewRenderer(a.Settings.Mail)
	if err != nil {
		return err
	}
	renderer.Policy = m.Config.Policy
	var now time.Time
	player := &replay.Player{}
	drafts, err := a.drafts(o, m.Store, &personal.Author{Policy: advice.Policy{Monitor: &m.Config}, Renderer: renderer, Scripts: player})
	if err != nil {
		return err
	}
	defer drafts.Close()
	setMailer(m, mail.Sender{Renderer: renderer, Store: m.Store, Transport: transport, Now: func() time.Time { return now }}, drafts)
	m.Observer, m.Controller = player, player

	const maxBadLines = 20
	bad := 0
	for at, err := range player.Passes(o.Replay, recording) {
		if err != nil {
			bad++
			if bad <= maxBadLines {
				a.Fail(err)
			}
			continue
		}
		now = at
		if err := m.Pass(ctx, now); err != nil {
			return err
		}
		m.SendHeld(ctx)
	}
	if bad > maxBadLines {
		a.Fail(fmt.Errorf("%s: %d more lines were skipped", o.Replay, bad-maxBadLines))
	}
	if err := m.Flush(ctx, now); err != nil {
		return err
	}
	m.SendHeld(ctx)
	// There is no later pass to deliver what is left.
	left, err := m.Store.Outbox(ctx)
	if len(left) > 0 {
		a.Fail(fmt.Errorf("%s could not be delivered", text.Count(len(left), "mail")))
	}
	return err
}
