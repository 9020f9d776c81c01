package server

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/api"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

type entry = profile.Entry

func (s *Server) ownRoutes() []route {
	return []route{
		{get, "/style.css", anyone, cheap, styleSheet},
		{get, "/", users, costly, s.homePage},
		{get, "/workloads", users, costly, s.workloadsPage},
		{get, "/workload", users, costly, s.workloadPage},
		{get, "/groups", users, costly, s.groupsPage},
		{get, "/groups/:account", users, costly, s.groupPage},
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

// keepForBack lets the browser show the answer to a form again. It would otherwise have to send the form once more.
func keepForBack(c echo.Context) { c.Response().Header().Set("Cache-Control", "private, max-age=0") }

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

func (s *Server) nodesPage(c echo.Context) error {
	nodes, err := s.session(c).Nodes(ctxOf(c))
	return s.show(c, "nodes", "Nodes"+text.OnCluster(nodes.Cluster), nodes, err)
}
