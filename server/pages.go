package server

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

type entry = profile.Entry

func (s *Server) ownRoutes() []route {
	return []route{
		{get, "/style.css", anyone, cheap, styleSheet},
		{get, "/", users, costly, s.jobsPage},
		{get, "/jobs/:id", users, costly, s.jobPage},
		{post, "/jobs/:id/answer", users, costly, s.answerForm},
		{get, "/check", users, cheap, s.checkPage},
		{post, "/check", users, costly, s.checkPage},
		{get, "/ask", users, cheap, s.askPage},
		{post, "/ask", users, costly, s.askForm},
		{get, "/month", users, costly, s.monthPage},
		{get, "/mail", users, cheap, s.mailPage},
		{post, "/mail", users, costly, s.mailForm},
		{get, "/admin", admins, costly, s.clusterPage},
		{get, "/admin/nodes", admins, costly, s.nodesPage},
	}
}

// show renders a page, unless its data could not be had.
func (s *Server) show(c echo.Context, page, title string, data any, err error) error {
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, page, title, data)
}

func (s *Server) jobsPage(c echo.Context) error {
	recent, err := s.session(c).Recent(ctxOf(c), c.QueryParam("user"))
	title := "My jobs"
	if recent.User != callerOf(c).User {
		title = "The jobs of " + text.Visible(recent.User)
	}
	const maxRunning = 20
	return s.show(c, "jobs", title, map[string]any{
		"Warned": recent.Warned, "Running": recent.Running[:min(len(recent.Running), maxRunning)], "MoreRunning": max(len(recent.Running)-maxRunning, 0),
		"Finished": pageFrom(c, recent.Finished), "Days": service.Days,
	}, err)
}

// listing is a script with its findings on their lines.
type listing struct {
	Lines []listedLine
	// Elsewhere are findings that have no line.
	Elsewhere []lint.Finding
}

type listedLine struct {
	Number   int
	Text     string
	Findings []lint.Finding
}

func listingOf(source string, findings []lint.Finding) (l listing) {
	for line := range strings.Lines(source) {
		l.Lines = append(l.Lines, listedLine{Number: len(l.Lines) + 1, Text: text.Visible(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))})
	}
	for _, f := range findings {
		if f.Line > 0 && f.Line <= len(l.Lines) {
			l.Lines[f.Line-1].Findings = append(l.Lines[f.Line-1].Findings, f)
		} else {
			l.Elsewhere = append(l.Elsewhere, f)
		}
	}
	return l
}

func (s *Server) jobPage(c echo.Context) error {
	d, err := s.session(c).JobDetails(ctxOf(c), idOf(c))
	var why api.Why
	if err == nil && d.Job.State == job.Pending {
		why, err = s.session(c).Why(ctxOf(c), idOf(c))
	}
	return s.show(c, "job", "Job "+text.Visible(d.Job.ID)+text.OnCluster(d.Job.ClusterIfSeveral()), struct {
		api.JobDetails
		Why     api.Why
		Charts  []chart
		Listing listing
	}{d, why, usageCharts(d.Job.Job, d.Course), listingOf(d.Script, d.Findings)}, err)
}

func (s *Server) answerForm(c echo.Context) error {
	if _, err := s.session(c).Answer(ctxOf(c), idOf(c), job.Answer(c.FormValue("answer"))); err != nil {
		return err
	}
	return s.redirect(c, "/jobs/"+url.PathEscape(idOf(c))+clusterQuery(c.QueryParam("cluster")))
}

func (s *Server) checkPage(c echo.Context) error {
	var data struct {
		Script, Problem string
		Checked         bool
		Findings        int
		LimitsReached   []string
		Listing         listing
		Forecast        advice.Forecast
	}
	if c.Request().Method == http.MethodGet {
		return s.show(c, "check", "Check a script", data, nil)
	}
	if err := c.Request().ParseForm(); err != nil {
		return errors.Join(err, badRequest("the form cannot be read"))
	}
	// A browser sends every line end as CRLF, whatever was pasted.
	data.Script = strings.ReplaceAll(c.FormValue("script"), "\r\n", "\n")
	checked, err := s.session(c).LintOn(ctxOf(c), data.Script, nil)
	if err != nil {
		data.Problem = s.refusalOf(c, err).Message
		return s.render(c, http.StatusBadRequest, "check", "Check a script", data)
	}
	data.Checked, data.Findings, data.Listing = true, len(checked.Findings), listingOf(data.Script, checked.Findings)
	data.LimitsReached = checked.LimitsReached
	data.Forecast, err = s.session(c).Predict(ctxOf(c), api.PredictRequest{Script: data.Script})
	return s.show(c, "check", "Check a script", data, err)
}

// monthView is a report, with the queries of the months beside it.
type monthView struct {
	report.Page
	Trend          []report.Usage
	Previous, Next string
}

func viewOfMonth(c echo.Context, h report.Heading, page report.Page) monthView {
	month, _ := report.ParseMonth(cmp.Or(h.Month, h.Since.Format("2006-01")))
	query := func(months int) string {
		values := c.Request().URL.Query()
		values.Set("month", month.AddDate(0, months, 0).Format("2006-01"))
		return "?" + values.Encode()
	}
	v := monthView{Page: page, Trend: h.Trend, Previous: query(-1)}
	if !h.Partial {
		v.Next = query(1)
	}
	return v
}

func (s *Server) monthPage(c echo.Context) error {
	if name := c.QueryParam("account"); name != "" {
		account, err := s.session(c).Account(ctxOf(c), name, c.QueryParam("month"))
		page := account.Page()
		return s.show(c, "month", page.Title, viewOfMonth(c, account.Heading, page), err)
	}
	m, err := s.session(c).Month(ctxOf(c), c.QueryParam("user"), c.QueryParam("month"), "")
	page := m.Page()
	return s.show(c, "month", page.Title, viewOfMonth(c, m.Heading, page), err)
}

func (s *Server) mailPage(c echo.Context) error {
	chosen, err := s.session(c).MailChoice(ctxOf(c))
	return s.show(c, "mail", "Mail", map[string]any{
		"Chosen": chosen, "Choices": service.Frequencies, "Languages": s.Languages, "Saved": c.QueryParams().Has("saved"),
	}, err)
}

func (s *Server) mailForm(c echo.Context) error {
	if err := s.session(c).ChooseMail(ctxOf(c), api.MailChoice{Frequency: c.FormValue("frequency"), Language: c.FormValue("language")}); err != nil {
		return err
	}
	return s.redirect(c, "/mail?saved")
}

func (s *Server) clusterPage(c echo.Context) error {
	cluster, err := s.session(c).Cluster(ctxOf(c), c.QueryParam("month"))
	page := cluster.Page()
	return s.show(c, "month", page.Title, viewOfMonth(c, cluster.Heading, page), err)
}

func (s *Server) nodesPage(c echo.Context) error {
	nodes, err := s.session(c).Nodes(ctxOf(c))
	return s.show(c, "nodes", "Nodes"+text.OnCluster(nodes.Cluster), nodes, err)
}
