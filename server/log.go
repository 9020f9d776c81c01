package server

import (
	"errors"
	"log/slog"
	"strings"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/auth"
	"jobcoach/internal/logging"
)

// logRequest names the route and never the URL, which may hold a link to sign in.
func (s *Server) logRequest(c echo.Context, message string, err error, more ...slog.Attr) {
	attrs := []slog.Attr{slog.String("route", c.Request().Method+" "+c.Path())}
	if caller, ok := c.Get(callerKey).(auth.Caller); ok {
		attrs = append(attrs, logging.User(caller.User))
	}
	attrs = append(attrs, logging.Error(err))
	s.Logger.LogAttrs(c.Request().Context(), slog.LevelError, message, append(attrs, more...)...)
}

// httpLog takes the lines that http.Server writes of its own errors.
type httpLog struct{ logger *slog.Logger }

func (l httpLog) Write(line []byte) (int, error) {
	err := logging.Error(errors.New(strings.TrimSpace(string(line))))
	// Anyone who can connect can fail a handshake.
	if strings.HasPrefix(string(line), "http: TLS handshake error") {
		l.logger.Warn("a TLS handshake failed", err, logging.Rationed())
	} else {
		l.logger.Error("serving HTTP", err)
	}
	return len(line), nil
}
