package server

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/agent"
	"jobcoach/internal/api"
	"jobcoach/internal/config"
	"jobcoach/internal/demo"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/monitor"
)

// apiOperations returns the described routes by names such as "GET /healthz".
func apiOperations(t *testing.T) map[string]*routers.Route {
	source, err := files.ReadFile("openapi.yaml")
	require.NoError(t, err)
	spec, err := openapi3.NewLoader().LoadFromData(source)
	require.NoError(t, err)
	require.NoError(t, spec.Validate(t.Context()))
	// The file leaves objects open, so that clients survive a new field. Here one must be described.
	for _, schema := range spec.Components.Schemas {
		apiClose(schema.Value)
	}
	operations := map[string]*routers.Route{}
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			operations[method+" "+path] = &routers.Route{Spec: spec, Path: path, PathItem: item, Method: method, Operation: operation}
		}
	}
	return operations
}

func apiClose(schema *openapi3.Schema) {
	for _, property := range schema.Properties {
		schema.AdditionalProperties.Has = new(false)
		if property.Ref == "" {
			apiClose(property.Value)
		}
	}
}

func TestTheDescriptionHasExactlyTheRoutes(t *testing.T) {
	operations := apiOperations(t)
	var served []string
	for _, r := range new(Server).routes() {
		if strings.HasPrefix(r.path, "/api/") || slices.Contains([]string{"/healthz", "/readyz", "/metrics"}, r.path) {
			name := r.method + " " + strings.NewReplacer(":id", "{id}", ":tool", "{tool}", ":account", "{account}").Replace(r.path)
			served = append(served, name)
			if described := operations[name]; described != nil {
				security := described.Operation.Security
				assert.Equal(t, r.audience == anyone, security != nil && len(*security) == 0, "whether %s is open", name)
			}
		}
	}
	assert.ElementsMatch(t, served, slices.Collect(maps.Keys(operations)))
}

const apiScript = `{"script":"#!/bin/bash\n#SBATCH -J align -c 16 --mem=32 -t 24:00:00\nmodule load bwa\nbwa mem ref.fa reads.fq > aligned.sam\n"}`

var apiBodies = map[string]string{
	"lint": apiScript, "predict": apiScript, "answer": `{"answer":"keep"}`, "setMail": `{"frequency":"weekly","language":"de"}`,
	"chat": `{"message":"what is a job array?","history":[{"question":"hi","answer":"hello"}]}`, "callTool": `{"query":"job arrays"}`,
	"takeAgentReport": `{"node":"n1","at":"2026-03-04T09:00:00Z","jobs":[{"id":"7","end":"2026-03-04T09:00:00Z","span_seconds":30,"cores_used":2}]}`,
}

// conforms holds a request and its reply to the description, and returns the status.
func (c apiCaller) conforms(route *routers.Route, id, query, body string) int {
	target := strings.NewReplacer("{id}", id, "{tool}", "search_docs", "{account}", "physics").Replace(route.Path) + query
	body = cmp.Or(body, apiBodies[route.Operation.OperationID])
	if route.Path == agent.ReportPath {
		c.AgentToken = strings.TrimPrefix(c.header.Get("Authorization"), "Bearer ")
	}
	options := &openapi3filter.Options{IncludeResponseStatus: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	asked := &openapi3filter.RequestValidationInput{Request: c.request(route.Method, target, body), PathParams: map[string]string{"id": id, "tool": "search_docs", "account": "physics"}, Route: route, Options: options}
	assert.NoError(c.t, openapi3filter.ValidateRequest(c.t.Context(), asked), target)
	reply := c.call(route.Method, target, body)
	replied := &openapi3filter.ResponseValidationInput{RequestValidationInput: asked, Status: reply.Code, Header: reply.Header(), Options: options}
	assert.NoError(c.t, openapi3filter.ValidateResponse(c.t.Context(), replied.SetBodyBytes(reply.Body.Bytes())), target)
	return reply.Code
}

func TestRepliesOnABusyClusterAreAsDescribed(t *testing.T) {
	cluster, operations := demo.NewCluster(time.Now()), apiOperations(t)
	alice := apiAlice
	alice.Admin = true
	c := apiAs(t, alice, cluster)
	require.NoError(t, cluster.Simulate(t.Context(), &monitor.Monitor{
		Config: config.Monitor{Mode: "enforce", RequireConsent: true}, Store: c.Store, Observer: cluster, Controller: &scheduler.DryRun{},
		OnAlert: func(job.Alert) {}, Logger: logging.Plain(func(err error) { t.Error(err) }),
	}))
	var page api.JobsPage
	c.get("/api/v1/jobs?limit=20", &page)
	for name, route := range operations {
		assert.Less(t, c.conforms(route, page.Jobs[0].ID, "", ""), http.StatusMultipleChoices, name)
		if route.Operation.Parameters.GetByInAndName("query", "limit") != nil {
			assert.Equal(t, http.StatusOK, c.conforms(route, "", "?limit=1", ""), name)
		}
	}
	for _, j := range page.Jobs {
		assert.Equal(t, http.StatusOK, c.conforms(operations["GET /api/v1/jobs/{id}/details"], j.ID, "", ""))
		assert.Equal(t, http.StatusOK, c.conforms(operations["POST /api/v1/predict"], "", "", fmt.Sprintf(`{"job":%q}`, j.ID)))
		assert.Equal(t, http.StatusOK, c.conforms(operations["GET /api/v1/report"], "", "?user="+j.User, ""))
	}
}

func TestRepliesOfANewSiteAndRefusalsAreAsDescribed(t *testing.T) {
	c := apiAs(t, apiAdmin, demo.NewCluster(time.Now()))
	nobody := c
	nobody.header = http.Header{"Content-Type": {"application/json"}}
	for name, route := range apiOperations(t) {
		status := c.conforms(route, "0", "", "")
		if strings.Contains(name, "{id}") {
			assert.Equal(t, http.StatusNotFound, status, name)
		} else {
			assert.Less(t, status, http.StatusMultipleChoices, name)
		}
		assert.Contains(t, []int{http.StatusOK, http.StatusUnauthorized}, nobody.conforms(route, "0", "", ""), name)
	}
}
