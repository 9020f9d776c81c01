package server

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/service"
	"jobcoach/store"
)

const seeLog = "; the server's log says why"

var (
	errUnauthenticated = echo.NewHTTPError(http.StatusUnauthorized, "sign in first, with a bearer token or by MUNGE")
	errInternal        = echo.NewHTTPError(http.StatusInternalServerError, "the request failed"+seeLog)
)

// refusalOf keeps a cause that may name paths or hosts for the log.
func (s *Server) refusalOf(c echo.Context, err error) api.Refusal {
	status := http.StatusServiceUnavailable
	var message string
	own, isOwn := errors.AsType[*echo.HTTPError](err)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		status = errTooLarge.Code
		message = fmt.Sprint(errTooLarge.Message)
	case isOwn:
		status = own.Code
		message = fmt.Sprint(own.Message)
	case errors.Is(err, auth.ErrUnproven):
		status = http.StatusUnauthorized
		message = auth.ErrUnproven.Error()
	case errors.Is(err, service.ErrNotFound):
		status = http.StatusNotFound
		message = err.Error()
	case errors.Is(err, service.ErrForbidden):
		status = http.StatusForbidden
		message = err.Error()
	case errors.Is(err, service.ErrInvalid):
		status = http.StatusBadRequest
		message = strings.TrimPrefix(err.Error(), service.ErrInvalid.Error()+": ")
	case errors.Is(err, auth.ErrMunge):
		message = auth.ErrMunge.Error() + seeLog
	case errors.Is(err, service.ErrScheduler):
		message = service.ErrScheduler.Error() + "; try again later"
	case errors.Is(err, store.ErrFailed):
		message = store.ErrFailed.Error() + seeLog
	default:
		status = errInternal.Code
		message = fmt.Sprint(errInternal.Message)
	}
	// A caller who has gone is no fault, and the server's own refusals have no cause to add.
	if status >= http.StatusInternalServerError && !isOwn && c.Request().Context().Err() == nil {
		s.logRequest(c, "a request failed", err, slog.Int("status", status))
	}
	return api.Refusal{Status: status, Code: strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_"), Message: message}
}

// handleError answers programs in one shape, and people with a page.
func (s *Server) handleError(err error, c echo.Context) {
	refusal := s.refusalOf(c, err)
	path := c.Request().URL.Path
	switch refusal.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		c.Response().Header().Set("Retry-After", "2")
	case http.StatusUnauthorized:
		c.Response().Header().Set("WWW-Authenticate", "Bearer")
	}
	switch {
	case c.Response().Committed:
	case strings.HasPrefix(path, "/api/") || path == "/metrics":
		_ = c.JSON(refusal.Status, map[string]api.Refusal{"error": refusal})
	case refusal.Status == http.StatusUnauthorized:
		form := signInForm{Mails: s.Mails}
		if c.Request().Method == http.MethodGet {
			wanted := url.URL{Path: path, RawQuery: c.QueryString()}
			form.To = localPath(wanted.RequestURI())
		} else if path == "/signout" {
			clearCache(c) // The session ran out first, and its pages are still there.
		}
		_ = s.render(c, refusal.Status, "signin", "Sign in", form)
	default:
		_ = s.render(c, refusal.Status, "error", http.StatusText(refusal.Status), refusal)
	}
}
