package slurm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
)

func TestSnapshot(t *testing.T) {
	outputs := map[string]proc.Output{
		"sinfo": {Stdout: `n1|short|mixed|32|12/20/0/32|3.50|4096|1024|3072|
n1|long|mixed|32|12/20/0/32|3.50|4096|1024|3072|
n2|long|down*|32|0/0/32/32|9.00|4096|0|100|
n3|long|allocated|8|8/0/0/8|N/A|4096|0|N/A|
|empty|n/a|0|0/0/0/0|N/A|0|0|N/A|
`},
		"squeue": printed(table(`State|Partition|TimeUsed|NumCPUs|tres-alloc|NodeList
			RUNNING|long|10:00|16|cpu=16|n[1,3]
			RUNNING|short|9:59|2|cpu=2|n1
			RUNNING|short|1:00:00|2|gres/gpu=1|n1
			PENDING|short,long|0:00|2|cpu=2|`), snapshotJobFields, testDelimiter),
	}
	s, err := recorded(outputs).Snapshot(t.Context())
	require.NoError(t, err)
	assert.Equal(t, scheduler.Snapshot{
		Nodes: map[string]scheduler.Node{
			"n1": {
				State: "mixed", Cores: 32, CoresAllocated: job.Some(12), CoresDue: 8, Load: job.Some(3.5),
				Mem: 4 * job.GiB, MemAllocated: job.Some(job.GiB), MemUsed: job.GiB,
			},
			"n2": {State: "down,not_responding", Cores: 32, CoresAllocated: job.Some(0), Mem: 4 * job.GiB, MemAllocated: job.Some[job.Bytes](0)},
			"n3": {State: "allocated", Cores: 8, CoresAllocated: job.Some(8), CoresDue: 8, Mem: 4 * job.GiB},
		},
		Queues: map[string]scheduler.Queue{"short": {Running: 2, Waiting: 1}, "long": {Running: 1, Waiting: 1}, "empty": {}},
	}, s)

	delete(outputs, "squeue")
	s, err = recorded(outputs).Snapshot(t.Context())
	require.NoError(t, err)
	assert.Len(t, s.Nodes, 3)
	assert.Empty(t, s.Queues, "no count is not a count of 0")
	assert.ErrorContains(t, s.Problems[0], "squeue is down")
}
