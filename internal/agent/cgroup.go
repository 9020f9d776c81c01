package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// jobCgroupPath is anchored at the root, since users may name cgroups below their own.
// Slurm's scope is in whichever slice CgroupSlice names.
var jobCgroupPath = text.Pattern(`^((?:/slurm[^/]*/uid_\d+/job_(\d+)|` +
	`/[^/]+/(?:[^/]+\.slice/)*[^/]*slurmstepd\.scope/(?:job_(\d+)|s[0-9A-Z]{13})|` +
	`/(?:pbs(?:_jobs|pro)\.service/jobid|pbspro|torque)/(\d+(?:\[\d+\])?)(?:\.[^/]*)?))(?:/|$)`)

// jobCgroup is the cgroup that a scheduler has made for a whole job.
type jobCgroup struct {
	// id is "" from Slurm 26.05, which names the cgroup by the job's SLUID.
	id   string
	path string
	// memoryDir is below /sys/fs/cgroup, or "" if the job has no place in the memory hierarchy.
	memoryDir string
}

// findJobCgroup returns the zero value for a process outside any job's cgroup.
func findJobCgroup(cgroups []procfs.Cgroup) (found jobCgroup) {
	for _, cgroup := range cgroups {
		m := jobCgroupPath().FindStringSubmatch(cgroup.Path)
		if m == nil || strings.HasPrefix(cgroup.Path, "/user.slice/") {
			continue
		}
		found.path = m[1]
		found.id = m[2] + m[3] + m[4]
		if slices.Contains(cgroup.Controllers, "memory") {
			found.memoryDir = filepath.Join("memory", found.path)
		} else if cgroup.HierarchyID == 0 && found.memoryDir == "" {
			found.memoryDir = found.path
		}
	}
	return found
}

// cgroupMemory returns the memory that each job's cgroup needs, by its memoryDir.
// One that cannot be read has 0.
func (s *Sampler) cgroupMemory(jobs map[claim][]*process) map[string]job.Bytes {
	needed := map[string]job.Bytes{}
	for _, members := range jobs {
		for _, p := range members {
			dir := p.identity.cgroup.memoryDir
			if _, isRead := needed[dir]; isRead || dir == "" {
				continue
			}
			stat, _ := os.ReadFile(filepath.Join(s.root, "sys/fs/cgroup", dir, "memory.stat"))
			swap, _ := os.ReadFile(filepath.Join(s.root, "sys/fs/cgroup", dir, "memory.swap.current"))
			needed[dir] = neededMemory(string(stat), string(swap))
		}
	}
	return needed
}

// neededMemory adds up what the kernel cannot simply drop, from the memory.stat of cgroup v2
// or v1. That includes shared memory and tmpfs, although the kernel lists them as file cache.
func neededMemory(memoryStat, swapCurrent string) job.Bytes {
	stat := map[string]job.Bytes{}
	for line := range strings.Lines(memoryStat) {
		key, value, _ := strings.Cut(line, " ")
		stat[key] = byteCount(value)
	}
	// The lists of pages also have locked files, and shared memory where v1 does not name it.
	if _, isV1 := stat["total_rss"]; isV1 {
		listed := stat["total_active_anon"] + stat["total_inactive_anon"] + stat["total_unevictable"]
		return max(stat["total_rss"]+stat["total_shmem"], listed) + stat["total_swap"]
	}
	if _, isV2 := stat["anon"]; !isV2 {
		return 0
	}
	listed := stat["active_anon"] + stat["inactive_anon"] + stat["unevictable"]
	kernel := stat["kernel_stack"] + stat["pagetables"] + stat["slab_unreclaimable"]
	swapped := max(byteCount(swapCurrent)-stat["swapcached"], 0)
	return max(stat["anon"]+stat["shmem"], listed) + kernel + swapped
}

// byteCount is 0 for anything but a number of up to a pebibyte, so that no sum overflows.
func byteCount(s string) job.Bytes {
	n, err := strconv.ParseUint(strings.TrimSpace(s), 10, 50)
	if err != nil {
		return 0
	}
	return job.Bytes(n)
}
