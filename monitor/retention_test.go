package monitor

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
)

func TestWhatHasExpiredIsDroppedDaily(t *testing.T) {
	s := newSite(t, "keep_history: 10d")
	var b store.Batch
	var jobs []job.Job
	// Of each kind, the first has expired and the second will have tomorrow.
	for i, left := range []time.Duration{-12 * time.Hour, 12 * time.Hour, 3 * day} {
		id, at := string(rune('a'+i)), s.now.Add(left)
		store.Tokens.Put(&b, id, store.Token{Expires: at})
		b.Outbox.Put(id, store.Message{ID: id, Queued: at.Add(-1000 * day), Refused: "550"})
		jobs = append(jobs, jobtest.Run(i+1, at.Add(-10*day)))
	}
	require.NoError(t, s.Store.Apply(t.Context(), b))
	_, err := s.Store.AddJobs(t.Context(), jobs, nil)
	require.NoError(t, err)

	for _, step := range []struct {
		after time.Duration
		kept  []string
	}{{0, []string{"b", "c"}}, {20 * time.Hour, []string{"b", "c"}}, {day, []string{"c"}}} {
		require.NoError(t, s.Pass(t.Context(), s.now.Add(step.after)))
		tokens, err := store.Tokens.All(t.Context(), s.Store)
		require.NoError(t, err)
		assert.Equal(t, step.kept, slices.Sorted(maps.Keys(tokens)))
		refused, err := s.Store.Refused(t.Context())
		require.NoError(t, err)
		assert.Len(t, refused, 3, "refused mail is never dropped")
		var past []job.Job
		require.NoError(t, s.Store.VisitJobs(t.Context(), store.JobQuery{}, func(_ string, jobs []job.Job) error { past = jobs; return nil }))
		assert.Len(t, past, len(step.kept))
	}
}

func TestWithoutARetentionNoJobOrScriptIsDeleted(t *testing.T) {
	s := newSite(t, "mode: observe")
	old := jobtest.Run(1, s.now.AddDate(-15, 0, 0))
	_, err := s.Store.AddJobs(t.Context(), []job.Job{old}, map[string]string{"unnamed": "./run"})
	require.NoError(t, err)

	require.NoError(t, s.Pass(t.Context(), s.now))

	kept, err := s.Store.Attempts(t.Context(), "1")
	require.NoError(t, err)
	assert.Len(t, kept, 1)
	script, err := s.Store.Script(t.Context(), "unnamed")
	require.NoError(t, err)
	assert.Equal(t, "./run", script)
}
