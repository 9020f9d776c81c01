package server

import (
	"errors"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"

	"jobcoach/internal/auth"
	"jobcoach/internal/logging"
	"jobcoach/store"
)

func TestAFailedRequestIsLoggedWithoutItsURL(t *testing.T) {
	for name, c := range map[string]struct {
		fail   func() error
		status int
		logged string
	}{
		"store":   {func() error { return store.Errorf("reading the store: %w", errors.New("/secret/path")) }, http.StatusServiceUnavailable, "status=503"},
		"unknown": {func() error { return errors.New("/secret/path") }, http.StatusInternalServerError, "status=500"},
		"panic":   {func() error { panic("/secret/path") }, http.StatusInternalServerError, `stack="goroutine`},
	} {
		t.Run(name, func(t *testing.T) {
			var logged strings.Builder
			router := (&Server{Logger: logging.New(&logged)}).router()
			router.GET("/api/failing/:id", func(request echo.Context) error {
				request.Set(callerKey, auth.Caller{User: "alice"})
				return c.fail()
			})
			reply := httptest.NewRecorder()
			router.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/api/failing/7?link=jc_LINK", nil))
			assert.Equal(t, c.status, reply.Code)
			assert.Equal(t, name == "store", strings.Contains(reply.Body.String(), "the store"))
			assert.NotContains(t, reply.Body.String(), "/secret/path")
			assert.Regexp(t, `^.*route="GET /api/failing/:id" user=alice error=.*/secret/path.*\n$`, logged.String())
			assert.Contains(t, logged.String(), c.logged)
			assert.NotContains(t, logged.String(), "jc_LINK")
		})
	}
}

func TestFailedHandshakesDoNotFloodTheLog(t *testing.T) {
	var logged strings.Builder
	errorLog := log.New(httpLog{logging.New(&logged)}, "", 0)
	for range 2 {
		errorLog.Print("http: TLS handshake error from 192.0.2.1:4000: EOF")
		errorLog.Print("http: Accept error: too many open files")
	}
	assert.Equal(t, 1, strings.Count(logged.String(), "handshake error"))
	assert.Equal(t, 2, strings.Count(logged.String(), "Accept error"))
}

func TestAStoreThatFailsIsNamed(t *testing.T) {
	c := apiAs(t, apiAlice, nil)
	assert.NoError(t, c.Store.Close())
	assert.Equal(t, http.StatusServiceUnavailable, c.call(http.MethodGet, "/api/v1/jobs", "").Code)
}
