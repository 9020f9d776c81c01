package site

import (
	"cmp"
	"time"

	"jobcoach/internal/job"
)

// Queue is a partition or queue. Its minima and maxima are for one job.
type Queue struct {
	Default    bool          `yaml:"default"`
	MinTime    time.Duration `yaml:"min_time"`
	MaxTime    time.Duration `yaml:"max_time"`
	MaxCPUTime time.Duration `yaml:"max_cpu_time"`
	MinNodes   int           `yaml:"min_nodes"`
	MaxNodes   int           `yaml:"max_nodes"`
	MinCores   int           `yaml:"min_cores"`
	MaxCores   int           `yaml:"max_cores"`
	MinMem     job.Bytes     `yaml:"min_mem"`
	MaxMem     job.Bytes     `yaml:"max_mem"`
	MinGPUs    int           `yaml:"min_gpus"`
	MaxGPUs    int           `yaml:"max_gpus"`

	MaxCoresPerNode int       `yaml:"max_cores_per_node"`
	MaxMemPerNode   job.Bytes `yaml:"max_mem_per_node"`
	// QOSCoresPerNode is set by Under. Slurm holds it against a job's cores on its fewest nodes.
	QOSCoresPerNode int
	// A job that asks for more than MaxMemPerCore is not refused, but given more cores.
	MaxMemPerCore job.Bytes `yaml:"max_mem_per_core"`
	// The defaults are for a job that asks for no memory. The first that is set holds.
	DefaultMem        job.Bytes `yaml:"default_mem"`
	DefaultMemPerNode job.Bytes `yaml:"default_mem_per_node"`
	DefaultMemPerCore job.Bytes `yaml:"default_mem_per_core"`
	// WholeNodes says that a job gets all of each of its nodes, whatever it asks for.
	WholeNodes bool `yaml:"whole_nodes"`

	NodeCount int `yaml:"node_count"`
	// QOS is one whose limits hold for all jobs of the queue.
	QOS string `yaml:"qos"`
	// Nodes lists each kind of node once.
	Nodes []Node `yaml:"nodes"`
}

// DefaultMemFor returns what a job gets that asks for no memory, or 0 if that is not known.
func (q Queue) DefaultMemFor(cores, nodes int) job.Bytes {
	return cmp.Or(q.DefaultMem, times(q.DefaultMemPerNode, nodes), times(q.DefaultMemPerCore, cores))
}

// CoresForMem returns the fewest cores that come with so much memory, shared evenly
// among nodes. It is 0 where memory takes no cores.
func (q Queue) CoresForMem(total job.Bytes, nodes int) int {
	if q.MaxMemPerCore <= 0 || total <= 0 {
		return 0
	}
	const maxCores = 1 << 24
	each := total.In(job.Bytes(nodes))
	return nodes * int(min(job.Bytes(each).In(q.MaxMemPerCore), maxCores))
}

func times(size job.Bytes, count int) job.Bytes {
	return job.Bytes(min(float64(size)*float64(count), 1<<60))
}

// QOSFor merges the limits on size of a job's QOS and of its queue's. As in Slurm, each
// comes from the first that sets it, even where the other is tighter.
func (l Limits) QOSFor(queue, qos string) QOS {
	own := l.QOS[qos]
	first, second := l.QOS[l.Queues[queue].QOS], own
	if own.OverridesQueue {
		first, second = second, first
	}
	return QOS{
		MaxTime:  cmp.Or(first.MaxTime, second.MaxTime),
		MinNodes: cmp.Or(first.MinNodes, second.MinNodes), MaxNodes: cmp.Or(first.MaxNodes, second.MaxNodes),
		MinCores: cmp.Or(first.MinCores, second.MinCores), MaxCores: cmp.Or(first.MaxCores, second.MaxCores),
		MinMem: cmp.Or(first.MinMem, second.MinMem), MaxMem: cmp.Or(first.MaxMem, second.MaxMem),
		MinGPUs: cmp.Or(first.MinGPUs, second.MinGPUs), MaxGPUs: cmp.Or(first.MaxGPUs, second.MaxGPUs),
		MaxCoresPerNode: cmp.Or(first.MaxCoresPerNode, second.MaxCoresPerNode),
		MaxMemPerNode:   cmp.Or(first.MaxMemPerNode, second.MaxMemPerNode),
		PerUser:         first.PerUser.Or(second.PerUser), PerAccount: first.PerAccount.Or(second.PerAccount), Together: first.Together.Or(second.Together),
		LiftsLimits: own.LiftsLimits, LiftsMinNodes: own.LiftsMinNodes,
	}
}

// For returns a queue with all the limits that hold for a job there under a QOS.
func (l Limits) For(queue, qos string) Queue { return l.Queues[queue].Under(l.QOSFor(queue, qos)) }

// Under returns the queue as a QOS lifts and tightens its limits.
func (q Queue) Under(qos QOS) Queue {
	if qos.LiftsLimits {
		q.MaxTime, q.MaxNodes = 0, 0
	}
	if qos.LiftsMinNodes {
		q.MinNodes = 0
	}
	q.MinNodes = max(q.MinNodes, qos.MinNodes)
	q.MinCores = max(q.MinCores, qos.MinCores)
	q.MinMem = max(q.MinMem, qos.MinMem)
	q.MinGPUs = max(q.MinGPUs, qos.MinGPUs)
	q.MaxTime = Tightest(q.MaxTime, qos.MaxTime)
	q.MaxNodes = Tightest(q.MaxNodes, qos.MaxNodes)
	q.MaxCores = Tightest(q.MaxCores, qos.MaxCores)
	q.MaxMem = Tightest(q.MaxMem, qos.MaxMem)
	q.MaxGPUs = Tightest(q.MaxGPUs, qos.MaxGPUs)
	q.MaxCoresPerNode = Tightest(q.MaxCoresPerNode, qos.MaxCoresPerNode)
	q.QOSCoresPerNode = qos.MaxCoresPerNode
	q.MaxMemPerNode = Tightest(q.MaxMemPerNode, qos.MaxMemPerNode)
	// No one job can have more than several may have together.
	for _, shared := range []Amounts{qos.PerUser, qos.PerAccount, qos.Together} {
		q.MaxCores, q.MaxMem = Tightest(q.MaxCores, shared.Cores), Tightest(q.MaxMem, shared.Mem)
		q.MaxGPUs, q.MaxNodes = Tightest(q.MaxGPUs, shared.GPUs), Tightest(q.MaxNodes, shared.Nodes)
	}
	return q
}

// Tightest returns the lowest of some maxima, of which 0 is no limit.
func Tightest[T ~int | ~int64](limits ...T) (tightest T) {
	for _, limit := range limits {
		if limit > 0 && (tightest == 0 || limit < tightest) {
			tightest = limit
		}
	}
	return tightest
}
