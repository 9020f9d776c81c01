package advice

import (
	"cmp"
	"maps"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/edit"
	"jobcoach/internal/site"
)

// queue returns the job's queue under its QOS. It is zero where neither is known.
func (e *evaluation) queue() site.Queue {
	if e.policy.Site == nil {
		return site.Queue{}
	}
	return e.policy.Site.Limits.For(e.queueName(), e.qosName())
}

// queueName is that of the default queue for a script that names none and has never run.
func (e *evaluation) queueName() string {
	if e.Job.Queue != "" || !e.isNew() {
		return e.Job.Queue
	}
	for name, q := range e.policy.Site.Limits.Queues {
		if q.Default {
			return name
		}
	}
	return ""
}

func (e *evaluation) qosName() string {
	if e.Job.ID != "" {
		return e.Job.QOS
	}
	named := ""
	if s := e.script(); s != nil {
		named = s.Submission.Options["qos"].Value
	}
	return cmp.Or(e.Job.QOS, named, e.latest.QOS)
}

// siteOfJob has the linter judge a script that names no queue by the one that its job ran in.
func (e *evaluation) siteOfJob(s *script.Script) *site.Site {
	if e.policy.Site == nil || s.Submission.Request.Queue != "" {
		return e.policy.Site
	}
	q, isKnown := e.policy.Site.Limits.Queues[e.Job.Queue]
	if !isKnown {
		return e.policy.Site
	}
	own := *e.policy.Site
	own.Limits.Queues = maps.Clone(own.Limits.Queues)
	for name, other := range own.Limits.Queues {
		other.Default = false
		own.Limits.Queues[name] = other
	}
	q.Default = true
	own.Limits.Queues[e.Job.Queue] = q
	return &own
}

// layout returns the request of the job's script, or of a stand-in for it.
func (e *evaluation) layout() directive.Request {
	if s := e.script(); s != nil {
		return s.Submission.Request
	}
	return edit.StandIn(e.policy.Scheduler, e.Job).Submission.Request
}

// nodesNow returns the nodes that the job has, or the fewest that it would get.
func (e *evaluation) nodesNow() int {
	if len(e.Job.Nodes) > 0 {
		return len(e.Job.Nodes)
	}
	nodes := max(e.layout().NodeCount(), 1)
	if most := e.queue().MostCores(site.Node{}, 1); most > 0 {
		nodes = max(nodes, job.CeilDiv(e.Job.Cores, most))
	}
	return nodes
}

// needOn returns what the next run needs of each of so many nodes.
func (e *evaluation) needOn(nodes int) site.Node {
	return site.Node{
		Cores: job.CeilDiv(cmp.Or(e.Cores, e.Job.CoresChosen()), nodes),
		Mem:   job.Bytes(e.NextMem().In(job.Bytes(nodes))),
		GPUs:  job.CeilDiv(cmp.Or(e.GPUs, e.Job.GPUs), nodes),
	}
}

// defaultMemory returns what the queue gives a script that asks for no memory. It is 0 if the
// last run had another amount, which then came from elsewhere.
func (e *evaluation) defaultMemory() job.Bytes {
	q, last := e.queue(), e.latest
	if e.Job.ID != "" || q.DefaultMemFor(1, 1) == 0 || q.WholeNodes {
		return 0
	}
	s := e.script()
	if s == nil || asksForMemory(s) {
		return 0
	}
	lastDefault := e.policy.Site.Limits.Queues[last.Queue].DefaultMemFor(last.Cores, last.Chunks())
	if last.Mem > 0 && last.Mem != lastDefault {
		return 0
	}
	cores := e.Job.Cores
	if cores == last.CoresChosen() {
		cores = last.Cores
	}
	return q.DefaultMemFor(max(cores, 1), max(s.Submission.Request.Nodes, 1))
}

func asksForMemory(s *script.Script) bool {
	return s.Submission.Has("mem", "mem-per-cpu", "mem-per-gpu", "pmem")
}

// edit returns the lines that make the recommendation in the job's queue.
func (e *evaluation) edit(s *script.Script) edit.Result {
	q, j := e.queue(), e.Job
	// Accounting may have no memory, while the default is enforced all the same.
	if j.Mem == 0 && e.script() != nil && !asksForMemory(s) {
		j.Mem = q.DefaultMemFor(j.Cores, j.Chunks())
	}
	queue := edit.Queue{MinNodes: q.MinNodes, WholeNodes: q.WholeNodes, MemPerCore: q.DefaultMemPerCore > 0}
	// A script without a launcher would otherwise be put on one node.
	if len(j.Nodes) > 1 && q.NodesHolding(e.needOn(1)) == 0 {
		queue.MinNodes = max(queue.MinNodes, cmp.Or(e.Nodes, len(j.Nodes)))
	}
	return edit.Request(s, j, e.Recommended, queue)
}

// withoutQueuesCores returns the job as its script asked for it, where the queue adds cores by itself.
func (e *evaluation) withoutQueuesCores(s *script.Script) job.Job {
	q, j, r := e.queue(), e.Job, s.Submission.Request
	asked := max(r.Cores, 1)
	addsCores := q.WholeNodes || q.MinNodes > max(r.Nodes, 1) || q.CoresForMem(j.Mem, j.Chunks()) > asked
	if !addsCores || j.Cores < asked {
		return j
	}
	j.Cores, j.CoresAsked = asked, 0
	if r.MemPerCore > 0 {
		j.Mem = r.Mem
	}
	return j
}

func (p Policy) isElsewhere(cluster string) bool {
	return p.SiteCluster != "" && cluster != "" && cluster != p.SiteCluster
}

// onCluster drops limits that are another cluster's, whose queues may have the same names.
func (p Policy) onCluster(name string) Policy {
	if p.Site != nil && p.isElsewhere(name) {
		p.Site = &site.Site{Additions: p.Site.Additions}
	}
	return p
}
