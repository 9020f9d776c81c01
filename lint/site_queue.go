package lint

import (
	"cmp"
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// isForElsewhere is true of a job for another cluster or server, which has limits of its own.
func (s *analysis) isForElsewhere() bool {
	return s.Has("clusters") || strings.Contains(s.Request.Queue, "@") || directive.HoldsShellSyntax(s.Request.Queue)
}

// hasOpenQOS is true where the job names a QOS, but not which.
func (s *analysis) hasOpenQOS() bool {
	named := s.Options["qos"].Value
	return directive.HoldsShellSyntax(named) || strings.Contains(named, ",")
}

// qosIn returns the limits that QOSs set in a queue. The job's own counts only if it names it, or its user's default is known.
func (s *analysis) qosIn(queue string) site.QOS {
	limits := s.site.Limits
	if s.hasOpenQOS() {
		return site.QOS{}
	}
	if s.Has("qos") {
		return limits.QOSFor(queue, strings.ToLower(s.Options["qos"].Value))
	}
	if usual := s.defaultQOS(); usual != "" && !limits.RoutesJobs && len(limits.Users[s.opts.User].Accounts) > 0 {
		return limits.QOSFor(queue, usual)
	}
	usual := limits.QOS[cmp.Or(s.defaultQOS(), "normal")]
	var qos site.QOS
	if !usual.OverridesQueue {
		qos = limits.QOSFor(queue, "")
	}
	qos.LiftsLimits, qos.LiftsMinNodes = usual.LiftsLimits, usual.LiftsMinNodes
	return qos
}

// limitsIn returns a queue with all the limits that the job would meet there.
func (s *analysis) limitsIn(queue string) site.Queue {
	q := s.site.Limits.Queues[queue]
	if s.Has("reservation") {
		q.MaxTime, q.MaxNodes = 0, 0
	}
	return q.Under(s.qosIn(queue))
}

// queue returns the limits of the one queue that the job will land in, or else none.
func (s *analysis) queue() site.Queue {
	return s.ownQueue.get(func() site.Queue {
		names := s.possibleQueues()
		if len(names) != 1 || s.isForElsewhere() {
			return site.Queue{}
		}
		return s.limitsIn(names[0])
	})
}

// coresWithMemory returns the cores that Slurm gives the job under MaxMemPerCPU, or 0 where that plays no part.
func (s *analysis) coresWithMemory() int {
	q, r := s.queue(), s.Request
	switch {
	case q.MaxMemPerCore == 0 || q.WholeNodes || r.CoresOpen:
		return 0
	case r.MemPerCore > 0:
		return max(r.Cores, 1) * q.CoresForMem(r.MemPerCore, 1)
	}
	return q.CoresForMem(r.Mem, max(r.NodeCount(), 1))
}

// mayGetMoreCores is true where the job may have cores that it did not ask for.
func (s *analysis) mayGetMoreCores() bool {
	return s.Request.CoresOpen || s.queue().WholeNodes || s.coresWithMemory() > max(s.Request.Cores, 1)
}

// threadsPerCore returns how many of the job's CPUs may share a physical core.
func (s *analysis) threadsPerCore() int {
	threads := 1
	if strings.Contains(s.Options["hint"].Value, "nomultithread") || s.Options["threads-per-core"].Value == "1" || s.isForElsewhere() {
		return threads
	}
	for _, name := range s.possibleQueues() {
		for _, n := range s.site.Limits.Queues[name].Nodes {
			threads = max(threads, n.ThreadsPerCore)
		}
	}
	return threads
}

// physical returns the cores that a count of the scheduler's CPUs comes to.
func (s *analysis) physical(cpus int) int { return job.CeilDiv(cpus, s.threadsPerCore()) }

// fewestCores returns the smallest request that has a core for each busy thread, and that the queue
// gives as asked. It is 0 if that is no smaller than the job's.
func (s *analysis) fewestCores(busy int) int {
	q, r := s.queue(), s.Request
	cores := busy
	if busy > 1 {
		cores *= s.threadsPerCore()
	}
	nodes := max(q.MinNodes, 1)
	cores = max(cores, q.MinCores, nodes, q.CoresForMem(r.Mem, nodes))
	if q.WholeNodes {
		each := job.CeilDiv(r.Cores, max(r.NodeCount(), 1))
		if r.NodeCount() == 0 {
			each = cmp.Or(q.MostCores(site.Node{}, 1), r.Cores)
		}
		cores = max(job.CeilDiv(cores, each), nodes) * each
	}
	if cores >= r.Cores {
		return 0
	}
	return cores
}

// fewerCoresFix words the request of fewestCores, or is "".
func (s *analysis) fewerCoresFix(busy int) string {
	cores := s.fewestCores(busy)
	switch r := s.Request; {
	case cores == 0:
		return ""
	case s.queue().WholeNodes && r.NodeCount() > 1:
		return "ask for only " + text.Count(cores/job.CeilDiv(r.Cores, r.NodeCount()), "node")
	}
	return "ask for only " + text.Count(cores, "core") + s.keepDefaultMemory(cores)
}

// keepDefaultMemory continues a fix that lowers the cores of a job whose memory comes with them by default.
func (s *analysis) keepDefaultMemory(cores int) string {
	q, r := s.queue(), s.Request
	have := q.DefaultMemFor(r.Cores, 1)
	switch {
	case s.Has(memoryOptions...) || have == q.DefaultMemFor(cores, 1):
		return ""
	case q.CoresForMem(have, 1) > cores || q.MaxMemPerNode > 0 && have > q.MaxMemPerNode:
		return fmt.Sprintf(" (if %s will do, since its %s come with the cores)", q.DefaultMemFor(cores, 1), have)
	case !s.isSlurm():
		return fmt.Sprintf(" (and pmem=%s to keep the memory)", s.Dialect.Size(have/job.Bytes(cores)))
	case r.OneNode() || cores == 1:
		return fmt.Sprintf(" (and --mem=%s to keep the memory)", s.Dialect.Size(have))
	}
	return fmt.Sprintf(" (and --mem-per-cpu=%s to keep the memory)", s.Dialect.Size(have/job.Bytes(cores)))
}

// memOnNode returns the most memory that the script's own node can have, by its request or the queue's default.
func (s *analysis) memOnNode() job.Bytes {
	q, r := s.queue(), s.Request
	// A plug-in or a default for each GPU may give another amount.
	isDefaultOpen := s.site.Limits.RoutesJobs || r.GPUs > 0 || s.mayGetMoreCores() || r.Packed
	if s.Has(memoryOptions...) || s.Has("hint", "threads-per-core") || isDefaultOpen {
		return r.MemOnNode()
	}
	threads := s.threadsPerCore()
	return q.DefaultMemFor(job.CeilDiv(r.MaxCoresOnNode(), threads)*threads, 1)
}

// orElse joins the ways to fix a finding, of which some may be "".
func orElse(ways ...string) string {
	var given []string
	for _, way := range ways {
		if way != "" {
			given = append(given, way)
		}
	}
	return strings.Join(given, ", or ")
}
