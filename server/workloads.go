package server

import (
	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/api"
)

func (s *Server) workloads(c echo.Context) error {
	days, err := number(c, "days", api.WorkloadDays, 0, maxDays)
	if err != nil {
		return err
	}
	q := api.WorkloadsQuery{User: c.QueryParam("user"), Name: c.QueryParam("name"), Kind: workload.Kind(c.QueryParam("kind")), Days: days, Risk: c.QueryParam("risk")}
	return respond(s.session(c).Workloads(ctxOf(c), q))(c)
}
