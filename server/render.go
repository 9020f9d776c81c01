package server

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant"
	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

//go:embed web openapi.yaml
var files embed.FS

// pages are parsed at first use, since the same program wraps every submission.
var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"visible": func(v any) string { return text.Clip(text.Visible(fmt.Sprint(v)), 400) },
		"short":   func(s string) string { return text.Clip(text.Visible(s), 40) },
		"words":   func(v any) string { return strings.ReplaceAll(fmt.Sprint(v), "_", " ") },
		"path":    url.PathEscape,
		"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
		"when":    func(t time.Time) string { return t.Local().Format("2 Jan 15:04") },
		"figure":  report.Figure, "count": text.Count, "chance": text.Chance, "charge": chargeOf, "gpuGauges": gpuGauges, "gauges": gaugesOf, "waste": wasteOf, "decision": describeDecision, "monthChart": monthChart,
		"request": describeRequest, "states": describeStates, "kind": describeKind,
		"size":   func(n float64) job.Bytes { return job.Bytes(n) },
		"length": func(n float64) job.Seconds { return job.Seconds(n) },
		"blocks": assistant.Blocks, "isDivider": func(s string) bool { return s == assistant.Divider },
	}).ParseFS(files, "web/*.html"))
})

// view is what a template sees.
type view struct {
	// Base is the prefix of every link, and Path the page's own.
	Base, Path, Title string
	Caller            auth.Caller
	// HasSession says that there is something to sign out of.
	HasSession bool
	Data       any
	// Cluster is the chosen one, which links keep, and Clusters are the choices.
	Cluster  string
	Clusters []clusterLink
	// Troubles are for admins.
	Troubles []string
	// HasSeveral says that the site has several clusters, and Leads that the caller has a group's page.
	HasSeveral, Leads bool
}

// About rewords advice, which speaks to a job's owner, for another reader.
func (v view) About(owner, advice string) string {
	if owner == "" || owner == v.Caller.User {
		return advice
	}
	name := text.Clip(text.Visible(owner), 40)
	return strings.NewReplacer(
		" your ", " "+name+"'s ", " Your ", " "+name+"'s ", " you ", " they ", " You ", " They ", " you.", " them.", " you,", " them,", " you;", " them;", " yours", " theirs",
	).Replace(" " + advice)[1:]
}

// With is the view for a part of the page.
func (v view) With(data any) view {
	v.Data = data
	return v
}

// styleSheet joins those of the pages.
func styleSheet(c echo.Context) error {
	names, err := fs.Glob(files, "web/*.css")
	var all []byte
	for _, name := range names {
		content, readErr := files.ReadFile(name)
		err = cmp.Or(err, readErr)
		all = append(all, content...)
	}
	if err != nil {
		return err
	}
	c.Response().Header().Set("Cache-Control", "max-age=600")
	return c.Blob(http.StatusOK, "text/css; charset=utf-8", all)
}

func (s *Server) render(c echo.Context, status int, page, title string, data any) error {
	return c.HTMLBlob(status, s.parts(c, title, data, "top", page, "bottom"))
}

func (s *Server) parts(c echo.Context, title string, data any, names ...string) []byte {
	_, noSession := c.Cookie(sessionCookie)
	v := view{
		Base: s.Config.Prefix(), Path: c.Request().URL.Path, Title: title, Caller: callerOf(c), HasSession: noSession == nil, Data: data,
		Cluster: c.QueryParam("cluster"), Troubles: s.troubles(c),
	}
	if v.Caller.User != "" {
		names, _ := s.Clusters(ctxOf(c)) // The page itself tells of a store that is down.
		v.HasSeveral, v.Clusters = len(names) > 1, s.clusterLinks(c, names)
		v.Leads = len(s.session(c).LedAccounts()) > 0
	}
	var out bytes.Buffer
	for _, name := range names {
		if err := pages().ExecuteTemplate(&out, name, v); err != nil {
			panic(err) // a fault of ours, which the middleware reports
		}
	}
	return out.Bytes()
}
