package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store/backend"
)

// BenchmarkServer loads a real server that has so many jobs, from eight clients on the same machine.
func BenchmarkServer(b *testing.B) { onBothStores(b, 1_000_000, benchmarkServer) }

func onBothStores(b *testing.B, usual int, run func(b *testing.B, backend string, jobs int)) {
	for _, backend := range []string{"sqlite", "redis"} {
		b.Run(backend, func(b *testing.B) {
			bench.Sizes(b, usual, func(b *testing.B, jobs int) { run(b, backend, jobs) })
		})
	}
}

// newBenchService has an empty store of a kind.
func newBenchService(b *testing.B, backend string) (s *service, location string) {
	s = newService(b, "  url: file:mail", noPasses)
	location = filepath.Join(s.home, "jobcoach.db")
	if backend == "redis" {
		location = redistest.Start(b).URL
	}
	s.write("config.yaml", strings.Replace(s.read("config.yaml"), "jobcoach.db", location, 1))
	return s, location
}

func (s *service) startForBench(b *testing.B) (pid int) {
	server := s.command("jobcoach", "serve")
	require.NoError(b, server.Start())
	b.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	eventually(b, "the server", func() bool {
		reply, err := http.Get(s.url + "/healthz")
		return err == nil && reply.Body.Close() == nil
	})
	return server.Process.Pid
}

func benchmarkServer(b *testing.B, backend string, jobs int) {
	s, location := newBenchService(b, backend)
	tokens := fill(b, location, jobs)
	pid := s.startForBench(b)
	script, err := json.Marshal(map[string]string{"script": "#!/bin/bash\n#SBATCH -c 8 --mem=16G -t 1:00:00\nmodule load bwa\nbwa mem ref.fa a.fq | samtools sort -o a.bam\n"})
	require.NoError(b, err)
	for b.Loop() {
		rate, _ := load(b, http.MethodPost, s.url+"/api/v1/lint", string(script), tokens, 20_000)
		_, p99 := load(b, http.MethodGet, s.url+"/api/v1/jobs", "", tokens, 4000)
		b.ReportMetric(rate, "lints/s")
		b.ReportMetric(p99.Seconds()*1000, "jobs-p99-ms")
	}
	bench.ReportPeak(b, pid)
}

func fill(b *testing.B, location string, jobs int) (tokens []string) {
	const users = 1000
	db, err := backend.Open(b.Context(), location)
	require.NoError(b, err)
	defer db.Close()
	for batch := range jobtest.Batches(jobs, users) {
		_, err := db.AddJobs(b.Context(), batch, nil)
		require.NoError(b, err)
	}
	for user := range users {
		token, err := auth.Issue(b.Context(), db, auth.Bearer, auth.Caller{User: fmt.Sprint("u", user)}, time.Hour)
		require.NoError(b, err)
		tokens = append(tokens, token)
	}
	return tokens
}

func load(b *testing.B, method, url, body string, tokens []string, requests int) (perSecond float64, p99 time.Duration) {
	const clients = 8
	web, took := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}, make([]time.Duration, requests)
	var next atomic.Int64
	var all sync.WaitGroup
	began := time.Now()
	for range clients {
		all.Go(func() {
			for i := int(next.Add(1)) - 1; i < requests && !b.Failed(); i = int(next.Add(1)) - 1 {
				request, _ := http.NewRequest(method, url, strings.NewReader(body))
				request.Header.Set("Authorization", "Bearer "+tokens[i%len(tokens)])
				sent := time.Now()
				if reply, err := web.Do(request); assert.NoError(b, err) {
					size, _ := io.Copy(io.Discard, reply.Body)
					assert.True(b, reply.Body.Close() == nil && reply.StatusCode == http.StatusOK && size > 200, reply.Status)
				}
				took[i] = time.Since(sent)
			}
		})
	}
	all.Wait()
	slices.Sort(took)
	return float64(requests) / time.Since(began).Seconds(), took[requests*99/100]
}
