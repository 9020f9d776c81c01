package slurm

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/prometheus"
	"jobcoach/internal/testutil/bench"
	"jobcoach/monitor"
)

var queriedIDs = regexp.MustCompile(`jobid=~"([\d|]+)"`)

// crowdAnswer is what Prometheus would say of the crowd. Its figures waver, as real ones do.
func crowdAnswer(r *http.Request) []byte {
	query := r.FormValue("query")
	step := number(r.FormValue("step"))
	random := rand.New(rand.NewPCG(1, uint64(number(r.FormValue("start")))))
	out := []byte(`{"status":"success","data":{"resultType":"matrix","result":[`)
	for id := range strings.SplitSeq(queriedIDs.FindStringSubmatch(query)[1], "|") {
		out = fmt.Appendf(out, `{"metric":{"cluster":"elm","instance":"n%d:9306","jobid":"%s"},"values":[`, (number(id)-1)/4, id)
		for at := number(r.FormValue("start")); at <= number(r.FormValue("end")); at += step {
			value := 1 - random.Float64()/5
			switch {
			case strings.HasPrefix(query, "count"):
				value = float64(step / 30)
			case strings.Contains(query, "memory"):
				value = float64(int(value * 4e9))
			case strings.Contains(query, "cpu") && !strings.HasSuffix(id, "0"):
				value *= 16
			}
			out = fmt.Appendf(out, `[%d,"%v"],`, at, value)
		}
		out = append(out[:len(out)-1], "]},"...)
	}
	return append(out[:len(out)-1], "]}}"...)
}

// withPrometheus has one job in ten use a GPU. A second source asks first, off the clock, so
// that the server has its answers ready. It returns how long the first pass's reading took.
func (c *crowd) withPrometheus(b *testing.B, m *monitor.Monitor) (firstRead *time.Duration) {
	var answers sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.FormValue("start") + r.FormValue("end") + r.FormValue("query")
		answer, ok := answers.Load(key)
		if !ok {
			answer = crowdAnswer(r)
			answers.Store(key, answer)
		}
		_, _ = w.Write(answer.([]byte))
	}))
	b.Cleanup(server.Close)
	settings := config.Prometheus{URL: server.URL, Exporters: []string{"jobstats"}, Timeout: time.Hour}
	ahead, source := prometheus.New(settings), prometheus.New(settings)
	firstRead = new(time.Duration)
	m.Prometheus = func(ctx context.Context, jobs []job.Job, now time.Time) error {
		begun := time.Now()
		for i := range jobs {
			if jobs[i].Serial%10 == 5 {
				jobs[i].GPUs = 1
			}
		}
		answers.Clear()
		require.NoError(b, ahead.AddUse(ctx, slices.Clone(jobs), now))
		c.printing += time.Since(begun)
		begun = time.Now()
		require.NoError(b, source.AddUse(ctx, jobs, now))
		if *firstRead == 0 {
			*firstRead = time.Since(begun)
		}
		require.NotNil(b, jobs[len(jobs)-1].Profile)
		return nil
	}
	return firstRead
}

// BenchmarkPassWithPrometheus is BenchmarkPass with three figures from Prometheus, over HTTP.
// Its first pass reads three hours of each job, and the others five minutes.
func BenchmarkPassWithPrometheus(b *testing.B) {
	bench.Sizes(b, 10_000, func(b *testing.B, size int) {
		var firstRead *time.Duration
		benchmarkPass(b, size, false, func(c *crowd, m *monitor.Monitor) { firstRead = c.withPrometheus(b, m) })
		b.ReportMetric(float64(firstRead.Milliseconds()), "first-read-ms")
	})
}
