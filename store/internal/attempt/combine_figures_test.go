package attempt

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
)

func TestAnotherRecordBringsBackNeitherTheCacheNorACompletedState(t *testing.T) {
	known := job.Job{ID: "1", State: job.OutOfMemory, SchedulerState: job.Completed, KilledStep: "0", MemPeak: job.GiB, MemSource: job.FromPrometheus}
	plain := job.Job{ID: "1", State: job.Completed, Cores: 4, Mem: 16 * job.GiB, MemPeak: 16 * job.GiB, MemHasCache: true}
	for _, got := range []job.Job{combine(known, plain), combine(plain, known)} {
		assert.Equal(t, []any{job.OutOfMemory, job.GiB, false}, []any{got.State, got.MemPeak, got.MemHasCache})
	}
}
