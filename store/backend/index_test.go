package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
	"jobcoach/store/index"
)

var testMeasure = index.Measure{Of: func(j *job.Job) index.Amounts {
	return index.Amounts{Waste: float64(j.Serial % 7), Cost: float64(j.Cores) / 2, Memory: j.MemPeak}
}}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomJob has many ties, and ids that repeat over time and between clusters.
func randomJob(random *rand.Rand) job.Job {
	id := 1 + random.IntN(400)
	j := jobtest.Run(id, noon.Add(time.Duration(random.IntN(200))*time.Hour))
	j.ID += oneOf(random, "", "", ".head", "_1", "_12", "[3].head", "+0")
	j.User = oneOf(random, "alice", "alice", "alice", "alice", "bob", "")
	j.Cluster = oneOf(random, "oak", "elm")
	j.Name = oneOf(random, "Align-7", "realign", "nf-SORT_(é1)", "Étude", "", "run 12")
	j.Work = oneOf(random, "", "", "snakemake rule Count")
	j.State = oneOf(random, job.Completed, job.Failed, job.Timeout, job.Cancelled, "node_fail")
	j.Account, j.Queue = oneOf(random, "physics", "Optics", ""), oneOf(random, "short", "long")
	j.Nodes = []string{fmt.Sprint("n", random.IntN(200)), fmt.Sprint("n", random.IntN(3))}
	j.Cores, j.GPUs, j.MemPeak = 1+random.IntN(4), random.IntN(2), job.Bytes(random.IntN(5))*job.GiB
	jobtest.Took(&j, time.Duration(random.IntN(9))*time.Hour, 1)
	if random.IntN(10) == 0 {
		j.Start, j.Nodes = time.Time{}, nil
	}
	return j
}

func randomQuery(random *rand.Rand) (q index.Query) {
	hour := func() time.Time { return noon.Add(time.Duration(random.IntN(200)) * time.Hour) }
	q.Order, q.Reverse = oneOf(random, index.Orders...), random.IntN(2) == 0
	for range random.IntN(3) {
		oneOf(random,
			func() { q.Text = oneOf(random, "ALIGN", "count", "12", "é", "r*n", "t_(?1") },
			func() { q.Names = []string{oneOf(random, "align*", "sort", "?tude"), "run ??"} },
			func() { q.ID = fmt.Sprint(1+random.IntN(40), oneOf(random, "", "_1", ".head")) },
			func() { q.States = []job.State{oneOf(random, job.Unsuccessful, job.Cancelled)} },
			func() { q.Accounts = []string{"optics"} },
			func() { q.Node = fmt.Sprint("N", random.IntN(200)) },
			func() { q.Queue = "long" },
			func() { q.Since = hour().Add(oneOf(random, 0, time.Millisecond)) },
			func() { q.Until = hour().Add(oneOf(random, 0, time.Millisecond)) },
			func() { q.Within = func(cluster, _ string) bool { return cluster == "elm" } },
		)()
	}
	return q
}

// bruteForce filters whole records.
func bruteForce(all []job.Job, q index.Query) []job.Job {
	takes, hasText := q.Matcher(), job.Filter{Names: []string{"*" + q.Text + "*"}}.Matcher()
	hasID := func(j *job.Job, id string) bool {
		number := strings.FieldsFunc(j.ID, func(r rune) bool { return r < '0' || r > '9' })[0]
		return job.ShortID(j.ID) == job.ShortID(id) || number == job.ShortID(id)
	}
	return slices.DeleteFunc(slices.Clone(all), func(j job.Job) bool {
		return slices.Contains([]bool{
			takes(&j), hasText(&j) || hasID(&j, q.Text), q.ID == "" || hasID(&j, q.ID), q.Queue == "" || j.Queue == q.Queue,
			q.Node == "" || slices.Contains(j.Nodes, strings.ToLower(q.Node)), q.Within == nil || q.Within(j.Cluster, j.Account),
		}, false)
	})
}

func compareJobs(q index.Query, a, b job.Job) int {
	if q.Reverse {
		a, b = b, a
	}
	amount := func(j job.Job) float64 {
		return map[index.Order]float64{
			index.Waste: float64(j.Serial % 7), index.CoreHours: j.Hours(j.Cores), index.GPUHours: j.Hours(j.GPUs), index.Cost: float64(j.Cores),
			index.Elapsed: float64(j.Elapsed.Value), index.Cores: float64(j.Cores), index.Memory: float64(j.MemPeak),
		}[q.Order]
	}
	word := func(j job.Job) string {
		return map[index.Order]string{index.Name: strings.ToLower(j.Title()), index.User: j.User}[q.Order]
	}
	return cmp.Or(cmp.Compare(amount(b), amount(a)), cmp.Compare(word(a), word(b)), b.End.Compare(a.End))
}

func describe(jobs []job.Job) (lines []string) {
	for _, j := range jobs {
		lines = append(lines, fmt.Sprint(j.Attempt(), j.End.Unix(), j.User, j.Cluster, j.Name, j.State, j.MemPeak))
	}
	return lines
}

func exported(t *testing.T, x *index.Index, user string, q index.Query) (jobs []job.Job) {
	snapshot := must(x.Snapshot(t.Context(), user, testMeasure))
	require.NoError(t, snapshot.Each(t.Context(), q, func(some []job.Job) error { jobs = append(jobs, some...); return nil }))
	return jobs
}

func requireSameJobs(t *testing.T, want, got []job.Job, about any) {
	t.Helper()
	require.Equal(t, slices.Sorted(slices.Values(describe(want))), slices.Sorted(slices.Values(describe(got))), "%+v", about)
}

func checkQuery(t *testing.T, x *index.Index, all []job.Job, user string, q index.Query) {
	want := slices.DeleteFunc(bruteForce(all, q), func(j job.Job) bool { return user != "" && j.User != user })
	got := exported(t, x, user, q)
	requireSameJobs(t, want, got, q)
	require.True(t, slices.IsSortedFunc(got, func(a, b job.Job) int { return compareJobs(q, a, b) }), "%+v", q)

	sums := index.Totals{Jobs: len(want), States: map[job.State]int{}}
	for _, j := range want {
		sums.States[j.State]++
		sums.CoreHours += j.Hours(j.Cores)
		sums.GPUHours += j.Hours(j.GPUs)
		sums.Waste += float64(j.Serial % 7)
		sums.Cost += float64(j.Cores) / 2
	}
	page, totals, err := must(x.Snapshot(t.Context(), user, testMeasure)).Page(t.Context(), q, 3, 10)
	require.NoError(t, err)
	require.InDelta(t, sums.CoreHours, totals.CoreHours, 1e-6, "%+v", q)
	totals.CoreHours = sums.CoreHours
	require.Equal(t, sums, totals, "%+v", q)
	require.Equal(t, describe(got[min(3, len(got)):min(13, len(got))]), describe(page), "%+v", q)
}

func TestTheIndexAgreesWithBruteForceWhileAnotherProcessWrites(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		random := rand.New(rand.NewPCG(1, 7))
		writer, x := open(), index.New(open())
		require.Empty(t, exported(t, x, "", index.Query{}))
		add := func(count int) {
			jobs := make([]job.Job, count)
			for i := range jobs {
				jobs[i] = randomJob(random)
			}
			added(t, writer, jobs...)
		}
		replace := func() {
			j := oneOf(random, past(t, writer, store.JobQuery{})...)
			twin := j
			twin.Cluster = "ash"
			j.User, j.State, j.End = cmp.Or(j.User, "bob"), job.OutOfMemory, j.End.Add(30*time.Hour)
			added(t, writer, j, twin)
		}
		drop := func(hours time.Duration, only store.ClusterFilter) {
			require.NoError(t, writer.DeleteJobsBefore(t.Context(), noon.Add(hours*time.Hour), only))
		}
		for _, write := range []func(){
			func() { add(3300) }, func() { add(1) }, replace, func() { drop(80, func(name string) bool { return name == "oak" }) },
			func() { add(40); replace() }, func() { drop(150, nil) }, replace, func() { add(5) }, func() { drop(999, nil) }, func() { add(3) },
		} {
			write()
			all := past(t, writer, store.JobQuery{})
			checkQuery(t, x, all, "", index.Query{})
			for range 15 {
				checkQuery(t, x, all, oneOf(random, "", "alice", "bob"), randomQuery(random))
			}
		}
	})
}

// countedFeed counts the records that an index scans, and fails while it has an error.
type countedFeed struct {
	store.HistoryFeed
	scanned atomic.Int64
	err     error
}

func (f *countedFeed) ScanJobs(ctx context.Context, user string, ended store.EndRange, visit func(store.JobKey, *job.Job)) error {
	return cmp.Or(f.HistoryFeed.ScanJobs(ctx, user, ended, func(key store.JobKey, j *job.Job) { f.scanned.Add(1); visit(key, j) }), f.err)
}

func TestTheIndexReadsOnlyWhatChanged(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, jobs := open(), jobtest.Daily(32, func(day int, j *job.Job) { j.User = []string{"alice", "bob"}[day%2] })
		feed := &countedFeed{HistoryFeed: s}
		x := index.New(feed)
		scans := func(user string, measure index.Measure) int64 {
			must(x.Snapshot(t.Context(), user, measure))
			return feed.scanned.Swap(0)
		}
		added(t, s, jobs[:30]...)
		assert.EqualValues(t, 15, scans("alice", testMeasure), "a user waits for no other's jobs")
		assert.EqualValues(t, 15, scans("", testMeasure))
		added(t, s, jobs[:31]...)
		assert.EqualValues(t, 1, scans("", testMeasure))
		assert.EqualValues(t, 0, scans("", testMeasure))

		added(t, s, jobs[31])
		feed.err = errors.New("cut off")
		_, err := x.Snapshot(t.Context(), "", testMeasure)
		require.ErrorIs(t, err, feed.err)
		feed.err = nil
		requireSameJobs(t, jobs, exported(t, x, "", index.Query{}), "a failed read is repeated")

		feed.scanned.Store(0)
		assert.EqualValues(t, 32, scans("", index.Measure{Version: "another policy", Of: testMeasure.Of}))
	})
}

func TestTheIndexNoticesARestore(t *testing.T) {
	for name, locate := range map[string]func(*testing.T) string{
		"sqlite": func(t *testing.T) string { return filepath.Join(t.TempDir(), "store.db") },
		"redis":  func(t *testing.T) string { return redistest.Start(t).URL },
	} {
		t.Run(name, func(t *testing.T) {
			location, backup, jobs := locate(t), filepath.Join(t.TempDir(), "backup.db"), jobtest.Daily(4, nil)
			jobs[2].User = "bob"
			s := must(Open(t.Context(), location))
			feed := &countedFeed{HistoryFeed: s}
			x := index.New(feed)
			added(t, s, jobs[:2]...)
			must(Backup(t.Context(), s, backup))
			added(t, s, jobs[2])
			requireSameJobs(t, jobs[:3], exported(t, x, "", index.Query{}), "before")
			require.NoError(t, s.Close())

			must(Restore(t.Context(), backup, location, ""))
			s = open(t, location)
			feed.HistoryFeed = s
			added(t, s, jobs[3])
			checkQuery(t, x, past(t, s, store.JobQuery{}), "", index.Query{})
			assert.Len(t, exported(t, x, "", index.Query{}), 3)
		})
	}
}

func TestSearchesDuringImportsEndExact(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		s, jobs := open(), slices.Collect(jobtest.Cluster(200, 5))
		x := index.New(open())
		var searches sync.WaitGroup
		written := 0
		for some := range slices.Chunk(jobs, 10) {
			written += added(t, s, some...)
			atLeast := written
			searches.Go(func() {
				snapshot, err := x.Snapshot(t.Context(), "", testMeasure)
				if assert.NoError(t, err) {
					_, totals, err := snapshot.Page(t.Context(), index.Query{}, 0, 5)
					assert.NoError(t, err)
					assert.GreaterOrEqual(t, totals.Jobs, atLeast)
				}
			})
		}
		searches.Wait()
		checkQuery(t, x, jobs, "", index.Query{})
	})
}
