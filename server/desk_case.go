package server

import (
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
)

// userOf undoes the escapes that the router leaves where a path has a raw form.
func userOf(c echo.Context) string {
	if c.Request().URL.RawPath == "" {
		return c.Param("user")
	}
	user, _ := url.PathUnescape(c.Param("user"))
	return user
}

var caseNotices = map[string]string{
	"noted":    "The note is saved.",
	"removed":  "The note is removed.",
	"exempted": "The exemption is saved. Each monitor heeds it from its next pass.",
	"ended":    "The exemption has ended. A job gets a new warning before it is touched, where the policy warns first.",
}

func (s *Server) casePage(c echo.Context) error {
	const maxRows = 10
	found, err := s.session(c).Case(ctxOf(c), userOf(c))
	logDays := 1
	if len(found.Actions) > 0 {
		logDays += int(time.Since(found.Actions[len(found.Actions)-1].At).Hours()/24) + 1
	}
	// Advice that was held back would crowd out what the user has seen.
	taken := slices.DeleteFunc(slices.Clone(found.Actions), func(d api.Decision) bool { return d.Action == job.NoAction && d.Would == "" })
	return s.show(c, "case", "The case of "+shownUser(found.User), map[string]any{
		"Case": found, "Done": caseNotices[c.QueryParam("done")], "MaxLength": service.MaxWrittenLength,
		"Changes": found.Changes[:min(len(found.Changes), maxRows)], "Actions": taken[:min(len(taken), maxRows)],
		"Mails": pageFrom(c, found.Mails), "LogDays": strconv.Itoa(min(max(logDays, 90), maxDays)),
	}, err)
}

func (s *Server) noteForm(c echo.Context) error {
	user := userOf(c)
	if id := c.FormValue("remove"); id != "" {
		return s.backTo(c, casePath(user), s.session(c).RemoveNote(ctxOf(c), user, id), "done", "removed")
	}
	return s.backTo(c, casePath(user), s.session(c).AddNote(ctxOf(c), user, c.FormValue("note")), "done", "noted")
}

func (s *Server) exemptionForm(c echo.Context) error {
	user := userOf(c)
	if c.FormValue("end") != "" {
		return s.backTo(c, casePath(user), s.session(c).EndExemption(ctxOf(c), user), "done", "ended")
	}
	days, _ := strconv.Atoi(c.FormValue("days")) // The service refuses 0, and names the range.
	return s.backTo(c, casePath(user), s.session(c).Exempt(ctxOf(c), user, days, c.FormValue("why")), "done", "exempted")
}
