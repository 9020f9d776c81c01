package store

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/text"
)

// FuzzRecords holds the quick JSON reader to the standard one, on whatever the store can have written.
func FuzzRecords(f *testing.F) {
	type records struct {
		State    State
		Message  Message
		Timeline job.Timeline
		Health   agent.Health
	}
	noon := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	j := jobtest.Run(1, noon)
	j.Name = "<a\u2028\"é😀\x00>"
	seed, err := json.Marshal(records{
		State:    State{Watches: map[string]Watch{"1": {CPU: 0.1}}, Restarts: map[string]Restart{"1": {}}, Marks: map[string]Mark{"m": {At: noon}}},
		Message:  Message{Alerts: []job.Alert{{Job: j, At: noon}}},
		Timeline: job.Timeline{Job: "1", Points: []job.Point{{End: noon, Used: 1e-7, Mem: 1 << 60}}},
	})
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		some, err := text.FromJSON[records](data)
		written, unwritable := json.Marshal(some)
		if err != nil || unwritable != nil {
			return
		}
		var want records
		require.NoError(t, json.Unmarshal(written, &want))
		got, err := text.FromJSON[records](written)
		require.NoError(t, err)
		rewritten := func(r records) string {
			data, err := json.Marshal(r)
			require.NoError(t, err)
			return string(data)
		}
		require.Equal(t, rewritten(want), rewritten(got))
	})
}
