package app

import (
	"jobcoach/internal/mail"
	"jobcoach/internal/service"
	"jobcoach/monitor"
)

// connectMailer lets the pages preview mail, try the mail server, and have the monitor deliver at once.
func (a *App) connectMailer(mailer *service.Mailer, m *monitor.Monitor) (err error) {
	if mailer.Renderer, err = mail.NewRenderer(a.Settings.Mail); err != nil {
		return err
	}
	mailer.Renderer.Policy = m.Config.Policy
	if a.mailsLinks() {
		mailer.Renderer.Links = mail.HiddenLinks
	}
	mailer.AdminsOnly = a.Settings.Mail.AdminsOnly
	if m.Deliver == nil {
		return nil
	}
	queued := make(chan struct{}, 1)
	mailer.Queued, m.MailQueued = queued, queued
	mailer.Ready = m.MailReady
	if m.MailReady == nil {
		mailer.Ready = mail.NewReadiness(a.Settings.Mail).Check
	}
	return nil
}
