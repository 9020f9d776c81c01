package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/auth"
	"jobcoach/internal/mail"
	"jobcoach/internal/mail/personal"
	"jobcoach/llm"
	"jobcoach/monitor"
	"jobcoach/prompts"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// transport is nil where no mail is sent.
func (a *App) transport(o MonitorOptions) (mail.Transport, error) {
	if o.DryRun {
		return mail.Discard, nil
	}
	transport, err := mail.Route{Mail: a.Settings.Mail}.Transport()
	switch {
	case err != nil:
		return nil, err
	case transport == nil && a.Settings.Monitor.Mails():
		return nil, errors.New("this sends mail, so the settings need mail.url, such as smtp://127.0.0.1:25 or file:FOLDER")
	case a.Settings.Mail.AdminsOnly && a.Settings.Monitor.Stops():
		return nil, errors.New("with mail.admins_only, owners would not hear that their jobs were stopped; use mode notify")
	}
	return transport, nil
}

// mailsLinks is false in a trial, where a user's link would go to the admins.
func (a *App) mailsLinks() bool { return a.Settings.Server.URL != "" && !a.Settings.Mail.AdminsOnly }

// signInLinks never makes an admin's link: mail gets forwarded. Without the store, a
// link still leads to the page that signs in.
func signInLinks(ctx context.Context, server string, db store.Writer) func(user string) func(page string) string {
	return func(user string) func(string) string {
		secret, err := auth.Issue(ctx, db, auth.Link, auth.Caller{User: user}, auth.MailLinkLasts)
		return func(page string) string {
			if err != nil {
				return strings.TrimRight(server, "/") + page
			}
			return auth.LinkTo(server, secret, page)
		}
	}
}

// storedFrequency lets a choice that was made through the server beat the user's file.
func storedFrequency(db store.Buckets, fromFile func(context.Context, string) string) func(context.Context, string) string {
	return func(ctx context.Context, user string) string {
		if chosen, _ := store.Frequencies.Get(ctx, db, user); chosen != "" || fromFile == nil {
			if !slices.Contains(monitor.Frequencies, chosen) {
				return ""
			}
			return chosen
		}
		return fromFile(ctx, user)
	}
}

// drafts completes an author from the settings. It returns nil where no model is to write
// mail: a dry run sends nothing anywhere, and needs one only to show its prompts.
func (a *App) drafts(o MonitorOptions, db store.Store, author *personal.Author) (_ *personal.Drafts, err error) {
	if o.ShowPrompts && !a.Settings.Monitor.Mails() {
		a.Note("jobcoach: mode observe writes no mail, and so no prompt; add --mode notify")
	}
	if !o.ShowPrompts && (o.DryRun || !a.Settings.LLM.WritesMail()) {
		return nil, nil
	}
	author.Config = a.Settings.LLM
	author.Store = backend.Original(db)
	author.Logger = a.logger()
	if author.Prompts, err = prompts.Load(a.Settings.LLM.Prompts); err != nil {
		return nil, err
	}
	if o.ShowPrompts {
		author.Show = func(body []byte) { fmt.Fprintf(a.Stdout, "%s\n", body) }
	} else if author.Model, err = llm.New(a.Settings.LLM, db); err != nil {
		return nil, err
	}
	if err := author.Check(); err != nil {
		return nil, err
	}
	return personal.NewDrafts(author, o.Once || o.Replay != ""), nil
}

// setMailer has a monitor deliver through a sender. drafts may be nil.
func setMailer(m *monitor.Monitor, sender mail.Sender, drafts *personal.Drafts) {
	if drafts != nil {
		sender.Notes = drafts
		m.Held = struct {
			mail.Sender
			*personal.Drafts
		}{sender, drafts}
	}
	m.Deliver = sender.Deliver
}
