package server

import (
	"cmp"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/config"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/internal/service"
)

const statusPath = "/admin/status"

func (s *Server) statusRoutes() []route {
	return []route{
		{get, statusPath, admins, costly, s.statusPage},
		{post, statusPath, admins, costly, s.checkAgain},
	}
}

type statusView struct {
	Monitors []monitorView
	// Checks have the failed ones first, and Failed counts those.
	Checks checked[[]check.Finding]
	Failed int
	Trial  service.Trial
	// Modes are those in use, and Days is the period of Trial.
	Modes map[string]bool
	Days  int
	Saved metrics.Savings
	Since time.Time
	// Problem says why the store's part is missing.
	Problem string
}

type monitorView struct {
	service.MonitorStatus
	Meaning string
	Ago     job.Seconds
}

var modeMeanings = map[config.Mode]string{
	config.Observe: "It only keeps a log: it sends no mail, and changes no job.",
	config.Notify:  "It mails advice, and changes no job.",
	config.Enforce: "It mails advice, and resizes jobs that leave their cores idle.",
}

func (s *Server) statusPage(c echo.Context) error {
	const days, maxAge, wait = 7, 5 * time.Minute, 2 * time.Second
	s.startDoctor(maxAge)
	v := statusView{Days: days, Modes: map[string]bool{}}
	monitors, err := s.session(c).Monitors(ctxOf(c))
	if err == nil {
		v.Trial, err = s.session(c).Trial(ctxOf(c), days)
	}
	if err != nil {
		v.Problem = s.refusalOf(c, err).Message
	}
	for _, m := range monitors {
		v.addMonitor(m, s.settingsOf(m))
	}
	v.addChecks(s.doctor.await(wait))
	if v.Checks.IsRunning {
		c.Response().Header().Set("Refresh", "5")
	}
	return s.show(c, "status", "Is it working?", v, nil)
}

func (v *statusView) addMonitor(m service.MonitorStatus, settings config.Monitor) {
	m.Mode, m.Schedule = settings.Mode, settings.Schedule
	if m.IsOwn {
		m.Mode = cmp.Or(m.Mode, config.Observe)
	}
	meaning := modeMeanings[m.Mode]
	if settings.Stops() && settings.RequireConsent {
		meaning = "It mails advice, and resizes an idle job if its owner agrees."
	}
	v.Monitors = append(v.Monitors, monitorView{m, meaning, ago(m.LastPass)})
	v.Modes[string(m.Mode)] = true
	v.Saved = v.Saved.Plus(m.Saved)
	if v.Since.IsZero() || !m.SavedSince.IsZero() && m.SavedSince.Before(v.Since) {
		v.Since = m.SavedSince
	}
}

func (v *statusView) addChecks(checks checked[[]check.Finding]) {
	order := []check.Status{check.Failed, check.Warning, check.OK, check.Skipped}
	checks.Result = slices.SortedStableFunc(slices.Values(checks.Result), func(a, b check.Finding) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	})
	v.Checks = checks
	for _, f := range checks.Result {
		if f.Status == check.Failed {
			v.Failed++
		}
	}
}

func (s *Server) startDoctor(maxAge time.Duration) {
	if s.Examine != nil {
		s.doctor.start(maxAge, s.Examine)
	}
}

func (s *Server) checkAgain(c echo.Context) error {
	s.startDoctor(0)
	s.startTroubleChecks(0)
	return s.redirect(c, statusPath+clusterQuery(c.QueryParam("cluster")))
}
