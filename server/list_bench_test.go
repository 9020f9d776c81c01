package server

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

const listedJobs, listedUsers, listedRunning = 1_000_000, 2000, 5000

// fillForLists gives a tenth of the jobs to one array of alice's, and a third a name of their own.
func fillForLists(b *testing.B, db store.Store) {
	random := rand.New(rand.NewPCG(3, 4))
	for jobs := range jobtest.Batches(listedJobs, listedUsers) {
		for i := range jobs {
			j := &jobs[i]
			j.ID = fmt.Sprint(10_000_000 + j.Serial)
			j.Account = fmt.Sprint("group", j.User[len(j.User)-2:])
			j.Nodes = []string{fmt.Sprint("node", random.IntN(1000))}
			if random.IntN(10) == 0 {
				j.State = job.Failed
			}
			if j.Serial%10 == 0 {
				j.User, j.ID = alice.User, fmt.Sprint("777_", j.Serial/10)
			} else if j.Serial%3 == 0 {
				j.Name = fmt.Sprintf("nf-RNASEQ_ALIGN_STAR_(sample_%d)", j.Serial)
			}
		}
		_, err := db.AddJobs(b.Context(), jobs, nil)
		require.NoError(b, err)
	}
	running := map[string][]job.Job{}
	for j := range jobtest.Cluster(listedRunning, listedUsers) {
		j.State, j.Start, j.End = job.Running, jobtest.March.AddDate(1, 0, -1), time.Time{}
		running[j.User] = append(running[j.User], j)
	}
	var batch store.Batch
	for user, jobs := range running {
		store.RunningJobs.Put(&batch, user, jobs)
	}
	require.NoError(b, db.Apply(b.Context(), batch))
}

var listRequests = strings.Fields(`/jobs? /jobs?sort=waste& /jobs?sort=core-hours&state=finished& /jobs?sort=name& /jobs?sort=memory&page=20&
	/jobs?reverse=true&state=finished& /jobs?state=unsuccessful&month=2026-08& /jobs?q=align& /jobs?q=star*_12& /jobs?node=node7& /jobs?account=group42&
	/search?q=sample_4242& /search?q=plot& /search?q=777& /search?q=10500001&`)

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// cpuMilliseconds is this process's, which other work on the machine changes little.
func cpuMilliseconds(b *testing.B) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
}

// BenchmarkLists asks for whole pages over HTTP, one at a time.
func BenchmarkLists(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { benchmarkLists(b, filepath.Join(b.TempDir(), "store.db")) })
	b.Run("redis", func(b *testing.B) { benchmarkLists(b, redistest.Start(b).URL) })
}

func benchmarkLists(b *testing.B, location string) {
	db, err := backend.Open(b.Context(), location)
	require.NoError(b, err)
	defer db.Close()
	fillForLists(b, db)
	s := emptySite(b)
	s.Store, s.Live = db, queueOf{Live: s.Live}
	defer func(limit rateLimit) { costlyLimit = limit }(costlyLimit)
	costlyLimit = defaultLimit
	web := httptest.NewServer(s.Handler())
	defer web.Close()
	web.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	tokens := map[auth.Caller]string{}
	get := func(b *testing.B, as auth.Caller, address string) (milliseconds float64) {
		if tokens[as] == "" {
			tokens[as] = s.issue(auth.Bearer, as)
		}
		request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, web.URL+address, nil)
		require.NoError(b, err)
		request.Header.Set("Authorization", "Bearer "+tokens[as])
		start := time.Now()
		reply, err := web.Client().Do(request)
		require.NoError(b, err)
		defer reply.Body.Close()
		_, err = io.Copy(io.Discard, reply.Body)
		require.NoError(b, err)
		require.Less(b, reply.StatusCode, http.StatusBadRequest, address)
		return time.Since(start).Seconds() * 1000
	}
	bench.ForgetPeak(b)
	b.Run("start", func(b *testing.B) {
		before := liveHeap()
		b.ReportMetric(get(b, chief, "/jobs?user=*"), "ms")
		b.ReportMetric((liveHeap()-before)/listedJobs, "B/job")
		require.Equal(b, listedJobs+listedRunning, s.found(chief, "user=*").Totals.Jobs)
	})
	const rounds = 30
	measure := func(name string, as auth.Caller, whose string) {
		b.Run(name, func(b *testing.B) {
			var times, busy []float64
			byAddress := map[string]float64{}
			for range rounds {
				for _, address := range listRequests {
					before := cpuMilliseconds(b)
					times = append(times, get(b, as, address+whose))
					busy = append(busy, cpuMilliseconds(b)-before)
					byAddress[address] += busy[len(busy)-1] / rounds
				}
			}
			slices.Sort(times)
			slices.Sort(busy)
			slowest := slices.MaxFunc(listRequests, func(a, b string) int { return cmp.Compare(byAddress[a], byAddress[b]) })
			b.Logf("the costliest is %s, with %.0f ms of CPU time", slowest, byAddress[slowest])
			b.ReportMetric(busy[len(busy)*99/100], "p99-cpu-ms")
			b.ReportMetric(times[len(times)/2], "p50-ms")
			b.ReportMetric(times[len(times)*99/100], "p99-ms")
			bench.ReportPeak(b, os.Getpid())
		})
	}
	measure("user", auth.Caller{User: "u42"}, "")
	measure("user-with-100000-tasks", alice, "")
	measure("admin", chief, "user=*")
	b.Run("after-a-pass-of-500-jobs", func(b *testing.B) {
		jobs := slices.Collect(jobtest.Cluster(500, listedUsers))
		for i := range jobs {
			jobs[i].End = jobtest.March.AddDate(2, 0, 0)
		}
		_, err := db.AddJobs(b.Context(), jobs, nil)
		require.NoError(b, err)
		b.ReportMetric(get(b, chief, "/jobs?user=*"), "ms")
	})
	b.Run("export-100000", func(b *testing.B) {
		b.ReportMetric(get(b, alice, "/jobs?format=csv"), "ms")
		bench.ReportPeak(b, os.Getpid())
	})
}
