package metrics

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func newStore(t *testing.T) store.Store {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func see(t *testing.T, db store.Store, seen Observation) {
	var b store.Batch
	require.NoError(t, Count(t.Context(), db, &b, &seen, 0))
	require.NoError(t, db.Apply(t.Context(), b))
}

// scrape returns the samples, without the common start of their names.
func scrape(t *testing.T, db store.Store) (samples []string) {
	var out strings.Builder
	require.NoError(t, Write(t.Context(), &out, db, jobtest.March.Add(time.Minute)))
	for line := range strings.SplitSeq(out.String(), "\n") {
		if sample, is := strings.CutPrefix(line, "jobcoach_"); is {
			samples = append(samples, sample)
		}
	}
	return samples
}

func TestWhatWasNotMeasuredIsNeitherUseNorWaste(t *testing.T) {
	jobs, db := jobtest.Daily(3, nil), newStore(t)
	jobs[0].GPUs, jobs[0].GPUsUsed = 2, job.Some(0.5)
	jobs[1].CPU.Known, jobs[1].MemPeak, jobs[1].GPUs = false, 0, 1
	jobs[2].Cores, jobs[2].State = 1, job.OutOfMemory
	see(t, db, Observation{At: jobtest.March, Answered: true, Running: jobs, Finished: jobs})
	assert.Subset(t, scrape(t, db), []string{
		`running_jobs{queue="short"} 3`,
		`running_requested_cores{queue="short",measured="true"} 17`,
		`running_requested_cores{queue="short",measured="false"} 16`,
		`running_used_cores{queue="short"} 3`,
		fmt.Sprint(`running_used_memory_bytes{queue="short"} `, 6<<30),
		`running_requested_gpus{queue="short",measured="false"} 1`,
		`running_used_gpus{queue="short"} 0.5`,
		fmt.Sprint(`finished_wasted_core_seconds_total{queue="short"} `, 14*7200),
		fmt.Sprint(`finished_wasted_memory_byte_seconds_total{queue="short"} `, int64(29<<30*7200)),
		`finished_wasted_gpu_seconds_total{queue="short"} 10800`,
		`finished_jobs_total{state="out_of_memory"} 1`,
		`last_pass_age_seconds 60`,
	})
	see(t, db, Observation{At: jobtest.March, Answered: true, Finished: jobs[:1]})
	assert.Subset(t, scrape(t, db), []string{`running_used_cores{queue="short"} 0`, `finished_jobs_total{state="completed"} 3`})
}

func TestWhatIsUnknownIsLeftOut(t *testing.T) {
	db := newStore(t)
	assert.NotRegexp(t, "last_pass|_up|outbox|running", fmt.Sprint(scrape(t, db)))
	see(t, db, Observation{At: jobtest.March, Answered: true, Running: jobtest.Daily(1, nil)})
	see(t, db, Observation{At: jobtest.March.Add(time.Minute)})
	assert.Subset(t, scrape(t, db), []string{"scheduler_up 0", "last_pass_age_seconds 60"})
	assert.NotContains(t, fmt.Sprint(scrape(t, db)), "running")
}

func TestLabelsAreBoundedAndStayText(t *testing.T) {
	db := newStore(t)
	jobs := jobtest.Daily(200, func(i int, j *job.Job) { j.Queue = fmt.Sprint([]string{"q", "R100"}[i%2], i) })
	jobs[0].Queue = "a\"} 1\n\\\xff"
	for range 2 {
		see(t, db, Observation{Answered: true, Running: jobs})
	}
	samples := scrape(t, db)
	assert.Equal(t, maxQueues+1, strings.Count(fmt.Sprint(samples), "running_jobs"))
	assert.Subset(t, samples, []string{
		`running_jobs{queue="a\"} 1\\x0a\\\\xff"} 1`, `running_jobs{queue="(reservations)"} 100`, `running_jobs{queue="(other)"} 71`,
	})
	assert.NotContains(t, fmt.Sprint(samples), "alice")
}

func TestABatchThatIsTriedAgainCountsOnce(t *testing.T) {
	db, stop := newStore(t), job.Advice{Kind: job.CPUStop}
	b := store.Batch{Log: []job.Alert{
		{Advice: stop, Action: job.Resize}, {Advice: stop, Action: job.Resize, Reason: "refused"}, {Advice: stop, Action: job.Cancel}, {Action: job.NoAction},
	}}
	for range 2 {
		require.NoError(t, Count(t.Context(), db, &b, nil, 2))
	}
	require.NoError(t, db.Apply(t.Context(), b))
	assert.Subset(t, scrape(t, db), []string{
		`alerts_total{kind="cpu_stop",action="resize"} 2`, `alerts_total{kind="mem_over",action="mail"} 0`, "restarts_underway 2",
		`restarts_total{outcome="resized"} 1`, `restarts_total{outcome="same_size"} 1`, `restarts_total{outcome="cancelled"} 1`,
	})
}

func TestADamagedRecordStartsAgain(t *testing.T) {
	db := newStore(t)
	var b store.Batch
	bucket.Put(&b, monitorKey, map[string]any{"finished": map[string]int{"completed": 5}, "queues": 7})
	require.NoError(t, db.Apply(t.Context(), b))
	see(t, db, Observation{Finished: jobtest.Daily(1, nil)})
	assert.Contains(t, scrape(t, db), `finished_jobs_total{state="completed"} 1`)
}

func TestAStoreThatCannotBeReadGivesNoPage(t *testing.T) {
	db := newStore(t)
	require.NoError(t, db.Close())
	var out strings.Builder
	require.Error(t, Write(t.Context(), &out, db, jobtest.March))
	assert.Empty(t, out.String())
	_, err := Health(t.Context(), db)
	assert.Error(t, err)
}

func TestOurOwnShutdownIsNoOutage(t *testing.T) {
	db := newStore(t)
	ctx, cancel := context.WithCancel(t.Context())
	round, err := StartRound(ctx, db, nil)
	require.NoError(t, err)
	cancel()
	require.NoError(t, round.Unanswered(ctx))
	status, err := Health(t.Context(), db)
	require.NoError(t, err)
	assert.Zero(t, status)
}
