package backend

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store"
)

func TestTimelinesExpireAndShowInADryRun(t *testing.T) {
	onEachBackend(t, func(t *testing.T, open func() store.Store) {
		original := open()
		for day, id := range []string{"old", 5: "kept", 10: "new"} {
			line := job.Timeline{Job: id, Node: "n1", Points: []job.Point{{End: time.Date(2026, 3, 1+day, 0, 0, 0, 0, time.UTC), Span: 30}}}
			require.NoError(t, original.Apply(t.Context(), store.Batch{Timelines: []job.Timeline{line}}))
		}
		copied, err := NewDryRun(t.Context(), unclosed{original})
		require.NoError(t, err)
		defer copied.Close()
		found, err := copied.Timelines(t.Context(), []string{"old", "kept", "new"})
		require.NoError(t, err)
		assert.Equal(t, []int{0, 1, 1}, []int{len(found["old"]), len(found["kept"]), len(found["new"])})
	})
}

// unclosed leaves the closing to the test's end.
type unclosed struct{ store.Store }

func (unclosed) Close() error { return nil }
