package server

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice/array"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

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

type jobView struct {
	service.Run
	Why               api.Why
	Charts, GPUCharts []chart
	Listing           listing
	// Confirming says that an admin is about to resize someone else's job.
	Confirming bool
}

// startOf reads which run is meant. It is zero for the last.
func startOf(c echo.Context) (time.Time, error) {
	if !c.QueryParams().Has("start") {
		return time.Time{}, nil
	}
	seconds, err := strconv.ParseInt(c.QueryParam("start"), 10, 64)
	if err != nil {
		return time.Time{}, badRequest("start must be the run's start, in seconds since 1970")
	}
	return time.Unix(seconds, 0), nil
}

func (s *Server) jobPage(c echo.Context) error {
	start, err := startOf(c)
	if err != nil {
		return err
	}
	run, err := s.session(c).RunOf(ctxOf(c), idOf(c), start)
	if err != nil {
		return err
	}
	v := jobView{
		Run: run, Charts: usageCharts(run.Job.Job, run.Course), GPUCharts: gpuCharts(run.Job.Job, run.Course),
		Listing: listingOf(run.Script, run.Findings), Confirming: c.QueryParams().Has("confirm"),
	}
	if run.Job.State == job.Pending {
		v.Why, err = s.session(c).Why(ctxOf(c), idOf(c))
	}
	title := "Job " + text.Visible(run.Job.ID)
	if run.Array != nil {
		title = "Array " + text.Visible(run.Array.ID)
	}
	return s.show(c, "job", title+text.OnCluster(run.Job.ClusterIfSeveral()), v, err)
}

// Outliers is the sentence on an array's, with a link for each.
func (v view) Outliers(tasks *array.Summary, cluster string) []phrase {
	var names []report.Name
	for _, outlier := range tasks.Outliers {
		names = append(names, report.Name{Of: "job", Value: outlier.ID, Cluster: cluster})
	}
	return v.Phrases(monthView{}, tasks.OutlierSentence(), names)
}

func (s *Server) answerForm(c echo.Context) error {
	session := s.session(c)
	answer := job.Answer(c.FormValue("answer"))
	page := view{Cluster: c.QueryParam("cluster")}
	path := "/jobs/" + url.PathEscape(idOf(c))
	if answer == job.Consent && callerOf(c).Admin && c.FormValue("confirmed") == "" {
		j, err := session.Job(ctxOf(c), idOf(c))
		if err != nil {
			return err
		}
		if j.User != session.User() {
			return s.redirect(c, page.To(path, "confirm", "resize"))
		}
	}
	if _, err := session.Answer(ctxOf(c), idOf(c), answer); err != nil {
		return err
	}
	return s.redirect(c, page.To(path))
}
