package pbs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

func TestSnapshot(t *testing.T) {
	outputs := map[string]string{"pbsnodes -av": capture(t, "pbsnodes.txt"), "qstat -Q -f": capture(t, "queues.txt"), "qstat -f -t": "", "qselect -T": ""}
	c, _ := recorded(directive.PBS, outputs)
	s, err := c.Snapshot(t.Context())
	require.NoError(t, err)
	assert.Equal(t, scheduler.Snapshot{
		Nodes:  map[string]scheduler.Node{"n1": {State: "free", Cores: 64, CoresAllocated: job.Some(4), Mem: 256 * job.GiB, MemAllocated: job.Some(2 * job.GiB)}},
		Queues: map[string]scheduler.Queue{"workq": {Running: 1, Waiting: 1}, "limited": {}},
	}, s, "other users' jobs are hidden")

	outputs["qselect -T"] = "0.n1 1[1].n1 1[2].n1"
	outputs["qstat -f -t"] = capture(t, "running-idle.txt")
	for _, id := range []string{"1[]", "1[1]", "1[2]"} {
		outputs["qstat -f -t"] += "Job Id: " + id + ".n1\n    Job_Owner = bob@n1\n    job_state = H\n    queue = limited\n\n"
	}
	s, err = c.Snapshot(t.Context())
	require.NoError(t, err)
	assert.InDelta(t, 0.1, s.Nodes["n1"].CoresUsed.Value, 0.05)
	assert.Equal(t, scheduler.Queue{Waiting: 2}, s.Queues["limited"])
}

func TestTorqueSnapshot(t *testing.T) {
	const rest = "     np = 16\n     jobs = 0-3,6/41.srv,4/42[3].srv\n     status = loadave=3.50,physmem=8388608kb,availmem=9437184kb,totmem=10485760kb\n\n"
	c, _ := recorded(directive.Torque, map[string]string{"pbsnodes -a": "a\n     state = free\n" + rest + "b\n     state = down,offline\n" + rest})
	s, err := c.Snapshot(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]scheduler.Node{
		"a": {State: "free", Cores: 16, CoresAllocated: job.Some(6), Load: job.Some(3.5), Mem: 8 * job.GiB, MemUsed: job.GiB},
		"b": {State: "down,offline", Cores: 16, CoresAllocated: job.Some(6), Mem: 8 * job.GiB},
	}, s.Nodes)
	assert.Len(t, s.Problems, 2)
}
