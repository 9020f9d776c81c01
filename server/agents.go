package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/store"
)

func (s *Server) agentReport(c echo.Context) error {
	var report agent.Report
	err := json.NewDecoder(http.MaxBytesReader(c.Response(), c.Request().Body, agent.MaxReportBytes)).Decode(&report)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return echo.NewHTTPError(http.StatusRequestEntityTooLarge, "a report may be 4 MiB long")
	} else if err == nil {
		err = report.Check(time.Now())
	}
	if err != nil {
		return echo.NewHTTPError(http.StatusBadRequest, "this is no report: "+err.Error())
	}
	if err := s.record(c.Request().Context(), report); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *Server) record(ctx context.Context, report agent.Report) error {
	s.recording.Lock()
	defer s.recording.Unlock()
	ids := make([]string, len(report.Jobs))
	for i, use := range report.Jobs {
		ids[i] = use.ID
	}
	db, err := s.AgentsStore(ctx, report.Cluster)
	if err != nil {
		return err
	}
	known, err := db.Timelines(ctx, ids)
	if err != nil {
		return err
	}
	var batch store.Batch
	batch.Nodes.Put(report.Node, report.Health)
	for _, use := range report.Jobs {
		timeline := job.Timeline{Job: use.ID, Node: report.Node, User: use.User}
		if i := slices.IndexFunc(known[use.ID], func(t job.Timeline) bool { return t.Node == report.Node && t.User == use.User }); i >= 0 {
			timeline = known[use.ID][i]
		}
		timeline.Add(use.Point)
		timeline.NoteTree(use.Tree, use.Wanted)
		batch.Timelines = append(batch.Timelines, timeline)
	}
	return db.Apply(ctx, batch)
}
