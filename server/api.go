package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
)

func badRequest(format string, args ...any) error {
	return echo.NewHTTPError(http.StatusBadRequest, fmt.Sprintf(format, args...))
}

func read(c echo.Context, into any) error {
	decoder := json.NewDecoder(c.Request().Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil && decoder.More() {
		err = errors.New("more follows the first value")
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		return badRequest("the body is not the JSON that this route takes: %v", err)
	}
	return err
}

// respond answers with a result, unless an error came with it.
func respond[T any](result T, err error) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, result)
	}
}

func ctxOf(c echo.Context) context.Context { return c.Request().Context() }

// idOf undoes the escaping of the brackets in an array task's id.
func idOf(c echo.Context) string {
	id, _ := url.PathUnescape(c.Param("id"))
	return id
}

// number reads a parameter that may be left out.
func number(c echo.Context, name string, fallback, low, high int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(c.QueryParam(name), strconv.Itoa(fallback)))
	if err != nil || n < low || n > high {
		return 0, badRequest("%s must be a whole number from %d to %d", name, low, high)
	}
	return n, nil
}

const (
	maxCursor = 1 << 30
	// maxDays is the most that a command can ask for.
	maxDays = 65535
)

// paged answers with one page of a list that is held whole.
func paged[T any](c echo.Context, name string, all []T, err error) error {
	limit, limitErr := number(c, "limit", api.UsualPage, 1, api.LongestPage)
	from, cursorErr := number(c, "cursor", 0, 0, maxCursor)
	page := map[string]any{name: append([]T{}, all[min(from, len(all)):min(from+limit, len(all))]...)}
	if from+limit < len(all) {
		page["next"] = strconv.Itoa(from + limit)
	}
	return respond(page, cmp.Or(err, limitErr, cursorErr))(c)
}

var errLongScript = echo.NewHTTPError(http.StatusRequestEntityTooLarge, "a script may have "+job.Bytes(service.MaxScriptSize).String())

func (s *Server) lint(c echo.Context) error {
	var body struct {
		Script string   `json:"script"`
		Args   []string `json:"args"`
	}
	if err := read(c, &body); err != nil {
		return err
	}
	if len(body.Script) > service.MaxScriptSize {
		return errLongScript
	}
	return respond(s.session(c).LintOn(ctxOf(c), body.Script, body.Args))(c)
}

func (s *Server) predict(c echo.Context) error {
	var q api.PredictRequest
	if err := read(c, &q); err != nil {
		return err
	}
	if len(q.Script) > service.MaxScriptSize {
		return errLongScript
	}
	return respond(s.session(c).Predict(ctxOf(c), q))(c)
}

func (s *Server) jobs(c echo.Context) error {
	limit, limitErr := number(c, "limit", api.UsualPage, 1, api.LongestPage)
	days, daysErr := number(c, "days", maxDays, 0, maxDays)
	if err := cmp.Or(limitErr, daysErr); err != nil {
		return err
	}
	filter, err := api.ReadFilter(c.QueryParams())
	if err != nil {
		return badRequest("%v", err)
	}
	since := api.ListQuery{Days: days, Filter: filter}.Start(time.Now())
	q := service.JobsQuery{User: c.QueryParam("user"), Since: since, Limit: limit, Cursor: c.QueryParam("cursor"), Filter: filter}
	return respond(s.session(c).Jobs(ctxOf(c), q))(c)
}

func (s *Server) job(c echo.Context) error { return respond(s.session(c).Job(ctxOf(c), idOf(c)))(c) }

func (s *Server) details(c echo.Context) error {
	if c.QueryParam("tasks") == "true" {
		return s.detailsWithTasks(c)
	}
	return respond(s.session(c).JobDetails(ctxOf(c), idOf(c)))(c)
}

func (s *Server) why(c echo.Context) error { return respond(s.session(c).Why(ctxOf(c), idOf(c)))(c) }

func (s *Server) answer(c echo.Context) error {
	var body struct {
		Answer job.Answer `json:"answer"`
	}
	if err := read(c, &body); err != nil {
		return err
	}
	return respond(s.session(c).Answer(ctxOf(c), idOf(c), body.Answer))(c)
}

func (s *Server) month(c echo.Context) error {
	return respond(s.session(c).Month(ctxOf(c), c.QueryParam("user"), c.QueryParam("month"), c.QueryParam("risk")))(c)
}

func (s *Server) mailChoice(c echo.Context) error {
	return respond(s.session(c).MailChoice(ctxOf(c)))(c)
}

func (s *Server) chooseMail(c echo.Context) error {
	var choice api.MailChoice
	if err := read(c, &choice); err != nil {
		return err
	}
	if err := s.session(c).ChooseMail(ctxOf(c), choice); err != nil {
		return err
	}
	return s.mailChoice(c)
}

// login is closed to a session, which could otherwise renew itself for ever.
func (s *Server) login(c echo.Context) error {
	if !hasCredential(c.Request()) {
		return errUnauthenticated
	}
	secret, err := auth.Issue(ctxOf(c), s.Store, auth.Link, callerOf(c), auth.LoginLinkLasts)
	return respond(map[string]string{"url": auth.LinkTo(cmp.Or(s.Config.URL, c.Scheme()+"://"+c.Request().Host), secret, "")}, err)(c)
}

func (s *Server) recentActions(c echo.Context) ([]api.Decision, error) {
	const defaultDays, year = 7, 366
	days, err := number(c, "days", defaultDays, 1, year)
	if err != nil {
		return nil, err
	}
	return s.session(c).Actions(ctxOf(c), days)
}

func (s *Server) cluster(c echo.Context) error {
	return respond(s.session(c).Cluster(ctxOf(c), c.QueryParam("month")))(c)
}

func (s *Server) nodes(c echo.Context) error { return respond(s.session(c).Nodes(ctxOf(c)))(c) }

func (s *Server) profiles(c echo.Context) error {
	all, err := s.session(c).Profiles(ctxOf(c))
	return paged(c, "users", all, err)
}

func (s *Server) actions(c echo.Context) error {
	all, err := s.recentActions(c)
	return paged(c, "actions", all, err)
}

func (s *Server) outbox(c echo.Context) error {
	all, err := s.session(c).Outbox(ctxOf(c))
	return paged(c, "messages", all, err)
}

func (s *Server) mean(c echo.Context) error {
	of := cmp.Or(api.Resource(c.QueryParam("of")), api.Cores)
	return respond(s.session(c).Mean(ctxOf(c), idOf(c), of))(c)
}

func (s *Server) hints(c echo.Context) error { return respond(s.session(c).Hints(ctxOf(c)))(c) }

func (s *Server) summary(c echo.Context) error {
	const defaultDays = 7
	days, err := number(c, "days", defaultDays, 0, maxDays)
	if err != nil {
		return err
	}
	return respond(s.session(c).Summary(ctxOf(c), days))(c)
}

func (s *Server) account(c echo.Context) error {
	name, _ := url.PathUnescape(c.Param("account"))
	return respond(s.session(c).Account(ctxOf(c), name, c.QueryParam("month")))(c)
}

func (s *Server) idle(c echo.Context) error {
	return respond(s.session(c).Idle(ctxOf(c), api.IdleQuery{User: c.QueryParam("user"), All: c.QueryParam("all") == "true"}))(c)
}
