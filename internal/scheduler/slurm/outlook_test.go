package slurm

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
)

// The first lines of each output are those of Slurm 22.05.8.
func TestFairShareIsReadFromSshare(t *testing.T) {
	const config = "PriorityDecayHalfLife   = 7-00:00:00\nPriorityType            = priority/multifactor\nPriorityWeightAge       = 1000\n" +
		"PriorityWeightFairShare = 10000\nPrivateData = reservations\n"
	c := &Cluster{runner: func(_ context.Context, c proc.Command) (proc.Output, error) {
		if c.Name == "sshare" {
			return proc.Output{Stdout: "physics|alice||1.000000|\n optics|alice|gpu|0.250000|\nphysics|bob||0.500000|\n"}, nil
		}
		return proc.Output{Stdout: config}, nil
	}}
	share, err := c.FairShare(t.Context(), "alice")
	require.NoError(t, err)
	assert.Equal(t, scheduler.FairShare{
		Accounts: []scheduler.AccountShare{{Account: "physics", Factor: 1}, {Account: "optics", Queue: "gpu", Factor: 0.25}},
		Weight:   10000, AllWeights: 11000, HalfLife: 7 * 86400,
	}, share)
	_, err = c.Maintenance(t.Context())
	assert.ErrorIs(t, err, scheduler.ErrNotShown)
}
