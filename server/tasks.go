package server

import (
	"bufio"
	"bytes"
	"encoding/json"

	"github.com/labstack/echo/v4"
)

// detailsWithTasks writes the tasks one by one. Those of a large array are tens of megabytes.
func (s *Server) detailsWithTasks(c echo.Context) error {
	details, tasks, err := s.session(c).JobAndTasks(ctxOf(c), idOf(c))
	if err != nil || tasks.Count == 0 {
		return respond(details, err)(c)
	}
	rest, err := json.Marshal(details)
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	// A bufio.Writer keeps its first error for the next Encode or Flush.
	out := bufio.NewWriterSize(c.Response(), 64<<10)
	_, _ = out.Write(bytes.TrimSuffix(rest, []byte("}")))
	encoder, before := json.NewEncoder(out), `,"tasks":[`
	for i := range tasks.Count {
		_, _ = out.WriteString(before)
		if err := encoder.Encode(tasks.At(i)); err != nil {
			return err
		}
		before = ","
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}
