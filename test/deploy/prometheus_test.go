package deploy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

const oddQueue = "a\"b\\c\n{é}\xff"

// busyStore has every metric. Its running jobs use an eighth of their cores.
func busyStore(t *testing.T) store.Store {
	kept, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, kept.Close()) })
	jobs := jobtest.Daily(3, nil)
	jobs[1].Queue, jobs[1].GPUs, jobs[1].GPUsUsed = oddQueue, 2, job.Some(0.5)
	jobs[2].CPU.Known, jobs[2].MemPeak = false, 0
	batch := store.Batch{Log: []job.Alert{{Advice: job.Advice{Kind: job.CPUStop}, Action: job.Resize}}}
	require.NoError(t, metrics.Count(t.Context(), kept, &batch, &metrics.Observation{At: time.Now(), Answered: true, Running: jobs, Finished: jobs}, 0))
	round, err := metrics.StartRound(t.Context(), kept, nil)
	require.NoError(t, err)
	round.Answered(&batch)
	require.NoError(t, kept.Apply(t.Context(), batch))
	return kept
}

func page(t *testing.T, kept store.Store) *bytes.Buffer {
	var out bytes.Buffer
	require.NoError(t, metrics.Write(t.Context(), &out, kept, time.Now()))
	return &out
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	empty, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	defer empty.Close()
	for _, kept := range []store.Store{empty, busyStore(t)} {
		check := program(t, "promtool", "check", "metrics")
		check.Stdin = page(t, kept)
		succeeds(t, check)
	}
}

func TestEachAlertFiresOnItsFaultAlone(t *testing.T) {
	succeeds(t, program(t, "promtool", "check", "rules", "prometheus/alerts.yml"))
	succeeds(t, program(t, "promtool", "test", "rules", "../test/deploy/testdata/alerts_test.yml"))
}

func TestTheDocsListEveryMetricAndAlert(t *testing.T) {
	docs := readFile(t, "../docs/admins/metrics.md")
	names := regexp.MustCompile(`(?:# TYPE jobcoach_|alert: )(\w+)`).FindAllStringSubmatch(page(t, busyStore(t)).String()+readFile(t, "prometheus/alerts.yml"), -1)
	require.NotEmpty(t, names)
	for _, name := range names {
		assert.Contains(t, docs, "`"+name[1]+"`")
	}
}

// replica serves the metrics to whoever has the token.
func replica(t *testing.T, kept store.Store, token string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", metrics.ContentType)
		if r.Header.Get("Authorization") != "Bearer "+token || metrics.Write(r.Context(), w, kept, time.Now()) != nil {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// prometheus is the URL of a real one.
type prometheus string

// startPrometheus runs the shipped settings on two replicas, until each has been scraped twice.
func startPrometheus(t *testing.T) prometheus {
	folder, kept := t.TempDir(), busyStore(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	settings := filepath.Join(folder, "prometheus.yml")
	cmd := program(t, "prometheus", "--config.file", settings, "--storage.tsdb.path", filepath.Join(folder, "data"), "--web.listen-address", free.Addr().String())

	succeeds(t, program(t, "./make-secrets", folder, fmt.Sprint("metrics-token:", os.Getuid())))
	token := readFile(t, filepath.Join(folder, "metrics-token"))
	local := strings.NewReplacer("/secrets", folder, "15s", "1s", "jobcoach:8080", replica(t, kept, token)+`", "`+replica(t, kept, token))
	require.NoError(t, os.CopyFS(folder, os.DirFS("prometheus")))
	require.NoError(t, os.WriteFile(settings, []byte(local.Replace(readFile(t, settings))), 0o600))
	succeeds(t, program(t, "promtool", "check", "config", settings))

	var log bytes.Buffer
	cmd.Stderr = &log
	require.NoError(t, free.Close())
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		if t.Failed() { // the end of the test's context has killed it
			t.Log(log.String())
		}
	})
	p := prometheus("http://" + free.Addr().String())
	require.Eventually(t, func() bool {
		scraped, _ := p.query("count_over_time(jobcoach_scheduler_up[5m]) >= 2")
		return len(scraped) == 2
	}, 2*time.Minute, 200*time.Millisecond)
	return p
}

func (p prometheus) query(expression string) (values []string, err error) {
	response, err := http.PostForm(string(p)+"/api/v1/query", url.Values{"query": {expression}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		Status, Error string
		Data          struct{ Result []struct{ Value [2]any } }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return nil, err
	}
	if reply.Status != "success" {
		return nil, fmt.Errorf("%s: %s", expression, reply.Error)
	}
	for _, series := range reply.Data.Result {
		values = append(values, fmt.Sprint(series.Value[1]))
	}
	return values, nil
}

func (p prometheus) answer(t *testing.T, expression string) []string {
	t.Helper()
	values, err := p.query(expression)
	require.NoError(t, err)
	assert.NotEmpty(t, values, expression)
	assert.NotContains(t, values, "NaN", expression)
	return values
}

func TestQueriesOnARealPrometheus(t *testing.T) {
	p := startPrometheus(t)
	t.Run("rules", func(t *testing.T) {
		var file struct {
			Groups []struct{ Rules []struct{ Expr string } }
		}
		readYAML(t, "prometheus/alerts.yml", &file)
		require.NotEmpty(t, file.Groups[0].Rules)
		for _, rule := range file.Groups[0].Rules {
			firing, err := p.query(rule.Expr)
			require.NoError(t, err)
			assert.Empty(t, firing, rule.Expr)
			// A rule with a misspelt name or label would be silent too.
			for _, selector := range regexp.MustCompile(`\b(jobcoach_\w+|up)({.*?})?`).FindAllString(rule.Expr, -1) {
				p.answer(t, selector)
			}
		}
	})
	t.Run("dashboards", func(t *testing.T) {
		files, _ := filepath.Glob("grafana/dashboards/*.json")
		shown := map[string][]string{}
		for _, path := range files {
			tryDashboard(t, p, path, shown)
		}
		assert.Equal(t, []string{"48"}, shown["cpu.json: Cores requested"], "two replicas count once")
		assert.Equal(t, []string{"0.125"}, shown["cpu.json: Share used"], "the unmeasured job is no waste")
		assert.Equal(t, []string{"0.09375"}, shown["memory.json: Share used"])
	})
}

func tryDashboard(t *testing.T, p prometheus, path string, shown map[string][]string) {
	var dashboard struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(readFile(t, path)), &dashboard))
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			p.answer(t, regexp.MustCompile(`^label_values\((\w+), (\w+)\)$`).ReplaceAllString(variable.Query, `$1{$2!=""}`))
		}
	}
	asGrafana := strings.NewReplacer("$queue", ".*", "$__range", "1d")
	for _, panel := range dashboard.Panels {
		assert.NotEmpty(t, panel.Targets, panel.Title)
		for _, target := range panel.Targets {
			shown[filepath.Base(path)+": "+panel.Title] = p.answer(t, asGrafana.Replace(target.Expr))
		}
	}
}
