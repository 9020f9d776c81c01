package advice

import (
	"cmp"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
)

// applySiteLimits trims a margin that the queue would refuse, and gives no figure that is below the need.
func (e *evaluation) applySiteLimits() {
	q := e.queue()
	e.trimTime(job.Seconds(q.MaxTime.Seconds()))
	e.applyMinTime(job.Seconds(q.MinTime.Seconds()))
	if e.Pipeline.Engine != "" {
		e.Ceiling = job.Recommended{Mem: e.mostMemory(q), Time: job.Seconds(q.MaxTime.Seconds())}
	}
	if e.Cores > 0 && !e.hasFewerCores() && !e.isCoresForMemory {
		e.trimCores(q)
	}
}

func (e *evaluation) trimTime(allowed job.Seconds) {
	if allowed == 0 || e.Time <= allowed {
		return
	}
	if e.isTimeForFewerCores {
		e.note("It leaves cores idle, but on fewer it might outlast the %s that its queue allows.", allowed)
		e.Cores, e.Nodes = 0, 0
		e.Time = 0
		return
	}
	e.Time = job.Seconds(e.trimmed(timeLimit, float64(allowed)))
	if e.Time == 0 {
		e.note("It needs more than the %s that its queue allows. Use a queue for longer jobs, or save checkpoints and go on in a second job.", allowed)
	}
}

// mostMemory goes by the kinds of node that also have the job's cores and GPUs.
func (e *evaluation) mostMemory(q site.Queue) job.Bytes {
	nodes := cmp.Or(e.Nodes, e.nodesNow())
	if e.Nodes == 0 && !e.hasFewerCores() && e.Job.Layout != "" {
		nodes = e.Job.Chunks() // Each may get a node.
	}
	need := e.needOn(nodes)
	// Tasks may be spread unevenly, and accounting may count GPUs that the nodes do not list.
	each := cmp.Or(q.MostMem(need, nodes), q.MostMem(site.Node{}, nodes))
	return site.Tightest(each/job.MiB*job.MiB*job.Bytes(nodes), q.MaxMem/job.MiB*job.MiB, q.MaxMemPerCore*job.Bytes(q.MaxCores))
}

func (e *evaluation) trimMemory(q site.Queue) {
	if e.Mem == 0 {
		return
	}
	allowed := e.mostMemory(q)
	if allowed == 0 || e.Mem <= allowed {
		return
	}
	e.Mem = job.Bytes(e.trimmed(memoryLimit, float64(allowed)))
	if e.Mem == 0 {
		e.note("It needs more than the %s of memory that its queue can give it. Use a queue with larger nodes.", allowed)
	}
}

// trimCores goes by the kinds of node that also have the job's memory and GPUs.
func (e *evaluation) trimCores(q site.Queue) {
	nodes := cmp.Or(e.Nodes, e.nodesNow())
	each := cmp.Or(q.MostCores(e.needOn(nodes), nodes), q.MostCores(site.Node{}, nodes))
	allowed := site.Tightest(each*nodes, q.MaxCores)
	if allowed == 0 || e.Cores <= allowed {
		return
	}
	e.note("It wants %d cores, and its queue can give it %d. Give it no more threads than cores.", e.Cores, allowed)
	e.Cores = allowed
	if e.Cores <= e.Job.Cores {
		e.Cores = 0
	}
}

// trimmed returns the queue's limit if that is a change and holds the runs, or else 0.
func (e *evaluation) trimmed(l limit, allowed float64) float64 {
	for _, run := range e.recent {
		// What a chunk may have needed is no proof that the limit is too low.
		if l.exceeds(withoutChunkBound(run), allowed) {
			return 0
		}
	}
	if allowed == l.asked(&e.Job) {
		return 0
	}
	return allowed
}
