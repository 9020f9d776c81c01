package server

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/service"
)

// monthView is a report on a user, an account or the cluster.
type monthView struct {
	report.Page
	Trend []report.Usage
	// User and Account are what it is limited to, and Month is "" for another period.
	User, Account, Month string
	// Previous, Next and CSV are queries.
	Previous, Next, CSV string
	// Worst are the month's jobs that wasted most.
	Worst []service.Ranked
}

type monthReport interface {
	Page() report.Page
	CSV(io.Writer) error
}

// showMonth takes the view's User and Account.
func (s *Server) showMonth(c echo.Context, r monthReport, h report.Heading, v monthView) error {
	if c.QueryParam("format") == "csv" {
		var rows bytes.Buffer
		if err := r.CSV(&rows); err != nil {
			return err
		}
		c.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="report.csv"`)
		return c.Blob(http.StatusOK, "text/csv; charset=utf-8", rows.Bytes())
	}
	month, _ := report.ParseMonth(cmp.Or(h.Month, h.Since.Format("2006-01")))
	query := func(name, value string) string {
		values := c.Request().URL.Query()
		values.Set(name, value)
		return "?" + values.Encode()
	}
	v.Page, v.Trend, v.Month = r.Page(), h.Trend, h.Month
	v.Previous, v.CSV = query("month", month.AddDate(0, -1, 0).Format("2006-01")), query("format", "csv")
	if !h.Partial {
		v.Next = query("month", month.AddDate(0, 1, 0).Format("2006-01"))
	}
	if h.Month == "" || h.Usage.Jobs == 0 {
		return s.show(c, "month", v.Title, v, nil)
	}
	const maxWorst = 5
	worst, err := s.session(c).WastefulJobs(ctxOf(c), cmp.Or(v.User, service.Everyone), v.Account, report.MonthPeriod(month), maxWorst)
	v.Worst = worst.Jobs
	return s.show(c, "month", v.Title, v, err)
}

func (s *Server) monthPage(c echo.Context) error {
	if name := c.QueryParam("account"); name != "" {
		return s.showAccount(c, name)
	}
	m, err := s.session(c).Month(ctxOf(c), c.QueryParam("user"), c.QueryParam("month"), "")
	if err != nil {
		return err
	}
	return s.showMonth(c, m, m.Heading, monthView{User: m.User})
}

func (s *Server) clusterPage(c echo.Context) error {
	cluster, err := s.session(c).Cluster(ctxOf(c), c.QueryParam("month"))
	if err != nil {
		return err
	}
	return s.showMonth(c, cluster, cluster.Heading, monthView{})
}

func (s *Server) groupPage(c echo.Context) error {
	name, _ := url.PathUnescape(c.Param("account"))
	return s.showAccount(c, name)
}

func (s *Server) showAccount(c echo.Context, name string) error {
	account, err := s.session(c).Account(ctxOf(c), name, c.QueryParam("month"))
	if err != nil {
		return err
	}
	return s.showMonth(c, account, account.Heading, monthView{Account: account.Account})
}

// groupsPage leads straight on for the leader of one account.
func (s *Server) groupsPage(c echo.Context) error {
	s.ReadCoordinators(ctxOf(c))
	led := s.session(c).LedAccounts()
	if len(led) == 1 {
		return s.redirect(c, view{Cluster: c.QueryParam("cluster")}.To("/groups/"+url.PathEscape(led[0])))
	}
	return s.show(c, "groups", "My groups", led, nil)
}

// MonthJobs lists a report's jobs, with more pairs of parameters and values.
func (v view) MonthJobs(m monthView, pairs ...string) string {
	user := everyone
	if m.User != "" {
		user = v.Whose(m.User)
	}
	return v.To("/jobs", append([]string{"user", user, "account", m.Account, "month", m.Month, "sort", "waste"}, pairs...)...)
}

// Named is where a name in a report leads, or "".
func (v view) Named(m monthView, name report.Name) string {
	switch {
	case name.Value == "":
		return ""
	case name.Of == "job" && v.HasSeveral:
		return v.Job(name.Value, name.Cluster)
	case name.Of == "job":
		return v.Job(name.Value, "")
	case name.Of == "account":
		return v.To("/groups/"+url.PathEscape(name.Value), "month", m.Month)
	case name.Of == "workload":
		return v.MonthJobs(m, "name", name.Value)
	case name.Of == "user", name.Of == "queue", name.Of == "cluster":
		return v.MonthJobs(m, name.Of, name.Value)
	}
	return ""
}

// phrase is a part of a paragraph, which may be a link.
type phrase struct{ Text, Link string }

// Phrases cuts a paragraph at the names that it mentions, which come in their order.
func (v view) Phrases(m monthView, paragraph string, mentions []report.Name) (parts []phrase) {
	for _, name := range mentions {
		if at := indexOfWord(paragraph, name.Shown()); at >= 0 {
			parts = append(parts, phrase{Text: v.About(m.User, paragraph[:at])}, phrase{name.Shown(), v.Named(m, name)})
			paragraph = paragraph[at+len(name.Shown()):]
		}
	}
	return append(parts, phrase{Text: v.About(m.User, paragraph)})
}

// indexOfWord finds a word of a list, or the last of a sentence.
func indexOfWord(paragraph, word string) int {
	for _, after := range []string{", ", " (", ". ", ".\n", "\n"} {
		if at := strings.Index(paragraph+"\n", " "+word+after); at >= 0 && word != "" {
			return at + 1
		}
	}
	return -1
}
