package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/agent"
)

// audience is who may call a route at all. What they then see, the service decides.
type audience int

const (
	anyone audience = iota
	users
	admins
	agents
	// scrapers are admins, and whoever has the secret for metrics.
	scrapers
)

type route struct {
	method, path string
	audience     audience
	// costly routes ask the scheduler, or read much, and have the lower rate.
	costly bool
	handle echo.HandlerFunc
}

const get, post, put, cheap, costly = http.MethodGet, http.MethodPost, http.MethodPut, false, true

func (s *Server) routes() []route {
	return slices.Concat(s.apiRoutes(), s.signInRoutes(), s.ownRoutes(), s.listRoutes(), s.deskRoutes(), s.statusRoutes())
}

func (s *Server) apiRoutes() []route {
	return []route{
		{get, "/healthz", anyone, cheap, func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") }},
		{get, "/readyz", anyone, cheap, s.ready},
		{get, "/metrics", scrapers, cheap, s.metrics},
		{get, "/api/v1/openapi.yaml", anyone, cheap, embedded("openapi.yaml", "application/yaml")},
		{post, agent.ReportPath, agents, cheap, s.agentReport},

		{post, "/api/v1/lint", users, cheap, s.lint},
		{post, "/api/v1/predict", users, costly, s.predict},
		{post, "/api/v1/chat", users, costly, s.chat},
		{post, "/api/v1/tools/:tool", users, costly, s.tool},
		{get, "/api/v1/jobs", users, cheap, s.jobs},
		{get, "/api/v1/jobs/:id", users, costly, s.job},
		{get, "/api/v1/jobs/:id/details", users, costly, s.details},
		{get, "/api/v1/jobs/:id/why", users, costly, s.why},
		{get, "/api/v1/jobs/:id/mean", users, costly, s.mean},
		{post, "/api/v1/jobs/:id/answer", users, costly, s.answer},
		{get, "/api/v1/workloads", users, costly, s.workloads},
		{get, "/api/v1/report", users, costly, s.month},
		{get, "/api/v1/hints", users, costly, s.hints},
		{get, "/api/v1/mail", users, cheap, s.mailChoice},
		{put, "/api/v1/mail", users, costly, s.chooseMail},
		{post, "/api/v1/login", users, costly, s.login},
		{get, "/api/v1/cluster/report", admins, costly, s.cluster},
		{get, "/api/v1/cluster/profiles", admins, costly, s.profiles},
		{get, "/api/v1/cluster/actions", admins, costly, s.actions},
		{get, "/api/v1/cluster/summary", admins, costly, s.summary},
		{get, "/api/v1/cluster/outbox", admins, costly, s.outbox},
		{get, "/api/v1/nodes", admins, costly, s.nodes},
		{get, "/api/v1/accounts/:account/report", users, costly, s.account},
		{get, "/api/v1/idle", users, costly, s.idle},
	}
}

// Handler returns the routes.
func (s *Server) Handler() http.Handler { return s.router() }

func (s *Server) router() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.handleError
	e.Pre(s.middleware)
	for _, r := range s.routes() {
		e.Add(r.method, r.path, s.requireAuth(r))
	}
	return e
}

// middleware does what every request needs. A proxy may or may not have cut the prefix off.
func (s *Server) middleware(next echo.HandlerFunc) echo.HandlerFunc {
	prefix := s.Config.Prefix()
	return func(c echo.Context) (err error) {
		defer func() {
			if fault := recover(); fault != nil {
				s.logRequest(c, "a request panicked", fmt.Errorf("%v", fault), slog.String("stack", string(debug.Stack())))
				err = errInternal
			}
		}()
		address := c.Request().URL
		if rest, has := strings.CutPrefix(address.Path, prefix); has && (rest == "" || rest[0] == '/') {
			address.Path = "/" + strings.TrimPrefix(rest, "/")
			address.RawPath = ""
		}
		header := c.Response().Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		// Browsers ignore Clear-Site-Data over plain HTTP. This too keeps a page from Back once its session is gone.
		header.Set("Vary", "Cookie")
		return next(c)
	}
}

func embedded(name, kind string) echo.HandlerFunc {
	return func(c echo.Context) error {
		content, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		c.Response().Header().Set("Cache-Control", "max-age=600")
		return c.Blob(http.StatusOK, kind, content)
	}
}
