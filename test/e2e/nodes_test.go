package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func TestNodesForAUserAndWithAgents(t *testing.T) {
	alice, bob := onCluster(t, "alice"), onCluster(t, "bob")
	id := alice.submit("sleep 600", "-c4", "--mem=2G", "-p", "long", "-w", "n2", "-J", "a|b\nRUNNING")
	alice.submit("sleep 600", "--hold", "--array=1-3", "-p", "short,long")
	alice.await(id, "RUNNING", "State")

	r := bob.run("jobcoach", "nodes", "--format", "json")
	require.Equal(t, result{stdout: r.stdout}, r)
	type queue struct {
		Name             string
		Running, Waiting int
	}
	var got struct {
		Nodes  []map[string]any
		Queues []queue
	}
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &got))
	assert.Equal(t, []queue{{"gpu", 0, 0}, {"long", 1, 3}, {"short", 0, 3}}, got.Queues)
	require.Len(t, got.Nodes, 4)
	assert.Subset(t, got.Nodes[1], map[string]any{"name": "n2", "state": "mixed", "cores": 32.0, "cores_allocated": 4.0, "mem_allocated_bytes": float64(2 << 30)})
	assert.Contains(t, got.Nodes[1], "load")
	assert.NotContains(t, got.Nodes[1], "disk_used")
	assert.Regexp(t, `\nn1 +0 of 32 .*\nn2 +4 of 32 +- +[\d.]+ +2 GiB of 128 GiB .* mixed\n`, bob.must("jobcoach", "nodes"))

	made, err := os.ReadDir(bob.home)
	require.NoError(t, err)
	assert.Empty(t, made, "no store is made")

	bob.write("config.yaml", "store: jobcoach.db\n")
	path := filepath.Join(bob.home, "jobcoach.db")
	db, err := backend.Open(t.Context(), path)
	require.NoError(t, err)
	var batch store.Batch
	for name, age := range map[string]time.Duration{"n1": 9 * time.Minute, "n3": 11 * time.Minute} {
		batch.Nodes.Put(name, agent.Health{
			Node: name, At: time.Now().Add(-age), CoresUsed: job.Some(32.0), Load: job.Some(50.0), MemUsed: job.GiB, DiskUsed: job.Some(0.5), Temperature: job.Some(61.0),
		})
	}
	require.NoError(t, db.Apply(t.Context(), batch))
	require.NoError(t, db.Close())
	r = bob.run("JOBCOACH_CONFIG=config.yaml", "jobcoach", "nodes")
	assert.Equal(t, result{stdout: r.stdout}, r, "a store out of reach is no fault")
	assert.NotContains(t, r.stdout, "°C")

	files, err := filepath.Glob(path + "*")
	require.NoError(t, err)
	for _, file := range files {
		require.NoError(t, os.Chown(file, int(bob.as.Uid), int(bob.as.Gid)))
	}
	r = bob.run("JOBCOACH_CONFIG=config.yaml", "jobcoach", "nodes")
	require.Equal(t, result{stdout: r.stdout}, r)
	assert.Regexp(t, `\nn1 +0 of 32 +32.0 +50.0 +0 of 128 GiB +1 GiB +50% +61 °C +idle +! overloaded\n`, r.stdout)
	assert.Regexp(t, `\nn3 +0 of 32 +- .* - +- +idle\n`, r.stdout, "its report is stale")
}
