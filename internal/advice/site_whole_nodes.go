package advice

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// fitWholeNodes keeps only the cuts that free a node, or let the job run on a smaller kind.
func (e *evaluation) fitWholeNodes(q site.Queue) {
	now := e.nodesNow()
	nodes := cmp.Or(e.Nodes, now)
	asked := site.Node{
		Cores: job.CeilDiv(cmp.Or(e.Job.CoresAsked, e.Job.Cores), now),
		Mem:   job.Bytes(e.Job.Mem.In(job.Bytes(now))),
		GPUs:  job.CeilDiv(e.Job.GPUs, now),
	}
	smaller, hasSmaller := smallerKind(q, asked, e.needOn(nodes))
	keptBefore := len(e.keptByQueue)
	if e.hasFewerCores() {
		each := job.CeilDiv(e.Job.Cores, now)
		if hasSmaller && smaller.Cores > 0 {
			each = min(each, smaller.Cores)
		}
		e.Cores = onlyBelow(max(e.Cores, nodes*each), e.Job.CoresChosen())
		if e.Cores == 0 || e.Nodes == 0 && !hasSmaller {
			e.Cores = 0
			e.keepForQueue(job.CPUUnder)
		}
	}
	if e.Nodes > 0 || hasSmaller {
		return
	}
	if e.Mem > 0 && e.Mem < e.Job.Mem {
		e.Mem = 0
		e.keepForQueue(job.MemUnder)
	}
	if e.GPUs > 0 {
		e.GPUs = 0
		e.keepForQueue(job.GPUUnder)
	}
	if len(e.keptByQueue) > keptBefore {
		e.note("Its queue gives every job whole nodes, so asking for less would free nothing. Put the rest to work%s.", e.sharedQueues())
	}
}

// smallerKind returns the smallest kind of node that holds a need, and that the request shuts out.
func smallerKind(q site.Queue, asked, need site.Node) (kind site.Node, found bool) {
	kinds := slices.DeleteFunc(q.UsableNodes(), func(n site.Node) bool { return !n.Holds(need) || n.Holds(asked) })
	if len(kinds) == 0 {
		return kind, false
	}
	return slices.MinFunc(kinds, func(a, b site.Node) int { return cmp.Compare(a.Cores, b.Cores) }), true
}

// sharedQueues names, as the end of a sentence, the queues that give part of a node and would take the job.
func (e *evaluation) sharedQueues() string {
	limits := e.policy.Site.Limits
	need := site.Node{Cores: job.WholeCores(e.PeakCores), Mem: e.Job.MemNeed(), GPUs: e.Job.GPUs}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(limits.Queues)), func(name string) bool {
		q := limits.For(name, e.qosName())
		isTooSmall := q.MinNodes > 1 || q.MinCores > need.Cores || q.MinGPUs > need.GPUs
		isTooLong := q.MaxTime > 0 && e.Job.Elapsed.Value.Duration() > q.MaxTime
		isForGPUs := need.GPUs == 0 && len(q.Nodes) > 0 && !slices.ContainsFunc(q.Nodes, func(n site.Node) bool { return n.GPUs == 0 })
		isOtherSize := isTooSmall || isTooLong || q.NodesHolding(need) == 0
		return q.WholeNodes || isForGPUs || isOtherSize
	})
	if len(names) == 0 {
		return ""
	}
	return ", or use a queue that shares its nodes: " + text.Clip(strings.Join(names, ", "), 100)
}
