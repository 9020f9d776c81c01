package server

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

func (s *Server) deskRoutes() []route {
	return []route{
		{get, "/admin/users", admins, costly, s.usersPage},
		{get, "/admin/users/:user", admins, costly, s.casePage},
		{post, "/admin/users/:user/notes", admins, costly, s.noteForm},
		{post, "/admin/users/:user/exemption", admins, costly, s.exemptionForm},
		{get, "/admin/users/:user/advice", admins, costly, s.letterPage},
		{post, "/admin/users/:user/advice", admins, costly, s.letterForm},
		{get, "/admin/drafts/:id", admins, costly, s.draftPage},
		{post, "/admin/drafts/:id", admins, costly, s.sendForm},
		{get, "/admin/actions", admins, costly, s.actionsPage},
		{get, "/admin/outbox", admins, costly, s.outboxPage},
		{post, "/admin/outbox", admins, costly, s.outboxForm},
		{get, "/mails/:id", users, costly, s.oneMailPage},
	}
}

// Case leads to a user's case, or to a page below it, such as "/advice".
func (v view) Case(user, below string) string { return v.To(casePath(user) + below) }

// Mail leads to one mail.
func (v view) Mail(id string) string { return v.To(mailPath(id)) }

func casePath(user string) string { return "/admin/users/" + url.PathEscape(user) }

func mailPath(id string) string { return "/mails/" + url.PathEscape(id) }

// backTo ends a form on a page of the same cluster.
func (s *Server) backTo(c echo.Context, page string, err error, pairs ...string) error {
	if err != nil {
		return err
	}
	return s.redirect(c, view{Cluster: c.QueryParam("cluster")}.To(page, pairs...))
}

func (s *Server) usersPage(c echo.Context) error {
	heading, profiles, err := s.session(c).UsersIn(ctxOf(c), c.QueryParam("month"))
	if err != nil {
		return err
	}
	exemptions, err := s.session(c).Exemptions(ctxOf(c))
	data := map[string]any{"Users": pageFrom(c, profiles), "Month": c.QueryParam("month"), "Exemptions": exemptions}
	title := "Users"
	if month, notMonth := report.ParseMonth(heading.Month); notMonth == nil {
		title += " in " + month.Format("January 2006")
		data["Month"] = heading.Month
		data["Before"] = month.AddDate(0, -1, 0).Format("2006-01")
		if !heading.Partial {
			data["After"] = month.AddDate(0, 1, 0).Format("2006-01")
		}
	}
	return s.show(c, "users", title, data, err)
}

type actionChoice struct {
	Action job.Action
	Label  string
}

var actionChoices = []actionChoice{
	{"", "Any"}, {job.Warn, "Warnings"}, {job.Resize, "Restarts"}, {job.Cancel, "Cancellations"}, {job.Change, "Changes to waiting jobs"},
	{job.Restore, "Changes put back"}, {job.Mail, "Advice"}, {job.NoAction, "Advice held back"},
}

func (s *Server) actionsPage(c echo.Context) error {
	const week = 7
	days, err := number(c, "days", week, 1, maxDays)
	if err != nil {
		return err
	}
	user, action := c.QueryParam("user"), job.Action(c.QueryParam("action"))
	if !slices.ContainsFunc(actionChoices, func(choice actionChoice) bool { return choice.Action == action }) {
		return badRequest("action must be warn, resize, cancel, change, restore, mail or %s", job.NoAction)
	}
	actions, err := s.session(c).ActionsOf(ctxOf(c), days, user, action)
	periods := []int{1, week, 30, 90, 366, days}
	slices.Sort(periods)
	title := "Actions"
	if user != "" {
		title += " on the jobs of " + shownUser(user)
	}
	return s.show(c, "actions", title, map[string]any{
		"Actions": pageFrom(c, actions), "User": user, "Action": action, "Choices": actionChoices, "Days": days, "Periods": slices.Compact(periods),
	}, err)
}

func shownUser(name string) string { return text.Clip(text.Visible(name), 128) }
