package pbs

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
)

func TestAQueueHasItsOwnNodesAndInheritsTheServersLimits(t *testing.T) {
	c, _ := recorded(directive.PBS, map[string]string{
		"qstat -Q -f": capture(t, "queues.txt") + `Queue: big
    resources_min.nodect = 2
    resources_min.mem = 64gb
    resources_min.walltime = 01:00:00
    resources_default.place = scatter:excl
Queue: entry
    queue_type = Route
`,
		"qstat -B -f":  "Server: n1\n    resources_max.walltime = 48:00:00\n    resources_max.cput = 100:00:00\n",
		"pbsnodes -av": "a\n     resources_available.ncpus = 8\n\nb\n     queue = big\n     resources_available.ncpus = 64\n",
	})
	limits, err := c.Limits(t.Context())
	require.NoError(t, err)
	assert.Equal(t, site.Queue{
		MaxTime: 24 * time.Hour, MaxCPUTime: 100 * time.Hour, MinCores: 4, MaxCores: 16, MaxMem: 64 * job.GiB, DefaultMemPerNode: job.GiB,
		Nodes: []site.Node{{Cores: 8}},
	}, limits.Queues["limited"])
	assert.Equal(t, site.Queue{
		MinTime: time.Hour, MaxTime: 48 * time.Hour, MaxCPUTime: 100 * time.Hour, MinNodes: 2, MinMem: 64 * job.GiB, WholeNodes: true,
		Nodes: []site.Node{{Cores: 64}},
	}, limits.Queues["big"])
	assert.Len(t, limits.Queues["entry"].Nodes, 2)
}

func TestTorquesLimits(t *testing.T) {
	c, _ := recorded(directive.Torque, map[string]string{
		"qstat -Q -f": "Queue: batch\n    resources_min.procct = 4\n    resources_default.pmem = 2gb\n", "qstat -B -f": "Server: srv\n",
		"pbsnodes -a": "a\n     np = 16\n     status = rectime=1,physmem=67108864kb,ncpus=16\n",
	})
	limits, err := c.Limits(t.Context())
	require.NoError(t, err)
	assert.Equal(t, site.Queue{MinCores: 4, DefaultMemPerCore: 2 * job.GiB, Nodes: []site.Node{{Cores: 16, Mem: 64 * job.GiB}}}, limits.Queues["batch"])
}
