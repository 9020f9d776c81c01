package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/redistest"
)

// strikingShim shows the replicas only their own job, and notes who changes it. After the
// first command that begins with STRIKE_AFTER, it signals the replica that ran it.
const strikingShim = `#!/bin/bash
name=${0##*/}
[[ $name != squeue && $name != sacct ]] || set -- "$@" "--name=$JOB_NAME"
/usr/bin/$name "$@"; status=$?
if [[ $name == scontrol && $1 =~ ^(requeuehold|update|release)$ ]]; then
  echo "$PPID $1" >>changes
  if [[ $1 == "$STRIKE_AFTER" && ! -e struck ]]; then
    echo $PPID >struck
    kill "-$SIGNAL" $PPID
  fi
fi
exit $status
`

func TestARestartOutlivesItsLeader(t *testing.T) {
	alice, root := onCluster(t, "alice"), admin(t, "  url: file:mail")
	root.must("mkdir", "shims")
	for _, name := range []string{"squeue", "scontrol", "sacct"} {
		root.write("shims/"+name, strikingShim)
	}
	root.env = append(root.env, "PATH="+filepath.Join(root.home, "shims")+":"+bin+":/usr/bin:/bin")
	var running sync.WaitGroup
	for _, signal := range []string{"KILL", "STOP"} {
		for _, command := range []string{"requeuehold", "update"} {
			label := signal + "-after-" + command
			running.Go(func() {
				t.Run(label, func(t *testing.T) {
					alice, adminUser := alice.within(t, label), root.within(t, label)
					url := redistest.Start(t).URL + "?lease=6s"
					adminUser.write("config.yaml", strings.Replace(root.read("config.yaml"), "jobcoach.db", url, 1)+"  mode: enforce\n  schedule: '@every 2s'\n")
					adminUser.env = append(adminUser.env, "JOB_NAME="+label, "SIGNAL="+signal, "STRIKE_AFTER="+command)
					interruptLeader(t, alice, adminUser, label, signal == "STOP")
				})
			})
		}
	}
	running.Wait()
}

// replica starts a monitor whose errors go to a file named by its process id.
func (p *person) replica() *exec.Cmd {
	cmd := p.command("sh", "-c", "exec jobcoach monitor 2>$$.err")
	require.NoError(p.t, cmd.Start())
	p.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return cmd
}

func interruptLeader(t *testing.T, alice, root *person, label string, resumes bool) {
	id := alice.submit(countedJob, "-J", label, "-c4", "--mem=400M")
	dependant := alice.submit("true", "--mem=10M", "--dependency=afterok:"+id)
	leader, follower := root.replica(), root.replica()
	pid := func(replica *exec.Cmd) string { return strconv.Itoa(replica.Process.Pid) }
	eventually(t, "the leader to be struck", func() bool { return strings.HasSuffix(root.read("struck"), "\n") })
	if root.read("struck") != pid(leader)+"\n" {
		leader, follower = follower, leader
	}
	changesBy := func(replica *exec.Cmd) int { return strings.Count("\n"+root.read("changes"), "\n"+pid(replica)+" ") }
	before := changesBy(leader)

	eventually(t, "the other replica to finish the restart", func() bool { return stopMails(root) > 0 })
	if resumes {
		require.NoError(t, leader.Process.Signal(syscall.SIGCONT))
		eventually(t, "the old leader to give up", func() bool { return strings.Contains(root.read(pid(leader)+".err"), "lease ran out") })
	}
	eventually(t, "the second run", func() bool { return strings.Contains(alice.read("runs"), "start 1") })
	assert.Contains(t, alice.field(id, "tres-alloc"), "cpu=1,mem=400M,node=1")
	assert.Contains(t, root.must("jobcoach", "why", id), "cpu_stop")
	// These come before the job's end, which may be so soon that its owner is told of it.
	assert.Equal(t, 1, stopMails(root))
	require.NoError(t, follower.Process.Signal(os.Interrupt))
	require.NoError(t, follower.Wait())
	assert.Equal(t, "jobcoach: watching on the schedule: mode enforce, policy strict\n", root.read(pid(follower)+".err"))
	alice.write("finish", "")
	alice.await(dependant, "COMPLETED", "State")

	assert.Equal(t, "start 0\nstart 1\nend\n", alice.read("runs"))
	assert.Contains(t, alice.must("sh", "-c", "cat *.before-restart-*"), "early output")
	assert.Equal(t, 1, strings.Count(root.read("changes"), "requeuehold"))
	assert.Equal(t, before, changesBy(leader), "the old leader changed nothing more")
}
