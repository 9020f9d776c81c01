package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// BenchmarkFlood times other users' lists while one user, whose array is a tenth of so many
// jobs, keeps 20 requests open: first for reports, and then for every route that reads the array.
func BenchmarkFlood(b *testing.B) { onBothStores(b, 100_000, benchmarkFlood) }

const floodArray = "99000000"

func benchmarkFlood(b *testing.B, backend string, jobs int) {
	s, location := newBenchService(b, backend)
	others := fill(b, location, jobs-jobs/10)
	flooder, admin := addArray(b, location, jobs/10)
	pid := s.startForBench(b)
	// Everyone's list waits until the index is whole.
	eventually(b, "the index", func() bool { return statusOf(b.Context(), s.url+"/jobs?user=*", admin) == http.StatusOK })
	b.Run("quiet", func(b *testing.B) {
		for b.Loop() {
			require.Equal(b, http.StatusOK, statusOf(b.Context(), s.url+"/jobs", others[0]))
		}
		bench.ReportPeak(b, pid)
	})
	floods := []struct {
		name   string
		routes []string
	}{
		{"reports", []string{"/month", "/api/v1/report"}},
		{"everything", []string{"/", "/month", "/workloads", "/jobs/" + floodArray, "/jobs?format=csv", "/api/v1/hints", "/api/v1/jobs/" + floodArray + "/details?tasks=true"}},
	}
	for _, flood := range floods {
		b.Run(flood.name, func(b *testing.B) {
			for b.Loop() {
				s.flood(b, flood.routes, flooder, others)
			}
			bench.ReportPeak(b, pid)
		})
	}
}

// addArray stores one that still has a task running.
func addArray(b *testing.B, location string, tasks int) (owner, admin string) {
	db, err := backend.Open(b.Context(), location)
	require.NoError(b, err)
	defer db.Close()
	submit := time.Now().Add(-48 * time.Hour).Truncate(time.Second)
	all := make([]job.Job, tasks+1)
	for i := range all {
		all[i] = jobtest.Run(i, submit.Add(time.Duration(i)*time.Second))
		all[i].ID, all[i].Serial, all[i].Submit = fmt.Sprint(floodArray, "_", i), int64(99_000_001+i), submit
	}
	for some := range slices.Chunk(all[:tasks], 40_000) {
		_, err := db.AddJobs(b.Context(), some, nil)
		require.NoError(b, err)
	}
	var running store.Batch
	all[tasks].State, all[tasks].End = job.Running, time.Time{}
	store.RunningJobs.Put(&running, "alice", all[tasks:])
	require.NoError(b, db.Apply(b.Context(), running))
	owner, err = auth.Issue(b.Context(), db, auth.Bearer, auth.Caller{User: "alice"}, time.Hour)
	require.NoError(b, err)
	admin, err = auth.Issue(b.Context(), db, auth.Bearer, auth.Caller{User: "root", Admin: true}, time.Hour)
	require.NoError(b, err)
	return owner, admin
}

// statusOf is 0 without a whole answer.
func statusOf(ctx context.Context, url, token string) int {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	if _, err := io.Copy(io.Discard, reply.Body); err != nil {
		return 0
	}
	return reply.StatusCode
}

func (s *service) flood(b *testing.B, routes []string, flooder string, others []string) {
	const atOnce, length, pause = 20, 20 * time.Second, 20 * time.Millisecond
	ctx, stop := context.WithTimeout(b.Context(), length)
	defer stop()
	var served, refused atomic.Int64
	var flooding sync.WaitGroup
	for first := range atOnce {
		flooding.Go(func() {
			for i := first; ctx.Err() == nil; i++ {
				switch status := statusOf(ctx, s.url+routes[i%len(routes)], flooder); {
				case status == http.StatusOK:
					served.Add(1)
				case ctx.Err() == nil:
					assert.Equal(b, http.StatusTooManyRequests, status, routes[i%len(routes)])
					refused.Add(1)
					time.Sleep(pause)
				}
			}
		})
	}
	var took []time.Duration
	for i := 0; ctx.Err() == nil; i++ {
		sent := time.Now()
		assert.Equal(b, http.StatusOK, statusOf(b.Context(), s.url+[]string{"/jobs", "/api/v1/jobs"}[i%2], others[i%len(others)]))
		took = append(took, time.Since(sent))
		time.Sleep(pause)
	}
	flooding.Wait()
	require.Positive(b, served.Load())
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "list-p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "list-p99-ms")
	b.ReportMetric(took[len(took)-1].Seconds()*1000, "list-max-ms")
	b.ReportMetric(float64(served.Load()), "flood-served")
	b.ReportMetric(float64(refused.Load()), "flood-refused")
}
