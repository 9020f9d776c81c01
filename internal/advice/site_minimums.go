package advice

import (
	"cmp"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// fitQueue makes the size one that the job's queue takes, and drops the cuts that it would undo.
func (e *evaluation) fitQueue() {
	if e.policy.Site == nil || !e.HasChange() {
		return
	}
	q := e.queue()
	e.applyMinGPUs(q)
	e.applyMinMemory(q)
	e.raiseCoresTo(q.MinCores, "Its queue takes no job of under "+text.Count(q.MinCores, "core")+".")
	e.applyMinNodes(q)
	if q.WholeNodes {
		e.fitWholeNodes(q)
	}
	e.trimMemory(q)
	if !q.WholeNodes {
		e.addCoresForMemory(q)
	}
}

// IsKeptByQueue reports whether a kind of advice has no figure because the job's queue would give it no less.
func (r *Recommendation) IsKeptByQueue(kind job.Kind) bool {
	if kind == job.CPUSerial {
		kind = job.CPUUnder
	}
	return slices.Contains(r.keptByQueue, kind)
}

func (e *evaluation) keepForQueue(kind job.Kind) { e.keptByQueue = append(e.keptByQueue, kind) }

// raiseCut returns a cut that is raised to a minimum, or 0 if nothing is left of it.
func raiseCut[T int | job.Bytes | job.Seconds](e *evaluation, kind job.Kind, minimum, asked T) T {
	if asked == 0 || minimum < asked {
		return minimum
	}
	e.keepForQueue(kind)
	return 0
}

func (e *evaluation) applyMinGPUs(q site.Queue) {
	if e.GPUs > 0 && e.GPUs < q.MinGPUs {
		e.note("Its queue takes no job of under %s.", text.Count(q.MinGPUs, "GPU"))
		e.GPUs = raiseCut(e, job.GPUUnder, q.MinGPUs, e.Job.GPUs)
	}
}

func (e *evaluation) applyMinMemory(q site.Queue) {
	if e.Mem > 0 && e.Mem < q.MinMem {
		e.note("Its queue takes no job of under %s of memory.", q.MinMem)
		e.Mem = raiseCut(e, job.MemUnder, q.MinMem.RoundUp(job.MiB), e.Job.Mem)
	}
}

func (e *evaluation) applyMinTime(minimum job.Seconds) {
	if e.Time > 0 && e.Time < minimum {
		e.note("Its queue takes no time limit of under %s.", minimum)
		e.Time = raiseCut(e, job.TimeUnder, roundUpTime(minimum), max(e.Job.TimeLimit, 0))
	}
}

// raiseCoresTo holds a cut in cores to a minimum, and gives the reason.
func (e *evaluation) raiseCoresTo(minimum int, reason string) {
	if !e.hasFewerCores() || e.Cores >= minimum {
		return
	}
	e.note("%s", reason)
	e.Cores = raiseCut(e, job.CPUUnder, e.inWholeCores(minimum), e.Job.CoresChosen())
	if e.Cores == 0 {
		e.Nodes = 0
	}
}

// inWholeCores rounds hardware threads up, as Slurm does.
func (e *evaluation) inWholeCores(cpus int) int {
	threads := max(e.Job.ThreadsPerCore, 1)
	return job.CeilDiv(cpus, threads) * threads
}

// applyMinNodes keeps as many nodes as the queue demands, and as its nodes need to hold the job.
func (e *evaluation) applyMinNodes(q site.Queue) {
	if e.Nodes == 0 && !e.hasFewerCores() {
		return
	}
	reason := "Its queue takes no job of under " + text.Count(q.MinNodes, "node") + "."
	if e.Nodes == 0 {
		e.raiseCoresTo(q.MinNodes, reason)
		return
	}
	now := e.nodesNow()
	nodes := max(e.Nodes, min(q.MinNodes, now))
	if nodes > e.Nodes {
		e.note("%s", reason)
	}
	if e.hasFewerCores() {
		nodes = max(nodes, min(job.CeilDiv(e.Cores, job.CeilDiv(e.Job.Cores, now)), now))
	}
	for nodes < now && q.NodesHolding(e.needOn(nodes)) < nodes {
		nodes++
	}
	e.Nodes = onlyBelow(nodes, now)
	if !e.hasFewerCores() {
		if e.Nodes == 0 {
			e.keepForQueue(job.Fragmented)
		}
		return
	}
	e.Cores = raiseCut(e, job.CPUUnder, max(e.Cores, nodes, q.MinNodes), e.Job.CoresChosen())
}

// addCoresForMemory writes down the cores that Slurm would add by itself under MaxMemPerCPU.
// Left to Slurm, they make the job's variables disagree.
func (e *evaluation) addCoresForMemory(q site.Queue) {
	if q.MaxMemPerCore == 0 || e.Mem == 0 && !e.hasFewerCores() {
		return
	}
	reason := "Its queue gives at most " + q.MaxMemPerCore.String() + " of memory with each core, so " + e.NextMem().String() + " take "
	needed := q.CoresForMem(e.NextMem(), cmp.Or(e.Nodes, e.nodesNow()))
	if needed <= cmp.Or(e.Cores, e.Job.CoresChosen()) {
		return
	}
	if e.hasFewerCores() && e.inWholeCores(needed) < e.Job.CoresChosen() {
		e.raiseCoresTo(needed, reason+text.Count(needed, "core")+".")
		return
	}
	if e.hasFewerCores() {
		e.keepForQueue(job.CPUUnder)
		e.Cores, e.Nodes = 0, 0
	}
	needed = q.CoresForMem(e.NextMem(), cmp.Or(e.Nodes, e.nodesNow()))
	e.note("%s%s.", reason, text.Count(needed, "core"))
	if e.Mem > 0 && needed > cmp.Or(e.Cores, e.Job.CoresChosen()) {
		e.isCoresForMemory = e.Cores == 0
		e.Cores = e.inWholeCores(needed)
	}
}
