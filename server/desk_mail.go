package server

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// letterPage starts from a draft, if the admin has come back to change one.
func (s *Server) letterPage(c echo.Context) error {
	choices, err := s.session(c).LetterChoices(ctxOf(c), userOf(c))
	var draft service.Draft
	if id := c.QueryParam("draft"); id != "" {
		draft, _ = s.session(c).Draft(ctxOf(c), id) // Without it, the form is empty.
	}
	ticked := map[string]bool{}
	for _, leader := range draft.CopyTo {
		ticked[leader] = true
	}
	return s.show(c, "letter", "Advice for "+shownUser(choices.User), map[string]any{
		"Choices": choices, "Message": draft.Message, "Ticked": ticked, "MaxLength": service.MaxWrittenLength,
	}, err)
}

func (s *Server) letterForm(c echo.Context) error {
	form, err := c.FormParams()
	if err != nil {
		return errors.Join(err, badRequest("the form cannot be read"))
	}
	id, err := s.session(c).DraftLetter(ctxOf(c), userOf(c), form.Get("message"), form["copy"])
	return s.backTo(c, "/admin/drafts/"+url.PathEscape(id), err)
}

func (s *Server) draftPage(c echo.Context) error {
	draft, err := s.session(c).Draft(ctxOf(c), idOf(c))
	if err != nil || draft.Owner == "" {
		return s.backTo(c, mailPath(idOf(c)), err)
	}
	return s.show(c, "draft", "Preview of the mail to "+shownUser(draft.Owner), map[string]any{
		"Draft": draft, "Trouble": s.session(c).MailTrouble(ctxOf(c)), "AdminsOnly": s.Mailer.AdminsOnly,
	}, nil)
}

func (s *Server) sendForm(c echo.Context) error {
	return s.backTo(c, mailPath(idOf(c)), s.session(c).SendLetter(ctxOf(c), idOf(c)))
}

func (s *Server) oneMailPage(c echo.Context) error {
	m, err := s.session(c).Mail(ctxOf(c), idOf(c))
	if err != nil {
		return err
	}
	var trouble string
	if m.Delivery.State == job.Queued && m.Delivery.Error == "" {
		trouble = s.session(c).MailTrouble(ctxOf(c))
	}
	title := "A mail to " + cmp.Or(shownUser(m.User), "the admins")
	return s.show(c, "one-mail", title, map[string]any{"Mail": m, "Trouble": trouble}, nil)
}

// outboxRow is an unsent message, with the reason for that.
type outboxRow struct {
	api.OutboxEntry
	Why string
}

func whyUnsent(m api.OutboxEntry, trouble string) string {
	switch {
	case m.LastError != "":
		return m.LastError
	case trouble != "":
		return trouble
	case m.Decision != nil && m.Decision.Action == job.Warn:
		return "a warning goes once the monitor's next pass has checked its job"
	}
	return "it has not been tried yet, or a model is still writing its note"
}

var outboxNotices = map[string]string{
	"retried": "The mail is being tried again. Reload this page in a moment; a warning first waits for the monitor's next pass.",
	"dropped": "That mail is no longer in the outbox.",
}

func (s *Server) outboxPage(c echo.Context) error {
	messages, err := s.session(c).Outbox(ctxOf(c))
	if err != nil {
		return err
	}
	trouble := text.Visible(s.session(c).MailTrouble(ctxOf(c)))
	rows := make([]outboxRow, len(messages))
	for i, m := range messages {
		rows[i] = outboxRow{m, whyUnsent(m, trouble)}
	}
	return s.show(c, "outbox", "Outbox", map[string]any{
		"Rows": pageFrom(c, rows), "Trouble": trouble, "Done": outboxNotices[c.QueryParam("done")],
		"HasRefused": slices.ContainsFunc(messages, func(m api.OutboxEntry) bool { return m.State == job.Refused }),
	}, nil)
}

func (s *Server) outboxForm(c echo.Context) error {
	if id := c.FormValue("drop"); id != "" {
		return s.backTo(c, "/admin/outbox", s.session(c).DropMail(ctxOf(c), id), "done", "dropped")
	}
	return s.backTo(c, "/admin/outbox", s.session(c).RetryMail(ctxOf(c), c.FormValue("retry")), "done", "retried")
}
