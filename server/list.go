package server

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/store/index"
)

const listPageLength = 50

func (s *Server) listRoutes() []route {
	return []route{
		{get, "/jobs", users, costly, s.listPage},
		{get, "/search", users, costly, s.searchPage},
		{get, "/api/v1/search", users, costly, s.findJobs},
	}
}

func (s *Server) listPage(c echo.Context) error {
	q, err := readListQuery(c.QueryParams(), time.Now())
	if err != nil {
		return s.refuseList(c, q, badRequest("%v", err))
	}
	if c.QueryParam("format") == "csv" {
		return s.exportJobs(c, q)
	}
	page, err := number(c, "page", 1, 1, service.MaxSkipped/listPageLength)
	if err != nil {
		return s.refuseList(c, q, err)
	}
	q.Skip, q.Limit = (page-1)*listPageLength, listPageLength
	list, err := s.session(c).FindJobs(ctxOf(c), q)
	if errors.Is(err, service.ErrInvalid) {
		return s.refuseList(c, q, err)
	}
	v := newListView(c.QueryParams(), q, list)
	return s.show(c, "list", v.title(callerOf(c).User), v, err)
}

// refuseList keeps the form, so that a slip can be fixed where it was made.
func (s *Server) refuseList(c echo.Context, q service.JobListQuery, err error) error {
	v := newListView(c.QueryParams(), q, service.JobList{})
	v.Problem = s.refusalOf(c, err).Message
	return s.render(c, http.StatusBadRequest, "list", "Jobs", v)
}

func (s *Server) searchPage(c echo.Context) error {
	links := view{Cluster: c.QueryParam("cluster"), Caller: callerOf(c)}
	wanted := strings.TrimSpace(c.QueryParam("q"))
	values := url.Values{"q": {wanted}, "cluster": {links.Cluster}}
	if links.Caller.Admin {
		values.Set("user", everyone)
	}
	if wanted == "" {
		return s.redirect(c, links.To("/jobs", "user", values.Get("user")))
	}
	found, err := s.session(c).Search(ctxOf(c), wanted, listPageLength)
	if err != nil {
		return err
	}
	if address := sureHit(links, wanted, found); address != "" {
		return s.redirect(c, address)
	}
	v := newListView(values, service.JobListQuery{Limit: listPageLength}, found.JobList)
	v.Names = nameGroups(view{Base: s.Config.Prefix(), Cluster: links.Cluster, Caller: links.Caller}, found.Names)
	return s.show(c, "list", "Search for “"+text.Clip(text.Visible(wanted), 40)+"”", v, nil)
}

// sureHit is the address of the one thing that a search can mean, or "".
func sureHit(links view, wanted string, found service.SearchResult) string {
	if found.Job != nil {
		return links.Job(found.Job.ID, found.Job.ClusterIfSeveral())
	}
	groups := nameGroups(links, found.Names)
	if len(groups) == 0 && len(found.Jobs) == 1 {
		return links.Attempt(found.Jobs[0].Entry)
	}
	var exact []string
	for _, group := range groups {
		if strings.EqualFold(group.Links[0].Label, wanted) {
			exact = append(exact, group.Links[0].Address)
		}
	}
	if len(exact) == 1 && len(found.Jobs) == 0 {
		return exact[0]
	}
	return ""
}

// foundJob is a job of the API's list.
type foundJob struct {
	entry
	Waste job.Maybe[float64] `json:"waste,omitzero"`
}

func (s *Server) findJobs(c echo.Context) error {
	q, err := readListQuery(c.QueryParams(), time.Now())
	if err != nil {
		return badRequest("%v", err)
	}
	switch c.QueryParam("format") {
	case "csv":
		return s.exportJobs(c, q)
	case "", "json":
	default:
		return badRequest("format must be json or csv")
	}
	limit, limitErr := number(c, "limit", api.UsualPage, 1, api.LongestPage)
	skip, cursorErr := number(c, "cursor", 0, 0, maxCursor)
	if err := cmp.Or(limitErr, cursorErr); err != nil {
		return err
	}
	q.Skip, q.Limit = skip, limit
	list, err := s.session(c).FindJobs(ctxOf(c), q)
	page := struct {
		Jobs     []foundJob   `json:"jobs"`
		Totals   index.Totals `json:"totals"`
		Currency string       `json:"currency,omitempty"`
		Notes    []string     `json:"notes,omitempty"`
		Next     string       `json:"next,omitempty"`
	}{Jobs: []foundJob{}, Totals: list.Totals, Currency: list.Currency, Notes: list.Notes}
	for _, j := range list.Jobs {
		page.Jobs = append(page.Jobs, foundJob{j.Entry, j.Waste})
	}
	// Beyond the last page that there can be, the cursor is refused with the reason.
	if skip+limit < list.Totals.Jobs {
		page.Next = strconv.Itoa(skip + limit)
	}
	return respond(page, err)(c)
}

// exportJobs sends the rows as they are read.
func (s *Server) exportJobs(c echo.Context, q service.JobListQuery) error {
	table := report.NewJobCSV(download{c})
	err := s.session(c).ExportJobs(ctxOf(c), q, table.Add)
	if err == nil {
		err = table.Close()
	}
	if err != nil && c.Response().Committed {
		// Half a file must not pass for a whole one, so its last chunk is never sent.
		_ = s.refusalOf(c, err)
		_ = http.NewResponseController(c.Response()).SetWriteDeadline(time.Now().Add(-time.Second))
	}
	return err
}

// download becomes a CSV file at its first write. Until then, a refusal can still be sent.
type download struct{ c echo.Context }

func (d download) Write(data []byte) (int, error) {
	reply := d.c.Response()
	if !reply.Committed {
		reply.Header().Set("Content-Type", "text/csv; charset=utf-8")
		reply.Header().Set("Content-Disposition", `attachment; filename="jobs.csv"`)
	}
	return reply.Write(data)
}
