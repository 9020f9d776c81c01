package attempt

import (
	"encoding/hex"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/property"
)

var fullJob = jobtest.Full()

// releasedRecord is fullJob as format 3 stores it. It must always unpack.
const releasedRecord = "06375f311206656c6d0c6f27686172610a61002cff620e74696d656f757402610271027302720a6e312c6e3280fbc09a0df8fbc09a0da0b3c19a0d080402cf0f80808080804002c090b00302f4030a0c020080017b22636f7265735f75736564223a302c22726563656e745f636f7265735f77616e746564223a302c227065616b5f636f7265735f77616e746564223a312e357d020202040e627761206d656d046162"

func TestAPackedJobKeepsEveryFieldOfAFinishedOne(t *testing.T) {
	for field, value := range reflect.ValueOf(fullJob).Fields() {
		assert.Equal(t, slices.Contains([]string{"Answer", "AnsweredBy", "Waiting", "Stuck", "GPUActivity", "Lately"}, field.Name), value.IsZero(), field.Name)
	}
	released, err := hex.DecodeString(releasedRecord)
	require.NoError(t, err)
	older := fullJob
	older.MemUneven, older.ZoneAssumed, older.MemPeakFloor = 0, false, 0 // that record ends before them
	older.Layout, older.Hosts = "", job.Hosts{}
	older.SchedulerState, older.KilledStep, older.ThreadsPerCore = "", "", 0
	older.MemHasCache, older.MemSource, older.Doubts = false, "", job.Doubts{}
	older.StaysOnFirstNode, older.SharesGPUs, older.CPULimit = false, false, 0
	older.Confined.Known, older.Confined.Value = false, false
	older.ExitCode, older.Signal, older.FailedStep, older.Failure = 0, 0, "", nil
	older.GPUDevices, older.GPUType, older.Billing = nil, "", 0
	for record, want := range map[string]job.Job{string(pack(nil, &fullJob)): fullJob, string(released): older} {
		var read job.Job
		require.NoError(t, Unpack([]byte(record), &read))
		assert.Equal(t, want, read)
	}
}

func TestAnyTextsAndCountsArePacked(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		j := job.Job{ID: rapid.String().Draw(t, "id"), Name: string(rapid.SliceOf(rapid.Byte()).Draw(t, "name")), Mem: job.Bytes(rapid.Int64().Draw(t, "mem"))}
		var read job.Job
		require.NoError(t, Unpack(pack(nil, &j), &read))
		require.Equal(t, j, read)
	})
}

func FuzzUnpack(f *testing.F) {
	f.Add(pack(nil, &fullJob))
	f.Fuzz(func(t *testing.T, record []byte) {
		var first, second job.Job
		if Unpack(record, &first) == nil {
			require.NoError(t, Unpack(pack(nil, &first), &second))
			require.Equal(t, first.Name, second.Name)
		}
	})
}
