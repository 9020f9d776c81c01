package slurm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/site"
)

func TestThreadsCountOnlyWhereEachIsACPU(t *testing.T) {
	limits, err := answering(map[string]string{
		"show partition": "PartitionName=all\n", "show config": "",
		"--exact": "all|64|1|(null)|2|16|2|\nall|32|1|(null)|2|16|2|\nall|64|1|(null)|2|32|1|\n",
	}).Limits(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []site.Node{{Cores: 64, ThreadsPerCore: 2}, {Cores: 32}, {Cores: 64}}, limits.Queues["all"].Nodes)
}
