package server

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/store"
	"jobcoach/store/backend"
)

const token = "0123456789abcdef"

func newServer(t testing.TB) *Server {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return &Server{Service: &service.Service{Store: db}, Assistant: newAssistant(t, ""), AgentToken: token, Logger: slog.New(slog.DiscardHandler)}
}

func postReport(s *Server, authorization, body string) int {
	request, reply := httptest.NewRequest(http.MethodPost, agent.ReportPath, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	s.Handler().ServeHTTP(reply, request)
	return reply.Code
}

const good = `{"node":"n1","at":"2026-03-04T09:00:00Z","jobs":[{"id":"7","end":"2026-03-04T09:00:00Z","span_seconds":30,"cores_used":2}]}`

func TestOnlyAGoodReportWithTheTokenIsTaken(t *testing.T) {
	s := newServer(t)
	assert.Equal(t, http.StatusNoContent, postReport(s, "Bearer "+token, good))
	assert.Equal(t, http.StatusUnauthorized, postReport(s, "Bearer "+token+"0", good))
	assert.Equal(t, http.StatusRequestEntityTooLarge, postReport(s, "Bearer "+token, strings.Repeat(" ", agent.MaxReportBytes)+good))
	for from, to := range map[string]string{`"n1"`: `"<b>"`, `"7"`: `"7; x"`, ":30": ":0", ":2}": ":-2}", `"at":"2026`: `"at":"2999`, "}]}": ""} {
		assert.Equal(t, http.StatusBadRequest, postReport(s, "Bearer "+token, strings.Replace(good, from, to, 1)), from)
	}
	s.AgentToken = ""
	assert.Equal(t, http.StatusUnauthorized, postReport(s, "Bearer ", good))
}

func FuzzReport(f *testing.F) {
	f.Add(good)
	s := newServer(f)
	f.Fuzz(func(t *testing.T, body string) {
		assert.Contains(t, []int{http.StatusNoContent, http.StatusBadRequest}, postReport(s, "Bearer "+token, body))
	})
}

func TestReadinessFollowsTheStore(t *testing.T) {
	s := newServer(t)
	assert.HTTPSuccess(t, s.Handler().ServeHTTP, http.MethodGet, "/readyz", nil)
	require.NoError(t, s.Store.Close())
	s.readiness.at = time.Time{}
	assert.HTTPStatusCode(t, s.Handler().ServeHTTP, http.MethodGet, "/readyz", nil, http.StatusServiceUnavailable)
	assert.HTTPSuccess(t, s.Handler().ServeHTTP, http.MethodGet, "/healthz", nil)
}

// outage sends 20 reports of a minute each to a server that is down until the
// last, and returns the minutes that arrive.
func outage(t *testing.T, devices int) (minutes int) {
	s := newServer(t)
	var up atomic.Bool
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if up.Load() {
			s.Handler().ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer web.Close()
	client := agent.Client{URL: web.URL + "/", Token: token}
	for minute := range 20 {
		at := time.Date(2026, 3, 4, 9, minute, 0, 0, time.UTC)
		up.Store(minute == 19)
		use := agent.Use{ID: "7", Point: job.Point{End: at, Span: 60}, Devices: make([]agent.Device, devices)}
		err := client.Send(t.Context(), agent.Report{Health: agent.Health{Node: "n1", At: at}, Jobs: []agent.Use{use}})
		assert.Equal(t, up.Load(), err == nil, err)
	}
	timelines, err := s.Store.Timelines(t.Context(), []string{"7"})
	require.NoError(t, err)
	for _, p := range timelines["7"][0].Points {
		minutes += int(p.Span / 60)
	}
	nodes, err := s.Store.Nodes(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 19, nodes["n1"].At.Minute())
	return minutes
}

func TestAnAgentBuffersWithinABound(t *testing.T) {
	assert.Equal(t, 20, outage(t, 0))
	const perMiB = 1 << 20 / len(`{"index":0},`)
	assert.Equal(t, 7, outage(t, perMiB), "8 MiB holds the last seven")
}
