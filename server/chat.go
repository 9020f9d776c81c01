package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/api"
	"jobcoach/internal/assistant"
	"jobcoach/internal/text"
)

// ask gives the reply the time that a model may take.
func (s *Server) ask(c echo.Context, q assistant.Question, progress func(string)) (assistant.Answer, error) {
	_ = http.NewResponseController(c.Response()).SetWriteDeadline(time.Now().Add(replyTimeout + assistant.Timeout(s.Assistant.Config)))
	return s.Assistant.Answer(ctxOf(c), s.session(c), q, func(doing string) {
		endLargeRead(c) // The last step's jobs are no longer held.
		if progress != nil {
			progress(doing)
		}
	})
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

// chatView is the conversation, which lives in the page's form and nowhere else.
type chatView struct {
	assistant.Question
	// Asked is being answered, and Doing is the step that has begun.
	Asked, Doing   string
	Answer         assistant.Answer
	Problem, State string
	HasModel       bool
}

const askTitle = "Ask about your jobs"

func (s *Server) askPage(c echo.Context) error {
	return s.show(c, "ask", askTitle, chatView{HasModel: s.Assistant.Model != nil}, nil)
}

// askForm shows progress without a script, by sending the page as it grows.
func (s *Server) askForm(c echo.Context) error {
	if err := c.Request().ParseForm(); err != nil {
		return errors.Join(err, badRequest("the form cannot be read"))
	}
	v := chatView{HasModel: s.Assistant.Model != nil}
	if state := c.FormValue("kept"); state != "" && json.Unmarshal([]byte(state), &v.Question) != nil {
		return badRequest("the conversation cannot be read; start a new one")
	}
	v.Message, v.History = c.FormValue("message"), v.History[max(len(v.History)-assistant.MaxTurns, 0):]
	v.Asked = cmp.Or(text.Clip(text.Visible(strings.Join(strings.Fields(v.Words()), " ")), assistant.MaxQuestionLength), "(no words)")
	keepForBack(c)
	send := streamWriter(c, echo.MIMETextHTMLCharsetUTF8)
	answer, err := s.ask(c, v.Question, func(doing string) {
		v.Doing = doing
		if !c.Response().Committed {
			send(s.parts(c, askTitle, v, "top", "asked"))
		}
		send(s.parts(c, askTitle, v, "doing"))
	})
	next := v.Question
	v.Answer, next.Message = answer, ""
	if err == nil {
		next = v.Next(answer.Text)
	} else {
		refusal := s.refusalOf(c, err)
		v.Problem, c.Response().Status = refusal.Message, refusal.Status
	}
	if !c.Response().Committed {
		send(s.parts(c, askTitle, v, "top", "asked"))
	}
	state, _ := json.Marshal(next)
	v.State = string(state)
	send(s.parts(c, askTitle, v, "answered", "ask", "bottom"))
	return nil
}
