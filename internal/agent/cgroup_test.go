package agent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

// memoryStat writes pairs of a key and its MiB as the kernel would.
func memoryStat(pairs ...any) string {
	var stat strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		fmt.Fprintln(&stat, pairs[i], pairs[i+1].(int)<<20)
	}
	return stat.String()
}

func TestNeededMemoryLeavesOutOnlyWhatCanBeDropped(t *testing.T) {
	for name, c := range map[string]struct {
		stat, swap string
		mib        job.Bytes
	}{
		"v2, streaming":      {memoryStat("anon", 1, "file", 500, "inactive_file", 500, "slab_reclaimable", 14), "0\n", 1},
		"v2, tmpfs":          {memoryStat("anon", 10, "file", 700, "shmem", 200, "inactive_anon", 210), "", 210},
		"v2, a locked file":  {memoryStat("anon", 10, "file", 300, "active_anon", 10, "unevictable", 300), "", 310},
		"v2, locked memory":  {memoryStat("anon", 300, "unevictable", 300), "", 300},
		"v2, page tables":    {memoryStat("anon", 100, "pagetables", 3, "kernel_stack", 1), "", 104},
		"v2, swapped out":    {memoryStat("anon", 100, "swapcached", 10), fmt.Sprintln(60 << 20), 150},
		"v1, in its steps":   {memoryStat("rss", 0, "total_rss", 40, "total_cache", 900, "total_shmem", 5, "total_swap", 1), "", 46},
		"v1, shmem unlisted": {memoryStat("total_rss", 40, "total_cache", 900, "total_active_anon", 40, "total_inactive_anon", 200), "", 240},
		"unreadable":         {"", "4096\n", 0},
	} {
		assert.Equal(t, c.mib*job.MiB, neededMemory(c.stat, c.swap), name)
	}
}

func TestAJobsMemoryComesFromItsCgroup(t *testing.T) {
	const scope = "/system.slice/slurmstepd.scope/"
	v2, v1 := memoryStat("anon", 100, "file", 500), memoryStat("total_rss", 100, "total_cache", 500)
	for name, c := range map[string]struct {
		cgroup, dir, stat string
		want              job.Bytes
	}{
		"v2":                   {"0::" + scope + "job_7/step_batch/user/task_0", scope + "job_7", v2, 101},
		"v2, by SLUID":         {"0::" + scope + "s0R9MB58ZF5A00/step_batch", scope + "s0R9MB58ZF5A00", v2, 101},
		"v1":                   {"5:memory:/slurm/uid_1001/job_7/step_0\n2:freezer:/slurm/uid_1001/job_7\n0::/", "memory/slurm/uid_1001/job_7", v1, 101},
		"PBS":                  {"5:memory:/pbs_jobs.service/jobid/7.head", "memory/pbs_jobs.service/jobid/7.head", v1, 101},
		"v1, only the freezer": {"5:memory:/\n2:freezer:/slurm/uid_1001/job_7", "memory", v1, 3},
		"no memory controller": {"0::" + scope + "job_7/step_batch", scope, v2, 3},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.write("sys/fs/cgroup/"+c.dir+"/memory.stat", c.stat)
			processes := []fake{stepd, shell, child(120, 2), child(130, 3)}
			for i := range processes {
				processes[i].cgroup = c.cgroup
				processes[i].rssKB, processes[i].pssKB = 1024, 1024
			}
			processes[3].cgroup = "" // it has left the cgroup
			var use Use
			for m.look(processes...); use.Mem == 0 && m.samples < 10; {
				use = m.look().Jobs[0]
			}
			assert.Equal(t, c.want*job.MiB, use.Mem)
		})
	}
}

func TestNoMemoryStatGivesANegativeSize(t *testing.T) {
	stat := rapid.StringMatching(`((anon|shmem|swapcached|total_rss|total_swap|unevictable) -?\d{0,21}\n){0,6}`)
	property.Check(t, func(t *rapid.T) {
		assert.GreaterOrEqual(t, neededMemory(stat.Draw(t, "stat"), rapid.StringMatching(`-?\d{0,21}`).Draw(t, "swap")), job.Bytes(0))
	})
}

func FuzzMemoryStat(f *testing.F) {
	f.Add("anon 4096\nshmem 1\n", "0\n")
	f.Fuzz(func(t *testing.T, stat, swap string) {
		assert.GreaterOrEqual(t, neededMemory(stat, swap), job.Bytes(0))
	})
}
