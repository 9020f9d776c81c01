package agent

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"jobcoach/internal/job"
)

// memory returns a job's physical and virtual memory, or 0 while the first is not known.
// Its cgroup answers for the processes in it. Of the others, a shared page is split between
// those who map it. Shared address space counts once.
func memory(members []*process, cgroups map[string]job.Bytes) (physical, virtual job.Bytes) {
	var maxShared uint64
	known := true
	counted := map[string]bool{}
	for _, p := range members {
		status, err := p.proc.NewStatus()
		if err != nil || p.identity.daemon {
			continue
		}
		if dir := p.identity.cgroup.memoryDir; cgroups[dir] == 0 {
			known = known && (p.ownShare > 0 || status.VmRSS == 0)
			physical += job.Bytes(p.ownShare * float64(status.VmRSS))
		} else if !counted[dir] {
			counted[dir] = true
			physical += cgroups[dir]
		}
		private := min(status.VmData+status.VmStk, status.VmSize)
		virtual += job.Bytes(private)
		maxShared = max(maxShared, status.VmSize-private)
	}
	if !known {
		physical = 0
	}
	return physical, virtual + job.Bytes(maxShared)
}

// refreshShares finds how much of their memory processes share. The kernel walks
// every page for that, so it gets a small part of the time, the stalest first.
func (s *Sampler) refreshShares(jobs map[claim][]*process, cgroups map[string]job.Bytes, window float64) {
	all := slices.Concat(slices.Collect(maps.Values(jobs))...)
	all = slices.DeleteFunc(all, func(p *process) bool { return cgroups[p.identity.cgroup.memoryDir] > 0 })
	slices.SortFunc(all, func(a, b *process) int { return cmp.Compare(a.sharedAt, b.sharedAt) })
	const share, minBudget, maxBudget = 0.002, 0.02, 0.2
	until := time.Now().Add(job.Seconds(min(max(share*window, minBudget), maxBudget)).Duration())
	for _, p := range all {
		if time.Now().After(until) {
			return
		}
		p.sharedAt = s.samples + 1
		procFS := p.proc
		rollup := withTimeout(s, p.pid, readTimeout, func() procfs.ProcSMapsRollup {
			rollup, _ := procFS.ProcSMapsRollup()
			return rollup
		})
		if rollup.Rss > 0 {
			p.ownShare = float64(rollup.Pss) / float64(rollup.Rss)
		}
	}
}
