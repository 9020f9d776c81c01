package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

func TestWhichJobAProcessBelongsTo(t *testing.T) {
	mom := fake{pid: 200, parent: 1, name: "pbs_mom"}
	pbsShell := fake{pid: 210, parent: 200, uid: alice, env: "PBS_JOBID=55[2].head"}
	const sluid = "0::/system.slice/slurmstepd.scope/s0R9MB58ZF5A00"
	sluidStepd := stepd
	sluidStepd.cgroup = sluid + "/step_batch/slurm"
	inCgroup := func(line string) []fake { return []fake{{pid: 300, parent: 1, uid: alice, cgroup: line}} }
	for name, c := range map[string]struct {
		processes []fake
		want      string
	}{
		"ancestry":               {[]fake{stepd, shell, child(120, 2)}, "7 [110 120]"},
		"Slurm cgroup v1":        {inCgroup("4:memory:/slurm_n1/uid_1001/job_8/step_batch/task_0"), "8 [300]"},
		"Slurm cgroup v2":        {inCgroup("0::/system.slice/slurmstepd.scope/job_8/step_0/user/task_0"), "8 [300]"},
		"another CgroupSlice":    {inCgroup("0::/hpc.slice/hpc-jobs.slice/n1_slurmstepd.scope/job_8/step_0"), "8 [300]"},
		"a service's own cgroup": {inCgroup("0::/system.slice/web.service/slurmstepd.scope/job_8"), ""},
		"a SLUID":                {append(inCgroup(sluid+"/step_batch/user/task_0"), sluidStepd), "7 [300]"},
		"another job's SLUID":    {append(inCgroup(sluid[:len(sluid)-1]+"1/step_0"), sluidStepd), ""},
		"PBS cgroup":             {inCgroup("3:cpuset:/pbs_jobs.service/jobid/55.head"), "55 [300]"},
		"Torque cgroup":          {inCgroup("3:cpuset:/torque/55[1].head"), "55[1] [300]"},
		"a user's own cgroup":    {inCgroup("0::/user.slice/user-1001.slice/slurmstepd.scope/job_8"), ""},
		"an orphan, by session":  {[]fake{stepd, shell, {pid: 300, parent: 1, uid: alice, session: 110}}, "7 [110 300]"},
		"detached, and its own":  {[]fake{stepd, shell, {pid: 300, parent: 1, uid: alice, env: "SLURM_JOB_ID=7"}, {pid: 310, parent: 300, uid: alice}}, "7 [110 300 310]"},
		"another's environment":  {[]fake{stepd, shell, {pid: 300, parent: 1, uid: bob, env: "SLURM_JOB_ID=7"}}, "7 [110]"},
		"an environment alone":   {[]fake{{pid: 300, parent: 1, uid: bob, env: "SLURM_JOB_ID=7"}}, ""},
		"a user's slurmstepd":    {[]fake{{pid: 100, parent: 1, uid: bob, name: "slurmstepd", title: stepd.title}, {pid: 300, parent: 100, uid: bob}}, ""},
		"PBS, with a detachment": {[]fake{mom, pbsShell, {pid: 300, parent: 1, uid: alice, env: pbsShell.env}}, "55[2]alice [210 300]"},
		"PBS, with a forged id":  {[]fake{mom, pbsShell, {pid: 300, parent: 200, uid: bob, env: pbsShell.env}}, "55[2]alice [210]55[2]bob [300]"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.look(c.processes...)
			var got string
			for _, use := range m.look().Jobs {
				var pids []int
				for _, p := range use.Tree {
					pids = append(pids, p.PID)
				}
				got += fmt.Sprint(use.ID, use.User, " ", pids)
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestAProcessThatDetachesStaysWithItsJob(t *testing.T) {
	m, daemon := newMachine(t), child(120, 2)
	m.look(stepd, shell, daemon)
	daemon.parent, daemon.threads = 1, []thread{{10, 0}}
	assert.InDelta(t, 1, m.look(stepd, shell, daemon).Jobs[0].Used, 0.001)
}

func TestCoresWantedCountsWaitingThreadsAndNotSleepingOnes(t *testing.T) {
	m := newMachine(t)
	m.look(stepd, shell, child(120, 2, make([]thread, 6)...))
	use := m.look(stepd, shell, child(120, 2, thread{2.5, 7.5}, thread{2.5, 7.5}, thread{2.5, 7.5}, thread{2.5, 7.5}, thread{}, thread{})).Jobs[0]
	assert.Equal(t, []any{7, 1.0, 4.0, "work", 4}, []any{use.Threads, use.Used, use.Wanted, use.Program, use.BusyThreads})
}

func TestThreadsThatSleepForStarvedSiblingsWantACore(t *testing.T) {
	for want, each := range map[float64]thread{3: {2, 5}, 2.1: {6, 1}, 0.9: {1, 2}} {
		m := newMachine(t)
		m.look(stepd, shell, child(120, 2, make([]thread, 3)...))
		assert.InDelta(t, want, m.look(stepd, shell, child(120, 2, each, each, each)).Jobs[0].Wanted, 0.001)
	}
}

func TestChildrenThatComeAndGoNeitherVanishNorSpike(t *testing.T) {
	busy := func(start int, seconds float64) fake { return child(120, start, thread{ran: seconds}) }
	for name, c := range map[string]struct {
		samples [][]fake
		want    []float64
	}{
		"never seen":              {[][]fake{{shell}, {reaping(10)}, {reaping(20)}}, []float64{1, 1}},
		"ends after a long run":   {[][]fake{{shell, busy(2, 500)}, {reaping(505)}, {reaping(505)}}, []float64{0.5, 0}},
		"reaped after the parent": {[][]fake{{shell, busy(2, 500)}, {shell}, {reaping(505)}}, []float64{0, 0.5}},
		"never reaped":            {[][]fake{{shell, busy(2, 500)}, {shell}, {shell}, {reaping(10)}}, []float64{0, 0, 1}},
		"its pid is reused":       {[][]fake{{shell, busy(2, 500)}, {reaping(504), busy(900, 6)}}, []float64{1}},
		"old, and first seen now": {[][]fake{{shell, child(130, 50)}, {shell, busy(2, 500)}, {shell, busy(2, 510)}}, []float64{0, 1}},
		"ends with its own child": {[][]fake{{shell, busy(2, 100), {pid: 130, parent: 120, uid: alice, start: 3, threads: []thread{{ran: 400}}}}, {reaping(510)}}, []float64{1}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			var used []float64
			for _, processes := range c.samples {
				for _, use := range m.look(append(processes, stepd)...).Jobs {
					used = append(used, use.Used)
					assert.Equal(t, fmt.Sprint(use.Used), fmt.Sprint(use.Wanted))
				}
			}
			assert.Equal(t, c.want, used)
		})
	}
}

func TestAnUnreadableEntryLosesOnlyItself(t *testing.T) {
	for _, file := range []string{"stat", "status", "cgroup", "environ", "smaps_rollup", "task/120/schedstat"} {
		for _, damage := range []func(string) error{os.Remove, func(path string) error { return os.WriteFile(path, []byte("1 (\xff"), 0o644) }} {
			m := newMachine(t)
			at := func(seconds float64) []fake {
				return []fake{stepd, shell, child(120, 2, thread{ran: seconds}), child(130, 3, thread{ran: seconds})}
			}
			m.look(at(500)...)
			m.show(at(510)...)
			require.NoError(t, damage(filepath.Join(m.root, "proc/120", file)))
			assert.InDelta(t, 1.5, m.look().Jobs[0].Used, 0.5, file)
			assert.InDelta(t, 1.5, m.look(at(520)...).Jobs[0].Used, 0.5, file)
			assert.InDelta(t, 2, m.look(at(530)...).Jobs[0].Wanted, 0.001, file)
		}
	}
}

func TestAReadThatBlocksLosesOnlyItself(t *testing.T) {
	m := newMachine(t)
	m.show(stepd, shell, child(120, 2))
	stuck := filepath.Join(m.root, "proc/120/environ")
	require.NoError(t, errors.Join(os.Remove(stuck), syscall.Mkfifo(stuck, 0o600)))
	m.look()
	assert.Len(t, m.look().Jobs[0].Tree, 2)
	require.NoError(t, os.WriteFile(stuck, nil, 0o600))
}

func TestNoProcessNameDisturbsAMeasurement(t *testing.T) {
	m := newMachine(t)
	property.Check(t, func(t *rapid.T) {
		odd := child(120, 2, thread{ran: 10})
		odd.name = rapid.StringMatching(`[ ()\n\dSR"é-]{1,7}`).Draw(t, "name")
		m.look(stepd, shell, child(120, 2))
		use := m.look(stepd, shell, odd).Jobs[0]
		assert.Equal(t, []any{1.0, odd.name}, []any{use.Used, use.Program})
	})
}

func TestSharedPagesCountOnce(t *testing.T) {
	m, a, b := newMachine(t), child(120, 2), child(130, 3)
	a.rssKB, a.pssKB, b.rssKB, b.pssKB = 1000, 500, 1000, 500
	var use Use
	// Shares are read within a time budget, so a slow machine needs more samples.
	for m.look(stepd, shell, a, b); use.Mem == 0 && m.samples < 10; {
		use = m.look().Jobs[0]
	}
	assert.Equal(t, []job.Bytes{1000 * job.KiB, (3*1000 + 4000) * job.KiB}, []job.Bytes{use.Mem, use.VMem})
}

func TestHealth(t *testing.T) {
	m := newMachine(t)
	m.write("proc/stat", "cpu  1000 0 0 0 0 0 0 0 0 0\n")
	assert.Equal(t, job.Maybe[float64]{}, m.look().Temperature)
	for path, content := range map[string]string{
		"proc/stat": "cpu  3000 0 500 9000 0 0 0 0 0 0\n", "proc/loadavg": "3.50 1 1 1/2 3\n", "proc/meminfo": "MemTotal: 4096 kB\nMemAvailable: 1024 kB\n",
		"sys/class/hwmon/hwmon0/name": "nvme\n", "sys/class/hwmon/hwmon0/temp1_input": "90000\n",
		"sys/class/hwmon/hwmon1/name": "k10temp\n", "sys/class/hwmon/hwmon1/temp1_input": "61500\n", "sys/class/hwmon/hwmon1/temp3_input": "55000\n",
	} {
		m.write(path, content)
	}
	h := m.look().Health
	assert.Equal(t, []any{job.Some(2.5), job.Some(3.5), 3 * job.MiB, job.Some(61.5)}, []any{h.CoresUsed, h.Load, h.MemUsed, h.Temperature})
}
