package pbs

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMaintenanceIsItsReservationsAndDedicatedTimes(t *testing.T) {
	w, _ := twoHourJob(t, func(w *watched, _ *fakeJob) {
		w.reserve("M7", "n1", 20*time.Hour, 29*time.Hour)
		w.reserve("M6", "n1", -9*time.Hour, -2*time.Hour)
		w.reserve("R8", "n1", time.Hour, 2*time.Hour)
		w.dedicate(10*time.Hour, 12*time.Hour)
	})
	planned, err := w.cluster("root").Maintenance(t.Context())
	require.NoError(t, err)
	require.Len(t, planned, 2)
	assert.Equal(t, 2*time.Hour, planned[0].End.Sub(planned[0].Start))
	assert.Empty(t, planned[0].Nodes)
	assert.Equal(t, []string{"n1"}, planned[1].Nodes)
}
