package advice

import (
	"cmp"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
)

// queue is zero where the job's queue is not known.
func (e *evaluation) queue() site.Queue {
	if e.policy.Site == nil {
		return site.Queue{}
	}
	return e.policy.Site.Limits.Queues[e.Job.Queue]
}

// maxRequest returns the most that the job's queue gives to a job on its nodes. Zero is no limit.
func (e *evaluation) maxRequest() job.Recommended {
	queue := e.queue()
	nodes := max(cmp.Or(e.Nodes, len(e.Job.Nodes)), 1)
	var largest site.Node
	for _, node := range queue.Nodes {
		largest.Cores = max(largest.Cores, node.Cores)
		largest.Mem = max(largest.Mem, node.Mem)
	}
	var qos site.QOS
	if e.policy.Site != nil {
		qos = e.policy.Site.Limits.QOS[e.Job.QOS]
	}
	if qos.LiftsLimits {
		queue.MaxTime = 0
	}
	return job.Recommended{
		Cores: tightest(largest.Cores*nodes, queue.MaxCores, qos.MaxCores),
		Mem:   tightest(largest.Mem*job.Bytes(nodes), queue.MaxMem),
		Time:  job.Seconds(tightest(queue.MaxTime, qos.MaxTime).Seconds()),
	}
}

func tightest[T ~int | ~int64](limits ...T) (tightest T) {
	for _, limit := range limits {
		if limit > 0 && (tightest == 0 || limit < tightest) {
			tightest = limit
		}
	}
	return tightest
}

// applySiteLimits trims a margin that the queue would refuse, and gives no figure that is below the need.
func (e *evaluation) applySiteLimits() {
	allowed := e.maxRequest()
	if allowed.Time > 0 && e.Time > allowed.Time && e.isTimeForFewerCores {
		e.note("It leaves cores idle, but on fewer it might outlast the %s that its queue allows.", allowed.Time)
		e.Cores, e.Nodes = 0, 0
		e.Time = 0
	}
	if allowed.Time > 0 && e.Time > allowed.Time {
		e.Time = job.Seconds(e.trimmed(timeLimit, float64(allowed.Time)))
		if e.Time == 0 {
			e.note("It needs more than the %s that its queue allows. Use a queue for longer jobs, or save checkpoints and go on in a second job.", allowed.Time)
		}
	}
	if allowed.Mem > 0 && e.Mem > allowed.Mem {
		e.Mem = job.Bytes(e.trimmed(memoryLimit, float64(allowed.Mem/job.MiB*job.MiB)))
		if e.Mem == 0 {
			e.note("It needs more than the %s of memory that its queue can give it. Use a queue with larger nodes.", allowed.Mem)
		}
	}
	if allowed.Cores > 0 && e.Cores > allowed.Cores && !e.hasFewerCores() {
		e.note("It wants %d cores, and its queue can give it %d. Give it no more threads than cores.", e.Cores, allowed.Cores)
		e.Cores = allowed.Cores
		if e.Cores <= e.Job.Cores {
			e.Cores = 0
		}
	}
}

// trimmed returns the queue's limit if that is a change and holds the runs, or else 0.
func (e *evaluation) trimmed(l limit, allowed float64) float64 {
	for _, run := range e.recent {
		if l.exceeds(run, allowed) {
			return 0
		}
	}
	if allowed == l.asked(&e.Job) {
		return 0
	}
	return allowed
}
