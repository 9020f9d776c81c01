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

	"jobcoach/internal/advice/report"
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

// replier answers with a result, unless an error came with it.
func replier[T any](result T, err error) echo.HandlerFunc {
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
func number(c echo.Context, name string, usual, least, most int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(c.QueryParam(name), strconv.Itoa(usual)))
	if err != nil || n < least || n > most {
		return 0, badRequest("%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

const deepestPage = 1 << 30

// paged answers with one page of a list that is held whole.
func paged[T any](c echo.Context, name string, all []T, err error) error {
	limit, limitErr := number(c, "limit", service.UsualPage, 1, service.LongestPage)
	from, cursorErr := number(c, "cursor", 0, 0, deepestPage)
	page := map[string]any{name: append([]T{}, all[min(from, len(all)):min(from+limit, len(all))]...)}
	if from+limit < len(all) {
		page["next"] = strconv.Itoa(from + limit)
	}
	return replier(page, cmp.Or(err, limitErr, cursorErr))(c)
}

var errLongScript = echo.NewHTTPError(http.StatusRequestEntityTooLarge, "a script may have "+job.Bytes(service.LargestScript).String())

func (s *Server) lint(c echo.Context) error {
	var body struct {
		Script string   `json:"script"`
		Args   []string `json:"args"`
	}
	if err := read(c, &body); err != nil {
		return err
	}
	if len(body.Script) > service.LargestScript {
		return errLongScript
	}
	return replier(s.Lint(body.Script, body.Args))(c)
}

func (s *Server) predict(c echo.Context) error {
	var q service.PredictRequest
	if err := read(c, &q); err != nil {
		return err
	}
	if len(q.Script) > service.LargestScript {
		return errLongScript
	}
	return replier(s.visit(c).Predict(ctxOf(c), q))(c)
}

func (s *Server) jobs(c echo.Context) error {
	const mostDays = 65535
	limit, limitErr := number(c, "limit", service.UsualPage, 1, service.LongestPage)
	days, daysErr := number(c, "days", mostDays, 0, mostDays)
	if err := cmp.Or(limitErr, daysErr); err != nil {
		return err
	}
	q := service.JobsQuery{User: c.QueryParam("user"), Since: time.Now().AddDate(0, 0, -days), Limit: limit, Cursor: c.QueryParam("cursor")}
	return replier(s.visit(c).Jobs(ctxOf(c), q))(c)
}

func (s *Server) job(c echo.Context) error { return replier(s.visit(c).Job(ctxOf(c), idOf(c)))(c) }

func (s *Server) dossier(c echo.Context) error {
	return replier(s.visit(c).JobDetails(ctxOf(c), idOf(c)))(c)
}

func (s *Server) why(c echo.Context) error { return replier(s.visit(c).Why(ctxOf(c), idOf(c)))(c) }

func (s *Server) answer(c echo.Context) error {
	var body struct {
		Answer job.Answer `json:"answer"`
	}
	if err := read(c, &body); err != nil {
		return err
	}
	ids, err := s.visit(c).Answer(ctxOf(c), idOf(c), body.Answer)
	return replier(map[string]any{"answer": body.Answer, "jobs": ids}, err)(c)
}

func (s *Server) month(c echo.Context) error {
	return replier(s.visit(c).Month(ctxOf(c), c.QueryParam("user"), c.QueryParam("month"), c.QueryParam("risk")))(c)
}

func (s *Server) mailChoice(c echo.Context) error {
	return replier(s.visit(c).MailChoice(ctxOf(c)))(c)
}

func (s *Server) chooseMail(c echo.Context) error {
	var choice service.MailChoice
	if err := read(c, &choice); err != nil {
		return err
	}
	if err := s.visit(c).ChooseMail(ctxOf(c), choice); err != nil {
		return err
	}
	return s.mailChoice(c)
}

// login is closed to a session, which could otherwise renew itself for ever.
func (s *Server) login(c echo.Context) error {
	if !hasCredential(c.Request()) {
		return errNobody
	}
	secret, err := auth.Issue(ctxOf(c), s.Store, auth.Link, callerOf(c), auth.LoginLinkLasts)
	return replier(map[string]string{"url": auth.LinkTo(cmp.Or(s.Config.URL, c.Scheme()+"://"+c.Request().Host), secret, "")}, err)(c)
}

// asAdmin asks the desk one of the admins' questions.
func asAdmin[T any](s *Server, c echo.Context, ask func(service.Admin, context.Context) (T, error)) (result T, err error) {
	admin, err := s.visit(c).AsAdmin()
	if err != nil {
		return result, err
	}
	return ask(admin, ctxOf(c))
}

func (s *Server) clusterReport(c echo.Context) (report.Cluster, error) {
	return asAdmin(s, c, func(a service.Admin, ctx context.Context) (report.Cluster, error) {
		return a.Cluster(ctx, c.QueryParam("month"))
	})
}

func (s *Server) recentActions(c echo.Context) ([]service.Decision, error) {
	const usualDays, mostDays = 7, 366
	days, err := number(c, "days", usualDays, 1, mostDays)
	if err != nil {
		return nil, err
	}
	return asAdmin(s, c, func(a service.Admin, ctx context.Context) ([]service.Decision, error) { return a.Actions(ctx, days) })
}

func (s *Server) cluster(c echo.Context) error { return replier(s.clusterReport(c))(c) }

func (s *Server) nodes(c echo.Context) error { return replier(asAdmin(s, c, service.Admin.Nodes))(c) }

func (s *Server) profiles(c echo.Context) error {
	all, err := asAdmin(s, c, service.Admin.Profiles)
	return paged(c, "users", all, err)
}

func (s *Server) actions(c echo.Context) error {
	all, err := s.recentActions(c)
	return paged(c, "actions", all, err)
}

func (s *Server) outbox(c echo.Context) error {
	all, err := asAdmin(s, c, service.Admin.Outbox)
	return paged(c, "messages", all, err)
}
