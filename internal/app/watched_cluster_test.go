package app

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store"
)

func TestAMonitorFindsItsClusterWhileTheSchedulerIsDown(t *testing.T) {
	db, err := newMemory(t.Context())
	require.NoError(t, err)
	defer db.Close()
	start := func(machine, answer string, readOnly bool) (store.Cluster, error) {
		t.Setenv("SLURM_CONF", machine)
		w := &watchedCluster{db: db, readOnly: readOnly, ask: func(context.Context) (job.Naming, error) {
			return job.Naming{Cluster: answer}, map[string]error{"": errors.New("down")}[answer]
		}}
		c, err := w.Cluster(t.Context())
		c.Machines = nil
		return c, err
	}
	for _, step := range []struct {
		machine, answer string
		readOnly        bool
		want            store.Cluster
	}{
		{"a", "", false, store.Cluster{IsFirst: true}},
		{"c", "ash", true, store.Cluster{Name: "ash", IsFirst: true}},
		{"a", "elm", false, store.Cluster{Name: "elm", IsFirst: true}},
		{"b", "oak", false, store.Cluster{Name: "oak"}},
		{"b", "", false, store.Cluster{Name: "oak"}},
	} {
		got, err := start(step.machine, step.answer, step.readOnly)
		require.NoError(t, err)
		assert.Equal(t, step.want, got)
	}
	_, err = start("c", "", false)
	assert.ErrorContains(t, err, "for its cluster's name", "a new machine never guesses")
}
