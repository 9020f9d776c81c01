package server

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/api"
	"jobcoach/internal/assistant"
)

// ask gives the reply the time that a model may take.
func (s *Server) ask(c echo.Context, q assistant.Question, progress func(string)) (assistant.Answer, error) {
	_ = http.NewResponseController(c.Response()).SetWriteDeadline(time.Now().Add(replyTimeout + assistant.Timeout(s.Assistant.Config)))
	answer, err := s.Assistant.Answer(ctxOf(c), s.session(c), q, func(doing string) {
		endLargeRead(c) // The last step's jobs are no longer held.
		if progress != nil {
			progress(doing)
		}
	})
	if s.Config.URL != "" {
		site := view{Base: strings.TrimSuffix(s.Config.URL, "/"), Cluster: c.QueryParam("cluster")}
		for i, j := range answer.Jobs {
			answer.Jobs[i].URL = site.Job(j.ID, "")
		}
	}
	return answer, err
}

// streamWriter writes a reply piece by piece. Its status goes out with the first.
func streamWriter(c echo.Context, kind string) func([]byte) {
	return func(piece []byte) {
		if !c.Response().Committed {
			c.Response().Header().Set(echo.HeaderContentType, kind)
			c.Response().Header().Set("X-Accel-Buffering", "no") // or nginx holds the pieces back
		}
		_, _ = c.Response().Write(piece)
		c.Response().Flush()
	}
}

func (s *Server) chat(c echo.Context) error {
	var q assistant.Question
	if err := read(c, &q); err != nil {
		return err
	}
	if !strings.Contains(c.Request().Header.Get(echo.HeaderAccept), api.Lines) {
		return respond(s.ask(c, q, nil))(c)
	}
	send := streamWriter(c, api.Lines)
	line := func(value any) {
		encoded, _ := json.Marshal(value)
		send(append(encoded, '\n'))
	}
	answer, err := s.ask(c, q, func(doing string) { line(map[string]string{"progress": doing}) })
	switch {
	case err == nil:
		line(answer)
	case c.Response().Committed:
		line(map[string]api.Refusal{"error": s.refusalOf(c, err)})
	default:
		return err
	}
	return nil
}

func (s *Server) tool(c echo.Context) error {
	arguments, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return errors.Join(err, badRequest("the body cannot be read"))
	}
	return respond(s.Assistant.Call(ctxOf(c), s.session(c), c.Param("tool"), arguments))(c)
}
