package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shim stands before each Slurm command. It shows a monitor only its own job, and
// counts the calls of a restart, but not the looks at a job that is still dying.
const shim = `#!/bin/bash
name=${0##*/}
[[ $name != squeue && $name != sacct ]] || set -- "$@" "--name=$JOB_NAME"
out=$(/usr/bin/$name "$@"; status=$?; echo .; exit $status); status=$?
printf %s "${out%.}"
if [[ -e calls || $* == *--states=all* ]] && [[ $name != squeue || $out != *COMPLETING* ]]; then
  echo "$name $1" >>calls
  count=$(wc -l <calls)
  [[ $count != "$EVENT_AT" ]] || PATH=/usr/bin:/bin bash -c "$EVENT"
  [[ $count != "$KILL_AT" ]] || kill -9 $PPID
fi
exit $status
`

// countedJob appends to a file, so it is restarted only with consent.
const countedJob = `# jobcoach restart=yes
echo "start ${SLURM_RESTART_COUNT:-0}" >>runs; echo early output
until [ -e finish ]; do sleep 2; done; echo end >>runs`

type crashCase struct {
	options []string
	// task picks from an array, and becomes is the allocation after the restart.
	task, becomes string
	// event befalls the job one call before the kill, and ends is its last state.
	event, ends string
}

// within is the same user in a subtest, in a folder of its own.
func (p *person) within(t *testing.T, folder string) *person {
	p.must("mkdir", folder)
	inner := *p
	inner.t, inner.home, inner.env = t, filepath.Join(p.home, folder), slices.Clone(p.env)
	return &inner
}

func TestRestartSurvivesAKillAfterEachSchedulerCall(t *testing.T) {
	alice, root := onCluster(t, "alice"), admin(t, "  url: file:mail")
	root.must("mkdir", "shims")
	for _, name := range []string{"squeue", "scontrol", "sacct", "sstat"} {
		root.write("shims/"+name, shim)
	}
	root.env = append(root.env, "PATH="+filepath.Join(root.home, "shims")+":"+bin+":/usr/bin:/bin")
	plain := []string{"-c4", "--mem=400M"}
	cases := map[string]crashCase{
		"plain":     {options: plain, becomes: "cpu=1,mem=400M,node=1"},
		"array":     {options: append(plain[:2:2], "--array=7"), task: "_7", becomes: "cpu=1,mem=400M,node=1"},
		"per-core":  {options: []string{"-c4", "--mem-per-cpu=100M"}, becomes: "cpu=1,mem=400M,node=1"},
		"nodes":     {options: []string{"-N2", "--ntasks-per-node=2", "--mem=200M"}, becomes: "cpu=1,mem=400M,node=1"},
		"finished":  {options: plain, ends: "COMPLETED", event: `touch "$JOB_HOME/finish"; while squeue -h -j "$JOB" -t R | grep -q .; do sleep 0.3; done`},
		"cancelled": {options: plain, ends: "CANCELLED", event: `scancel "$JOB"`},
	}

	calls := cases["plain"].run(t, alice, root, "whole", 0)
	require.Subset(t, calls, []string{"scontrol requeuehold", "scontrol update", "scontrol release"})
	t.Logf("a restart makes %d calls: %q", len(calls), calls)
	// Subtests spend their time waiting for Slurm, so more run at once than there are cores.
	var running sync.WaitGroup
	room := make(chan struct{}, 14)
	for name, c := range cases {
		for point := c.firstPoint(name, calls); point <= len(calls); point++ {
			room <- struct{}{}
			running.Go(func() {
				defer func() { <-room }()
				label := fmt.Sprint(name, "-", point)
				t.Run(label, func(t *testing.T) { c.run(t, alice, root, label, point) })
			})
		}
	}
	running.Wait()
}

// firstPoint leaves to the plain job the early calls, which only read.
func (c crashCase) firstPoint(name string, calls []string) int {
	beforeStop := slices.Index(calls, "scontrol requeuehold")
	switch {
	case name == "plain":
		return 1
	case c.event != "":
		return beforeStop - 2 // The event falls before the last look at the job.
	}
	return beforeStop
}

// run returns the calls that were counted up to the kill.
func (c crashCase) run(t *testing.T, owner, adminUser *person, label string, killAt int) []string {
	alice, root := owner.within(t, label), adminUser.within(t, label)
	root.write("config.yaml", adminUser.read("config.yaml"))
	parent := alice.submit(countedJob, append([]string{"-J", label}, c.options...)...)
	id := parent + c.task
	dependant := alice.submit("true", "--mem=10M", "--dependency=afterok:"+parent)
	root.env = append(root.env, "JOB_NAME="+label, "JOB="+id, "JOB_HOME="+alice.home, "EVENT="+c.event, fmt.Sprint("KILL_AT=", killAt))
	if c.event != "" {
		root.env = append(root.env, fmt.Sprint("EVENT_AT=", max(killAt-1, 1)))
	}
	eventually(t, "the job to start", func() bool { return alice.read("runs") != "" })
	pass := func() result { return root.run("jobcoach", "monitor", "--once", "--mode", "enforce") }
	alice.must("sleep", "4")
	var last result
	eventually(t, "the restart to begin", func() bool { last = pass(); return root.read("calls") != "" })
	calls := strings.Split(strings.TrimSpace(root.read("calls")), "\n")
	switch {
	case killAt == 0 || c.event != "":
	case killAt > len(calls):
		// The measured restart may have needed one more look at Slurm than this one.
		require.Contains(t, calls, "scontrol release", "a restart that was not killed is whole")
	default:
		require.Equal(t, -1, last.status, "the monitor was to be killed at call %d of %q", killAt, calls)
	}
	root.env = append(root.env, "KILL_AT=0")

	if c.ends != "" {
		c.checkEnd(alice, id, dependant, pass)
		return calls
	}
	eventually(t, "the restart to be finished", func() bool { return strings.Contains(pass().stdout+last.stdout, "cpu_stop") || stopMails(root) > 0 })
	eventually(t, "the second run", func() bool { return strings.Contains(alice.read("runs"), "start 1") })
	assert.Contains(t, alice.field(id, "tres-alloc"), c.becomes)
	assert.Equal(t, "PENDING Dependency", alice.field(dependant, "State", "Reason"))
	assert.Equal(t, result{}, pass())
	alice.write("finish", "")
	alice.await(dependant, "COMPLETED", "State")
	assert.Equal(t, "start 0\nstart 1\nend\n", alice.read("runs"))
	assert.Contains(t, alice.must("sh", "-c", "cat *.before-restart-*"), "early output")
	assert.Equal(t, 1, stopMails(root))
	return calls
}

func (c crashCase) checkEnd(alice *person, id, dependant string, pass func() result) {
	eventually(alice.t, "the job to end", func() bool { pass(); return alice.field(id, "State") == c.ends })
	runs := alice.read("runs")
	assert.Zero(alice.t, pass().status)
	assert.Equal(alice.t, c.ends, alice.field(id, "State"))
	if c.ends == "COMPLETED" {
		alice.await(dependant, "COMPLETED", "State")
		assert.Contains(alice.t, []string{"start 0\nend\n", "start 0\nstart 1\nend\n"}, runs)
	}
	assert.Equal(alice.t, runs, alice.read("runs"))
}

func stopMails(root *person) (count int) {
	files, _ := filepath.Glob(filepath.Join(root.home, "mail", "*.eml"))
	for _, file := range files {
		if content, _ := os.ReadFile(file); strings.Contains(string(content), "was stopped") {
			count++
		}
	}
	return count
}
