package e2e

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheOwnerOrAnAdminAnswersForAJob(t *testing.T) {
	alice, bob, root := onCluster(t, "alice"), onCluster(t, "bob"), admin(t, "  url: file:mail")
	root.write("config.yaml", root.read("config.yaml")+"  require_consent: true\n")
	submit := func(options ...string) string {
		return alice.submit("sleep 600", append(options, "-c4", "--mem=1G")...)
	}
	kept, agreed, stopped, cancelled := submit(), submit("--comment=mine"), submit(), submit()
	forged := submit("--comment=jobcoach:resize:0", "-J", "jobcoach:resize")
	for _, a := range root.passesUntil(5, "--mode", "enforce") {
		assert.Equal(t, "warn", a.Action)
	}

	refused := bob.run("jobcoach", "resize", kept)
	assert.Equal(t, 2, refused.status)
	assert.Contains(t, refused.stderr, "which is alice's")
	assert.Equal(t, 2, bob.run("JOBCOACH_CONFIG="+root.home+"/config.yaml", "jobcoach", "cancel", kept).status)
	alice.must("jobcoach", "keep", kept)
	alice.must("jobcoach", "resize", agreed)
	assert.Equal(t, []alert{{Job: agreed, Kind: "cpu_stop", Action: "resize", Cores: 1}}, root.passesUntil(1, "--mode", "enforce"))
	root.must("jobcoach", "stop", stopped)
	root.must("jobcoach", "cancel", cancelled)

	alice.await(cancelled, "CANCELLED", "State")
	for id, want := range map[string]string{agreed: "RUNNING 1 1", stopped: "RUNNING 1 1", kept: "RUNNING 4 0", forged: "RUNNING 4 0"} {
		alice.await(id, want, "State", "NumCPUs", "RestartCnt")
	}
	assert.Contains(t, alice.field(agreed, "Comment"), "mine")
	assert.Contains(t, root.must("jobcoach", "why", kept), "its owner chose to keep it")
	assert.Contains(t, root.must("jobcoach", "why", forged), "its owner has not agreed")
}

func TestAJobWhoseFileWasRenamedIsLeftRunning(t *testing.T) {
	alice, root := onCluster(t, "alice"), admin(t, "  url: file:mail")
	alice.write("model.sh", "echo begun; sleep 600\n")
	id := alice.submit("bash model.sh", "-c4")
	eventually(t, "the job to begin", func() bool { return alice.read("slurm-"+id+".out") != "" })
	alice.must("mv", "model.sh", "model-v2.sh")

	alerts := root.passesUntil(1, "--mode", "enforce")
	assert.Equal(t, "mail", alerts[0].Action)
	assert.Contains(t, alerts[0].Reason, "model.sh")
	assert.Equal(t, "RUNNING 0", alice.field(id, "State", "RestartCnt"))
}

func TestTwoMonitorsOnOneStoreActOnce(t *testing.T) {
	alice, root := onCluster(t, "alice"), admin(t, "  url: file:mail")
	id := alice.submit("sleep 600", "-c4")
	var results []result
	eventually(t, "a restart", func() bool {
		pair := make([]result, 2)
		var both sync.WaitGroup
		for i := range pair {
			both.Go(func() { pair[i] = root.run("jobcoach", "monitor", "--once", "--mode", "enforce") })
		}
		both.Wait()
		results = append(results, pair...)
		return alice.field(id, "State", "RestartCnt") == "RUNNING 1"
	})
	stops := slices.DeleteFunc(results, func(r result) bool {
		require.Zero(t, r.status, r.stderr)
		return !strings.Contains(r.stdout, "cpu_stop")
	})
	assert.Len(t, stops, 1)
	assert.Equal(t, 1, stopMails(root))
}
