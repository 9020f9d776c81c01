package slurm

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
)

// In the capture, physics has limits on memory, billing and GPUs. Below it is optics, where bob has one on cores.
func TestCapturedAllocations(t *testing.T) {
	counts, err := os.ReadFile("testdata/allocations.txt")
	require.NoError(t, err)
	const decaying = "PriorityType = priority/multifactor\nPriorityDecayHalfLife = 14-00:00:00\nPriorityUsageResetPeriod = NONE\n"
	left := func(config string, q scheduler.AllocationQuery) (lines []string) {
		c := &Cluster{runner: func(_ context.Context, c proc.Command) (proc.Output, error) {
			switch {
			case c.Name == "sacctmgr":
				return proc.Output{Stdout: "normal|NoDecay|\n"}, nil
			case c.Args[1] == "config":
				return proc.Output{Stdout: config}, nil
			}
			return proc.Output{Stdout: string(counts)}, nil
		}}
		all, err := c.Allocations(t.Context(), q)
		require.NoError(t, err)
		for _, a := range all {
			lines = append(lines, fmt.Sprintf("%s%s/%s %s %.0f of %.0f, %.0f d%s", a.QOS, a.Account, a.User, a.Resource, a.LeftHours, a.LimitHours, float64(a.HalfLife)/86400, a.Reset))
		}
		return lines
	}
	own := []string{"optics/bob cpu 2 of 2, 14 d"}
	physics := []string{"physics/ mem 1662 of 1667, 14 d", "physics/ billing 997 of 1000, 14 d", "physics/ gres/gpu 100 of 100, 14 d"}
	bob := scheduler.AllocationQuery{User: "bob", QOS: []string{"normal"}, IsForOthers: true}
	assert.Equal(t, append(append(own, physics...), "normal/ cpu 9998 of 10000, 0 d"), left(decaying, bob))
	assert.Equal(t, physics, left(decaying, scheduler.AllocationQuery{Account: "optics"}), "the limit above it holds too")
	assert.Empty(t, left(decaying, scheduler.AllocationQuery{Account: "biology"}))
	assert.Equal(t, own, left(decaying+"PrivateData = jobs,usage\n", bob))
	assert.Empty(t, left("PriorityType = priority/basic\n", bob), "use is not counted there")
	resetting := strings.NewReplacer("14-00:00:00", "00:00:00", "NONE", "MONTHLY").Replace(decaying)
	assert.Equal(t, "optics/bob cpu 2 of 2, 0 dmonthly", left(resetting, bob)[0])
}

func FuzzAllocations(f *testing.F) {
	f.Add("cpu=60(90),mem=N(0),billing=18446744073709551615(1)")
	f.Fuzz(func(t *testing.T, list string) {
		for _, a := range allocationsIn(record{"GrpTRESMins": list}, job.Allocation{}) {
			require.True(t, a.LeftHours >= 0 && a.LeftHours <= a.LimitHours, a)
		}
	})
}
