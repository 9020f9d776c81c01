package server

func (s *Server) listRoutes() []route { return nil }
