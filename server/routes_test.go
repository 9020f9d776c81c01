package server

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
)

// routeAttempts ask each route for what is alice's, and give the status that nobody, another user, an agent,
// an admin and the leader of another group, physics, must get. ID stands for her running job.
type routeAttempts map[string]struct{ query, body, statuses string }

var apiAttempts = routeAttempts{
	"GET /healthz":                         {"", "", "200 200 200 200 200"},
	"GET /readyz":                          {"", "", "200 200 200 200 200"},
	"GET /api/v1/openapi.yaml":             {"", "", "200 200 200 200 200"},
	"GET /metrics":                         {"", "", "401 403 401 200 403"},
	"POST /api/v1/agent/reports":           {"", good, "401 401 204 401 401"},
	"POST /api/v1/lint":                    {"", `{"script":"#!/bin/sh\n"}`, "401 200 401 200 200"},
	"POST /api/v1/predict":                 {"", `{"job":"ID"}`, "401 404 401 200 404"},
	"POST /api/v1/chat":                    {"?user=alice", `{"message":"how efficient was job ID?"}`, "401 200 401 200 200"},
	"POST /api/v1/tools/:tool":             {"?user=alice", `{"job":"ID"}`, "401 404 401 404 404"},
	"GET /api/v1/jobs":                     {"?user=alice", "", "401 403 401 200 403"},
	"GET /api/v1/jobs/:id":                 {"", "", "401 404 401 200 404"},
	"GET /api/v1/jobs/:id/details":         {"", "", "401 404 401 200 404"},
	"GET /api/v1/jobs/:id/why":             {"", "", "401 404 401 200 404"},
	"POST /api/v1/jobs/:id/answer":         {"", `{"answer":"keep"}`, "401 404 401 200 404"},
	"GET /api/v1/jobs/:id/mean":            {"", "", "401 404 401 200 404"},
	"GET /api/v1/workloads":                {"?user=alice", "", "401 403 401 200 403"},
	"GET /api/v1/hints":                    {"?user=alice", "", "401 200 401 200 200"},
	"GET /api/v1/cluster/summary":          {"", "", "401 403 401 200 403"},
	"GET /api/v1/report":                   {"?user=alice", "", "401 403 401 200 403"},
	"GET /api/v1/mail":                     {"?user=alice", "", "401 200 401 200 200"},
	"PUT /api/v1/mail":                     {"?user=alice", `{"frequency":"never"}`, "401 200 401 200 200"},
	"POST /api/v1/login":                   {"?user=alice", "{}", "401 200 401 200 200"},
	"GET /api/v1/cluster/report":           {"", "", "401 403 401 200 403"},
	"GET /api/v1/cluster/profiles":         {"", "", "401 403 401 200 403"},
	"GET /api/v1/cluster/actions":          {"", "", "401 403 401 200 403"},
	"GET /api/v1/cluster/outbox":           {"", "", "401 403 401 200 403"},
	"GET /api/v1/nodes":                    {"", "", "401 403 401 200 403"},
	"GET /api/v1/accounts/:account/report": {"", "", "401 403 401 200 200"},
	"GET /api/v1/idle":                     {"?user=alice", "", "401 403 401 200 403"},
}

func TestEveryRouteAsEveryRole(t *testing.T) {
	attempts := routeAttempts{}
	for _, some := range []routeAttempts{apiAttempts, signInAttempts, ownAttempts, listAttempts, deskAttempts, statusAttempts} {
		maps.Copy(attempts, some)
	}
	s := demoSite(t)
	s.Accounts = map[string]config.Account{"physics": {Leaders: []string{leader.User}}}
	var routes []string
	for _, r := range s.router().Routes() {
		routes = append(routes, r.Method+" "+r.Path)
	}
	require.ElementsMatch(t, routes, slices.Collect(maps.Keys(attempts)), "every route needs an attempt")
	admin := s.bearer(chief)
	callers := []string{"", s.bearer(mallory), "Authorization: Bearer " + token, admin, s.bearer(leader)}
	filled := strings.NewReplacer(":id", s.warned, ":tool", "job_efficiency", ":account", "physics", ":user", alice.User)
	for route, a := range attempts {
		var statuses []string
		for _, caller := range callers {
			reply := s.ask(filled.Replace(route)+strings.Replace(a.query, "ID", s.warned, 1), strings.Replace(a.body, "ID", s.warned, 1), caller)
			statuses = append(statuses, fmt.Sprint(reply.Code))
			// The sign-in page keeps the address that was asked for.
			if caller != admin && !strings.Contains(route, "openapi") && reply.Code != 401 {
				assert.NotRegexp(t, `alice|genomics|assemble|align\)|similar runs suggest`, reply.Body.String(), route)
			}
			if reply.Code >= 400 && strings.Contains(route, "/api/") {
				assert.Regexp(t, `^\{"error":\{"code":"[a-z_]+","message":".+"\}\}\n$`, reply.Body.String(), route)
			}
		}
		assert.Equal(t, a.statuses, strings.Join(statuses, " "), route)
	}
	chosen, err := s.For(alice).MailChoice(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "default", chosen.Frequency)
}
