package server

import "github.com/labstack/echo/v4"

func (s *Server) statusRoutes() []route { return nil }

// troubles are what an admin is warned of on every page.
func (s *Server) troubles(echo.Context) []string { return nil }
