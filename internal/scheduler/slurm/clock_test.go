package slurm

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
)

func sdiagAt(t time.Time) proc.Output {
	return proc.Output{Stdout: fmt.Sprintf("*****\nsdiag output at %d (%[1]d)\nData since      1 (1)\n", t.Unix())}
}

func TestTheControllersTimeOutlastsAnOutage(t *testing.T) {
	outputs := map[string]proc.Output{}
	c, theirs := recorded(outputs), time.Now().Add(-72*time.Hour)
	require.Error(t, c.ReadClock(t.Context()))
	_, known := c.TimeAt(time.Now())
	assert.False(t, known)

	outputs["sdiag"] = sdiagAt(theirs)
	for range 2 {
		require.NoError(t, c.ReadClock(t.Context()))
		later, known := c.TimeAt(time.Now().Add(time.Hour))
		assert.True(t, known)
		assert.WithinDuration(t, theirs.Add(time.Hour), later, 10*time.Second)
		delete(outputs, "sdiag")
	}
}

func TestOurClockServesWhereSdiagIsMissing(t *testing.T) {
	c, now := recorded(map[string]proc.Output{"sinfo": {}}), time.Now()
	require.NoError(t, c.ReadClock(t.Context()))
	remote, known := c.TimeAt(now)
	assert.True(t, known)
	assert.Equal(t, now, remote)
}

func TestAClockThatIsAheadDoesNotMakeAJobLookIdle(t *testing.T) {
	theirs := time.Now().Add(-4 * time.Minute)
	c := recorded(map[string]proc.Output{"sdiag": sdiagAt(theirs)})
	require.NoError(t, c.ReadClock(t.Context()))
	// The first is what squeue says beside the controller, and the second by our clock.
	for _, listed := range []job.Seconds{30, 270} {
		j := job.Job{ID: "1", Serial: 1, Start: theirs.Add(-30 * time.Second), Elapsed: job.Some(listed)}
		now, trusted := c.TimeAt(time.Now())
		assert.InDelta(t, 30, float64(asOf(j, now, trusted).Elapsed.Value), 10)
	}
}
