package accounting

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

func at(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }

const swfSample = `; Version: 2.2
; UnixStartTime: 1000000
;
  7  100  20  300   4  250.5  1024   8  600  2048   1  12   3   9   2  -1 -1 -1
  8  200  -1   -1  -1     -1    -1  16   -1    -1   5  -1  -1  -1  -1  -1 -1 -1
  9  300   0    0   2      0    -1   2   60    -1   3   0  -1  -1   0  -1 -1 -1
`

func TestSWF(t *testing.T) {
	zero := job.Some[job.Seconds](0)
	assert.Equal(t, []job.Job{
		{
			ID: "7", User: "12", Account: "3", Name: "exe-9", Queue: "2", State: job.Completed,
			Submit: at(1000100), Start: at(1000120), End: at(1000420), Cores: 4, TimeLimit: 600, Mem: 8 * job.MiB,
			Elapsed: job.Some[job.Seconds](300), CPU: job.Some[job.Seconds](1002), MemPeak: 4 * job.MiB,
		},
		{ID: "8", State: job.Cancelled, Submit: at(1000200), Cores: 16},
		{
			ID: "9", User: "0", Queue: "0", State: "status_3", Submit: at(1000300), Start: at(1000300), End: at(1000300),
			Cores: 2, TimeLimit: 60, Elapsed: zero, CPU: zero,
		},
	}, readAll(t, swfSample))
}

func TestSWFWithoutHeaderAndWithBadRecords(t *testing.T) {
	jobs, skipped, err := read("1 2 3\n2 0 0 5 1 -1 -1 1 9 -1 0 1 1 -1 -1 -1 -1 -1\n3 0 NaN 5 1 -1 -1 1 9 -1 0 1 1 -1 -1 -1 -1 -1\n")
	require.NoError(t, err)
	require.Len(t, jobs, 1)
	assert.Equal(t, job.Failed, jobs[0].State)
	assert.Equal(t, at(swfUndated), jobs[0].Submit)
	assert.Equal(t, []string{"f:1: 3 fields, where SWF has 18", `f:3: field 3 is "NaN", where SWF has a number`}, skipped)
}
