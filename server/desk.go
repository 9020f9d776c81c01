package server

import (
	"github.com/labstack/echo/v4"
)

func (s *Server) deskRoutes() []route {
	return []route{
		{get, "/admin/users", admins, costly, s.usersPage},
		{get, "/admin/actions", admins, costly, s.actionsPage},
		{get, "/admin/outbox", admins, costly, s.outboxPage},
	}
}

func (s *Server) usersPage(c echo.Context) error {
	profiles, err := s.session(c).Profiles(ctxOf(c))
	return s.show(c, "users", "Users", pageFrom(c, profiles), err)
}

func (s *Server) actionsPage(c echo.Context) error {
	actions, err := s.recentActions(c)
	return s.show(c, "actions", "Actions", pageFrom(c, actions), err)
}

func (s *Server) outboxPage(c echo.Context) error {
	messages, err := s.session(c).Outbox(ctxOf(c))
	return s.show(c, "outbox", "Outbox", pageFrom(c, messages), err)
}
