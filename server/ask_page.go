package server

import (
	"errors"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/advice/array"
	"jobcoach/internal/assistant"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

type askView struct {
	conversation
	// Asked is being answered, and Doing is the step that has begun.
	Asked, Doing string
	// Problem says why Message was not answered.
	Problem, Message string
	HasModel         bool
}

const askTitle = "Ask about your jobs"

func (s *Server) askPage(c echo.Context) error {
	kept, err := s.conversation(c)
	return s.show(c, "ask", askTitle, askView{conversation: kept, HasModel: s.Assistant.Model != nil}, err)
}

// askForm leads on to the page, so that a reload does not ask again. While a model works, it shows progress by sending the page as it grows.
func (s *Server) askForm(c echo.Context) error {
	if err := c.Request().ParseForm(); err != nil {
		return errors.Join(err, badRequest("the form cannot be read"))
	}
	page := view{Cluster: c.QueryParam("cluster")}.To("/ask")
	if c.FormValue("new") != "" {
		if err := s.endConversation(c); err != nil {
			return err
		}
		return s.redirect(c, page)
	}
	kept, err := s.conversation(c)
	if err != nil {
		return err
	}
	q := kept.question(aboutJob(c.FormValue("job"), c.FormValue("message")))
	v := askView{conversation: kept, Asked: text.Clip(q.Words(), assistant.MaxQuestionLength), Message: c.FormValue("message"), HasModel: s.Assistant.Model != nil}
	send := streamWriter(c, echo.MIMETextHTMLCharsetUTF8)
	answer, err := s.ask(c, q, func(doing string) {
		v.Doing = doing
		if v.HasModel && !c.Response().Committed {
			send(s.parts(c, askTitle, v, "top", "asking"))
		}
		if v.HasModel {
			send(s.parts(c, askTitle, v, "doing"))
		}
	})
	if err == nil {
		err = s.saveConversation(c, kept.with(q, answer))
	}
	if err != nil {
		refusal := s.refusalOf(c, err)
		v.Problem, c.Response().Status = refusal.Message, refusal.Status
	}
	switch {
	case c.Response().Committed && err == nil:
		send(s.parts(c, askTitle, v, "answered", "bottom"))
	case c.Response().Committed:
		send(s.parts(c, askTitle, v, "ask-form", "bottom"))
	case err == nil:
		return s.redirect(c, page)
	default:
		return s.render(c, c.Response().Status, "ask", askTitle, v)
	}
	return nil
}

// aboutJob names the job on view in a question that names none.
func aboutJob(id, message string) string {
	if id == "" || len(router.JobIDs(message)) > 0 || strings.TrimSpace(message) == "" {
		return message
	}
	return "Job " + id + ": " + message
}

// idInText takes in a short number's noun, since the number alone could be an amount.
var idInText = text.Pattern(`(?:\b(?:[Jj]ob|[Aa]rray|[Tt]ask) (\d+)|\b(\d{4,}))((?:[_+]\d+|\[\d*\])?)`)

// JobLinks cuts a paragraph of an answer at the jobs that it names.
func (v view) JobLinks(answer assistant.Answer, paragraph string) (parts []phrase) {
	done := 0
	for _, at := range idInText().FindAllStringSubmatchIndex(paragraph, -1) {
		start, end := max(at[2], at[4]), at[7]
		id := paragraph[start:end]
		if slices.ContainsFunc(answer.Jobs, func(j assistant.JobLink) bool { return j.ID == id }) {
			parts = append(parts, phrase{Text: paragraph[done:start]}, phrase{id, v.Job(id, "")})
			done = end
		}
	}
	return append(parts, phrase{Text: paragraph[done:]})
}

// jobQuestions is the offer to ask about the job on view.
type jobQuestions struct {
	ID, Cluster string
	Examples    []string
}

// AskAbout takes nil for a job that is not shown as a whole array.
func (v view) AskAbout(e entry, whole *array.Summary) jobQuestions {
	offer := jobQuestions{ID: job.ShortID(e.ID), Cluster: e.ClusterIfSeveral(), Examples: []string{"What did it cost?"}}
	hasFailed := e.Cause() != ""
	if whole != nil {
		offer.ID, hasFailed = whole.ID, whole.FailedCount() > 0
	}
	// The assistant looks for other runs only among the caller's own.
	if e.User == v.Caller.User {
		offer.Examples = append(offer.Examples, "How does it compare with the run before?")
	}
	switch {
	case e.State == job.Pending:
		offer.Examples = []string{"Why is it waiting?"}
	case hasFailed:
		offer.Examples = slices.Insert(offer.Examples, 0, "Why did it fail?")
	}
	return offer
}
