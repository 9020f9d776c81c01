package pbs

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/testutil/property"
)

const topJob = `Job Id: 5.n1
    job_state = Q
    estimated.exec_vnode = (n1[0]:ncpus=32+n1[1]:ncpus=32)+(n2:ncpus=64)
    estimated.start_time = Fri Dec 25 10:00:00 2026
`

var topJobsStart = time.Date(2026, 12, 25, 10, 0, 0, 0, time.UTC)

func waitFor(t require.TestingT, id string, outputs map[string]string) scheduler.Wait {
	c, _ := recorded(directive.PBS, outputs)
	w, err := c.Wait(context.Background(), id)
	require.NoError(t, err)
	return w
}

func TestWait(t *testing.T) {
	own := capture(t, "queued.txt")
	outputs := map[string]string{"qstat -f -t -x 0": own, "qstat -f": own + topJob, "pbsnodes -av": capture(t, "pbsnodes.txt")}
	w := waitFor(t, "0", outputs)
	assert.Equal(t, "0.n1", w.Target)
	assert.Equal(t, []scheduler.Host{{Name: "n1", Cores: 64, FreeCores: 60, FreeMem: job.Some(254 * job.GiB), Due: topJobsStart}}, w.Hosts)
	assert.True(t, w.Backfills)

	outputs["qstat -f"] = own
	assert.False(t, waitFor(t, "0", outputs).Backfills, "others' plans may be hidden")
}

func TestWaitReadsHoldsAndTimes(t *testing.T) {
	with := func(lines string) scheduler.Wait {
		return waitFor(t, "8", map[string]string{"qstat -f -t -x 8": "Job Id: 8.n1\n    " + lines + "\n"})
	}
	assert.Equal(t, scheduler.HeldByOwner, with("job_state = H\n    Hold_Types = u").Hold)
	assert.Equal(t, scheduler.HeldByAdmin, with("job_state = H\n    Hold_Types = uo").Hold)
	assert.Equal(t, scheduler.HeldByOwner, with("job_state = H\n    Hold_Types = su\n    depend = afterok:7.n1@n1").Hold)
	assert.Equal(t, scheduler.HeldByAdmin, with("job_state = H\n    Hold_Types = us").Hold)
	assert.Equal(t, "queued", with("job_state = Q\n    Hold_Types = n\n    comment = Job held by alice on Fri Dec 25").Job.Waiting)
	depends := with("job_state = H\n    Hold_Types = s\n    depend = afterok:7.n1@n1")
	assert.Equal(t, "afterok:7.n1", depends.Dependency)
	assert.Empty(t, depends.Hold)
	assert.Equal(t, topJobsStart, with("job_state = W\n    Execution_Time = Fri Dec 25 10:00:00 2026").NotBefore)
	assert.Equal(t, topJobsStart, with("job_state = Q\n    estimated.start_time = Fri Dec 25 10:00:00 2026").Estimate)

	c, _ := recorded(directive.PBS, map[string]string{"qstat -f -t -x 0": capture(t, "running-idle.txt")})
	_, err := c.Wait(t.Context(), "0")
	assert.ErrorIs(t, err, scheduler.ErrUnknownJob)
}

func TestAnArrayAnswersForItsTasks(t *testing.T) {
	outputs := map[string]string{
		"qstat -f -t -x 8":    "",
		"qstat -f -t -x 8[3]": "Job Id: 8[3].n1\n    job_state = Q\n",
		"qstat -f -x 8[]":     "Job Id: 8[].n1\n    job_state = B\n    array_state_count = Queued:4 Running:2 Exiting:0 Expired:0\n",
	}
	for _, id := range []string{"8", "8[]", "8[3]"} {
		w := waitFor(t, id, outputs)
		assert.Equal(t, "8[].n1", w.Target)
		assert.Equal(t, 4, w.Tasks)
	}
}

func keepsItsTarget(t require.TestingT, own, more string) {
	c, _ := recorded(directive.PBS, map[string]string{"qstat -f -t -x 0": own + more, "qstat -f": topJob + more, "pbsnodes -av": more})
	if w, err := c.Wait(context.Background(), "0"); err == nil {
		require.Equal(t, "0.n1", w.Target)
	}
}

func TestNoTextChangesTheTarget(t *testing.T) {
	own := capture(t, "queued.txt")
	pieces := rapid.SampledFrom([]string{topJob, "Job Id: 0.n1; rm x\n", "    job_state = B\n", "n1\n", "    state = free\n", "\t", "x"})
	property.Check(t, func(t *rapid.T) {
		keepsItsTarget(t, own, pieces.Draw(t, "first")+pieces.Draw(t, "second")+pieces.Draw(t, "third"))
	})
}

func FuzzWait(f *testing.F) {
	f.Add(topJob)
	f.Fuzz(func(t *testing.T, more string) { keepsItsTarget(t, capture(t, "queued.txt"), more) })
}
