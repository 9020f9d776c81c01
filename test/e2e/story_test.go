package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBadScriptBecomesRightSizedJobAndOneMail(t *testing.T) {
	box, mailSettings := newMailbox(t)
	alice, bob, root := onCluster(t, "alice"), onCluster(t, "bob"), admin(t, mailSettings)

	alice.write("serial.sh", `#!/bin/bash
#SBATCH -c 8
#SBATCH --mem-per-cpu=1G
echo "run ${SLURM_RESTART_COUNT:-0} on $SLURM_CPUS_PER_TASK with $1 and $MARK"
until [ -e finish ]; do :; done
`)
	submitted := alice.run("MARK=kept", "sbatch", "--parsable", "serial.sh", "two words")
	require.Zero(t, submitted.status, submitted.stderr)
	assert.Contains(t, submitted.stderr, "serial.sh:2:9: warning:")
	assert.Contains(t, submitted.stderr, "[serial-on-many-cores]")
	id := strings.TrimSpace(submitted.stdout)
	dependant := alice.submit("echo followed", "--dependency=afterok:"+id)
	fitting := bob.submit("while :; do :; done", "-c1")
	alice.await(id, "RUNNING", "State")

	observed := root.passesUntil(1, "--mode", "observe")
	assert.Equal(t, []alert{{Job: id, Kind: "cpu_stop", Action: "none", Would: "resize", Cores: 1}}, observed)
	dryRun := root.pass("--mode", "enforce", "--dry-run")
	assert.Equal(t, []alert{{Job: id, Kind: "cpu_stop", Action: "resize", Cores: 1}}, dryRun)
	assert.Equal(t, "RUNNING 8 0", alice.field(id, "State", "NumCPUs", "RestartCnt"))
	assert.Empty(t, box.about("alice", "Alert"))

	assert.Equal(t, dryRun, root.pass("--mode", "enforce"))
	alice.await(id, "RUNNING 1 1", "State", "NumCPUs", "RestartCnt")
	assert.Contains(t, alice.field(id, "tres-alloc"), "mem=8G")
	assert.Equal(t, "PENDING Dependency", alice.field(dependant, "State", "Reason"))
	assert.Empty(t, root.pass("--mode", "enforce"))
	assert.Equal(t, "RUNNING 0", bob.field(fitting, "State", "RestartCnt"))

	eventually(t, "the second run's output", func() bool { return alice.read("slurm-"+id+".out") == "run 1 on 1 with two words and kept\n" })
	alice.write("finish", "")
	alice.await(dependant, "COMPLETED", "State")
	earlier := "slurm-" + id + ".before-restart-" + id + ".out"
	assert.Contains(t, alice.read(earlier), "run 0 on 8 with two words and kept\n")
	assert.Equal(t, "alice", alice.must("stat", "--format=%U", earlier))

	// The test ended the second run at once, as a job that skips its work would end.
	assert.Contains(t, root.run("jobcoach", "monitor", "--once", "--mode", "enforce").stdout, "restart_short")
	mails := box.about("alice", " "+id+" on Node")
	require.Len(t, mails, 1)
	assert.Regexp(t, `^CPU under-utilization Alert: Job `+id+` on Node n\d was stopped$`, mails[0].Subject)
	for _, want := range []string{"#SBATCH -c 8", "#SBATCH -c 1", filepath.Join(alice.home, earlier)} {
		assert.Contains(t, mails[0].Text, want)
		assert.Contains(t, mails[0].HTML, want)
	}
	assert.Empty(t, box.about("bob", " "+fitting+" on Node"))
}

func TestRestartKeepsEachShapeOfJobWhole(t *testing.T) {
	alice, root := onCluster(t, "alice"), admin(t, "  url: file:mail")
	const idle = "echo out; echo err >&2; sleep 600"
	require.NoError(t, os.Mkdir(filepath.Join(alice.home, "locked"), 0o755))
	alice.write("locked/log", "")
	require.NoError(t, os.Chown(filepath.Join(alice.home, "locked/log"), int(alice.as.Uid), 0))

	array := alice.submit(idle, "-c4", "--mem=1G", "--array=1-2")
	restarted := map[string]string{
		array + "_1": "cpu=1,mem=1G,node=1", array + "_2": "cpu=1,mem=1G,node=1",
		alice.submit(idle, "-c4", "-o", "%x-%9j.log", "-e", "my err", "-J", "a|b"):      "cpu=1,mem=8G,node=1",
		alice.submit(idle, "-N2", "--ntasks-per-node=4", "--mem=2G"):                    "cpu=1,mem=4G,node=1",
		alice.submit("srun sleep 600", "-N2", "-n2", "-c4", "--mem-per-cpu=500M"):       "cpu=2,mem=4000M,node=2",
		alice.submit("srun sleep 600", "-N2", "--ntasks-per-node=2", "-c3", "--mem=3G"): "cpu=4,mem=6G,node=2",
	}
	left := map[string]string{
		alice.submit(idle, "-c4", "--no-requeue"):                                                    "not rerunnable",
		alice.submit(idle, "-c4", "-p", "gpu", "--gpus=1"):                                           "GPU",
		alice.submit("srun sleep 600", "-n4"):                                                        "counts on all 4 of its tasks",
		alice.submit("OMP_NUM_THREADS=4 /bin/sh -c 'sleep 600'", "-c4", "--exclusive", "-p", "long"): "whole nodes",
		alice.submit(idle, "-c4", "-e", "locked/log"):                                                "error log",
	}
	// The job that wants a whole node needs the others packed away first.
	eventually(t, "all jobs to run", func() bool { return alice.must("squeue", "--noheader", "--me", "--states=pending") == "" })

	for _, a := range root.passesUntil(len(restarted)+len(left), "--mode", "enforce") {
		if reason, stays := left[a.Job]; stays {
			assert.Equal(t, "mail", a.Action, a.Job)
			assert.Contains(t, a.Reason, reason)
		} else {
			assert.Equal(t, alert{Job: a.Job, Kind: "cpu_stop", Action: "resize", Cores: a.Cores}, a)
		}
	}
	for id, resources := range restarted {
		alice.await(id, "RUNNING 1", "State", "RestartCnt")
		assert.Contains(t, alice.field(id, "tres-alloc"), resources, id)
	}
	for id := range left {
		assert.Equal(t, "RUNNING 0", alice.field(id, "State", "RestartCnt"))
	}
	assert.Empty(t, root.pass("--mode", "enforce"))
	assert.Contains(t, alice.read("slurm-"+array+"_2.before-restart-"+array+"_2.out"), "out\nerr\n")
	assert.Equal(t, "out", alice.must("sh", "-c", "cat a?b-0*.before-restart-*.log"))
	assert.Contains(t, alice.must("sh", "-c", "cat my?err.before-restart-*"), "err")
	// srun fails at once if the new shape and the job's environment disagree.
	assert.NotContains(t, alice.must("sh", "-c", "cat slurm-*[0-9].out | grep -v -e CANCELLED -e 'step aborted' -e Terminated || true"), "srun: error")
}

func TestUserCommandsNeedNoSettings(t *testing.T) {
	alice := onCluster(t, "alice")
	id := alice.submit("x=$(head -c 50000000 /dev/zero | tr '\\0' x); until [ -e finish ]; do :; done", "-c4", "--mem=2G", "-t10", "-J", "a|b\n9|x")
	waiting := alice.submit("true", "--hold")
	type entry struct {
		ID, User, Name, State string
		Cores                 int
		CPU                   *float64 `json:"cpu_seconds"`
		Limit                 int      `json:"time_limit_seconds"`
		Mem                   int      `json:"mem_bytes"`
		Peak                  int      `json:"mem_peak_bytes"`
	}
	show := func(id string) (e entry) {
		require.NoError(t, json.Unmarshal([]byte(alice.must("jobcoach", "job", id, "--format", "json")), &e))
		return e
	}
	eventually(t, "the job to be measured", func() bool { e := show(id); return e.CPU != nil && *e.CPU >= 4 && e.Peak > 45<<20 })
	running := show(id)
	assert.Equal(t, entry{id, "alice", "a|b\n9|x", "running", 4, running.CPU, 600, 2 << 30, running.Peak}, running)
	assert.Equal(t, "pending", show(waiting).State)
	assert.Nil(t, show(waiting).CPU)
	assert.Contains(t, alice.must("jobcoach", "jobs"), `a|b\x0a9|x`)

	alice.write("finish", "")
	eventually(t, "the job to be accounted", func() bool { e := show(id); return e.State == "completed" && e.CPU != nil })
	assert.GreaterOrEqual(t, *show(id).CPU, *running.CPU)
	assert.Equal(t, "1", alice.must("calccpu", id))
	assert.Regexp(t, `^\d+[km]b$`, alice.must("calcmem", id))

	unknown := alice.run("jobcoach", "job", "60000000")
	assert.Equal(t, result{"", "jobcoach: job 60000000: the scheduler has no record of this job; jobcoach jobs lists yours\n", 2}, unknown)
}

func TestUnreachableControllerIsNamed(t *testing.T) {
	root := admin(t, "  url: file:mail")
	working, err := os.ReadFile(filepath.Join(os.Getenv("SANDBOX_DIR"), "etc", "slurm.conf"))
	require.NoError(t, err)
	root.write("slurm.conf", string(working)+"SlurmctldPort="+closedPort(t)+"\nMessageTimeout=1\n")

	r := root.run("SLURM_CONF=slurm.conf", "jobcoach", "monitor", "--once")
	assert.Equal(t, 2, r.status)
	assert.Contains(t, r.stderr, "Unable to contact slurm controller")
}
