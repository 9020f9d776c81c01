package slurm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
)

func TestThreadsCountOnlyWhereEachIsACPU(t *testing.T) {
	limits, err := answering(map[string]string{
		"show partition": "PartitionName=all\n", "show config": "",
		"--exact": "all|64|1|(null)|2|16|2|5|\nall|32|1|(null)|2|16|2|1|\nall|64|1|(null)|2|32|1|2|\nall|64|1|(null)|1|64|1|1|\n",
	}).Limits(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []site.Node{{Cores: 64, ThreadsPerCore: 2, Count: 5}, {Cores: 32, Count: 1}, {Cores: 64, Count: 3}}, limits.Queues["all"].Nodes)
}

func TestPartitionsTakeTheClustersMemorySettingsUnlessTheyHaveTheirOwn(t *testing.T) {
	const gib = job.GiB
	cluster := record{"DefMemPerCPU": "2048", "MaxMemPerCPU": "4096", "SelectType": "select/cons_tres"}
	for shown, want := range map[string]site.Queue{
		"MinNodes=1 MaxCPUsPerNode=UNLIMITED DefMemPerNode=UNLIMITED MaxMemPerNode=UNLIMITED": {DefaultMemPerCore: 2 * gib, MaxMemPerCore: 4 * gib},
		"MinNodes=2 MaxCPUsPerNode=16 DefMemPerNode=8192 MaxMemPerNode=32768":                 {MinNodes: 2, MaxCoresPerNode: 16, DefaultMemPerNode: 8 * gib, MaxMemPerNode: 32 * gib},
		"DefMemPerCPU=1024 MaxMemPerCPU=UNLIMITED OverSubscribe=EXCLUSIVE":                    {DefaultMemPerCore: gib, WholeNodes: true},
		"DefMemPerCPU=UNLIMITED MaxMemPerCPU=1024 OverSubscribe=NO Exclusive=NODE":            {MaxMemPerCore: gib, WholeNodes: true},
		"ExclusiveUser=YES Exclusive=USER":                                                    {DefaultMemPerCore: 2 * gib, MaxMemPerCore: 4 * gib},
	} {
		assert.Equal(t, want, queueLimits(keyedLines(shown)[0], cluster), shown)
	}
	assert.True(t, queueLimits(record{}, record{"SelectType": "select/linear"}).WholeNodes)
}

func TestAQOSHasLimitsOnlyWhereTheyAreEnforced(t *testing.T) {
	c := answering(map[string]string{
		"show qos": "big|DenyOnLimit,PartitionMinNodes||mem=100G,node=3||1.000000|cpu=2K,gres/gpu=1,mem=4G,node=2|cpu=16,mem=32G|cpu=20|gres/gpu=2|node=9|\n",
	})
	all := map[string]site.QOS{}
	c.addQOS(t.Context(), all, true)
	assert.Equal(t, site.QOS{
		MinNodes: 2, MaxNodes: 3, MinCores: 2048, MinMem: 4 * job.GiB, MaxMem: 100 * job.GiB, MinGPUs: 1,
		MaxCoresPerNode: 16, MaxMemPerNode: 32 * job.GiB, LiftsMinNodes: true,
		PerUser: site.Amounts{Cores: 20}, PerAccount: site.Amounts{GPUs: 2}, Together: site.Amounts{Nodes: 9},
	}, all["big"])
	c.addQOS(t.Context(), all, false)
	assert.Equal(t, site.QOS{LiftsMinNodes: true}, all["big"])
}
