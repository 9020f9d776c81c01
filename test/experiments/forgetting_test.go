package experiments

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// crashingScontrol kills the controller once, after a verb. The controller saves its state at
// most every 5 s, so a change that it saves right before the stop keeps the stop off the disk.
const crashingScontrol = `#!/bin/bash
[[ -e %[1]s ]] || exec %[2]s "$@"
if [[ $1 == requeuehold ]]; then %[2]s update JobId="${*: -1}" AdminComment=saved; sleep 0.5; fi
%[2]s "$@" || exit
if [[ $1 == $(<%[1]s) ]]; then sleep 0.3; kill -9 "$(<%[3]s)"; rm %[1]s; fi
`

// BenchmarkForgetting has the controller lose each step of a restart, which the campaign's
// kills seldom achieve. Jobs run one at a time, so that it loses nothing else.
func BenchmarkForgetting(b *testing.B) {
	o, sandbox := &owners{site: newSite(b), handled: map[string]handling{}}, os.Getenv("SANDBOX_DIR")
	scontrol, _ := exec.LookPath("scontrol")
	trigger := filepath.Join(o.admin, "crash-after")
	o.shimScontrol(o.write("crashing-scontrol", fmt.Sprintf(crashingScontrol, trigger, scontrol, filepath.Join(sandbox, "run", "slurmctld.pid"))))
	crashes := []struct{ after, linger string }{{"requeuehold", "2"}, {"requeuehold", "0"}, {"update", "0"}, {"release", "0"}}
	var tasks []task
	for _, crash := range crashes {
		o.write("crash-after", crash.after)
		// One that lingers ends while the controller is down, which then takes it for failed.
		o.sbatch(&submission{kind: idle}, idleRuntime, 0, "--cpus-per-task=4", "--mem=1G", "--export=ALL,LINGER="+crash.linger)
		o.await("the crash", func() bool {
			_, err := os.Stat(trigger)
			return err != nil
		})
		o.reviveController()
		tasks = o.collect()
		fmt.Printf("killed after %s, with a job that lingers for %s s: it is %s\n", crash.after, crash.linger, tasks[len(tasks)-1].last().state)
	}
	tasks = o.forgetTheSecondStart(sandbox)
	t := count(tasks)
	t.assertNoHarm(b)
	assert.Equal(b, len(crashes), t.repeated, "each job must have needed a second stop, or nothing was forgotten")
	b.ReportMetric(0, "ns/op")
}

// forgetTheSecondStart brings the controller back with the state that it had saved just
// before a restarted job began.
func (o *owners) forgetTheSecondStart(sandbox string) []task {
	s, state := &submission{kind: idle}, filepath.Join(sandbox, "state", "job_state")
	o.sbatch(s, idleRuntime, 0, "--cpus-per-task=4", "--mem=1G")
	o.await("the release", func() bool {
		return slices.ContainsFunc(o.commands(), func(c command) bool { return c.job == s.id && c.verb == "release" })
	})
	time.Sleep(6 * time.Second)
	saved, err := os.ReadFile(state)
	require.NoError(o.b, err)
	require.Len(o.b, o.notes(s.id, "start"), 1, "the state was to be of a job that waits")
	o.await("the second start", func() bool { return len(o.notes(s.id, "start")) == 2 })
	time.Sleep(2 * time.Second) // for a pass to see it run
	o.crashController()
	require.NoError(o.b, os.WriteFile(state, saved, 0o600))
	o.reviveController()
	tasks := o.collect()
	last := tasks[len(tasks)-1]
	fmt.Printf("killed after the second start: it was sent %d commands, started %d times, and is %s\n", len(last.commands), len(last.starts), last.last().state)
	return tasks
}
