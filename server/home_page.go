package server

import (
	"cmp"
	"slices"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// home is a user's first page.
type home struct {
	service.Overview
	// Changes are the costliest of the workloads that have one, and MoreChanges counts the rest.
	Changes               []service.Evaluated
	MoreChanges, MoreOpen int
	Days, FailureDays     int
}

func titleOf(c echo.Context, user, things string) string {
	if user == callerOf(c).User {
		return "My " + things
	}
	return "The " + things + " of " + text.Visible(user)
}

func (s *Server) homePage(c echo.Context) error {
	const maxChanges, maxOpen = 5, 10
	o, err := s.session(c).Overview(ctxOf(c), c.QueryParam("user"))
	if err != nil {
		return err
	}
	s.ReadCoordinators(ctxOf(c))
	h := home{Overview: o, Days: service.Days, FailureDays: service.FailureDays}
	changes := slices.DeleteFunc(slices.Clone(o.Workloads), func(w service.Evaluated) bool { return !w.IsWorthChanging && w.Bundle.Size == 0 })
	h.Changes = changes[:min(len(changes), maxChanges)]
	h.MoreChanges = len(changes) - len(h.Changes)
	h.Open = o.Open[:min(len(o.Open), maxOpen)]
	h.MoreOpen = len(o.Open) - len(h.Open)
	return s.show(c, "home", titleOf(c, o.User, "jobs"), h, nil)
}

func (s *Server) workloadsPage(c echo.Context) error {
	o, err := s.session(c).Overview(ctxOf(c), c.QueryParam("user"))
	return s.show(c, "workloads", titleOf(c, o.User, "workloads"), home{Overview: o, Days: service.Days}, err)
}

type workloadView struct {
	service.WorkloadRuns
	Charts []chart
	Latest []service.Ranked
	// Array is the last one's id, if it is of that kind.
	Array, ClusterIfSeveral string
}

func (s *Server) workloadPage(c echo.Context) error {
	const maxListed = 10
	w, err := s.session(c).WorkloadOf(ctxOf(c), c.QueryParam("job"))
	latest := slices.Clone(w.History[max(len(w.History)-maxListed, 0):])
	slices.Reverse(latest)
	v := workloadView{WorkloadRuns: w, Charts: runCharts(w), Latest: latest, Array: w.Last.Submission()}
	if len(latest) > 0 {
		v.ClusterIfSeveral = latest[0].ClusterIfSeveral()
	}
	return s.show(c, "workload", text.Clip(text.Visible(cmp.Or(w.Name, "Jobs without a name")), 200), v, err)
}
