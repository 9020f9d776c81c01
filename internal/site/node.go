package site

import (
	"math"
	"slices"

	"jobcoach/internal/job"
)

// Node is a kind of node, or what a job needs of one. A kind without GPUs has none.
type Node struct {
	Cores    int       `yaml:"cores"`
	Mem      job.Bytes `yaml:"mem"`
	GPUs     int       `yaml:"gpus"`
	GPUTypes []string  `yaml:"gpu_types"`
	// ThreadsPerCore is above 1 where each of Cores is a hardware thread.
	ThreadsPerCore int `yaml:"threads_per_core"`
	// Count is how many the queue has, or 0 if that is not known.
	Count int `yaml:"count"`
}

// Holds reports whether a node has room for a need. An unknown size is no limit.
func (n Node) Holds(need Node) bool {
	hasCores := n.Cores == 0 || need.Cores <= n.Cores
	hasMem := n.Mem == 0 || need.Mem <= n.Mem
	return hasCores && hasMem && need.GPUs <= n.GPUs
}

// AddNode lists a kind of node, or adds to its count.
func (q *Queue) AddNode(n Node) {
	i := slices.IndexFunc(q.Nodes, func(has Node) bool {
		hasSameGPUs := has.GPUs == n.GPUs && slices.Equal(has.GPUTypes, n.GPUTypes)
		return has.Cores == n.Cores && has.ThreadsPerCore == n.ThreadsPerCore && has.Mem == n.Mem && hasSameGPUs
	})
	if i < 0 {
		q.Nodes = append(q.Nodes, n)
		return
	}
	q.Nodes[i].Count += n.Count
}

// UsableNodes returns the most that a job may have of each kind of node.
func (q Queue) UsableNodes() []Node {
	kinds := slices.Clone(q.Nodes)
	if len(kinds) == 0 {
		kinds = []Node{{GPUs: math.MaxInt32}}
	}
	for i := range kinds {
		n := &kinds[i]
		n.Cores = Tightest(n.Cores, q.MaxCoresPerNode)
		n.Mem = Tightest(n.Mem, q.MaxMemPerNode, times(q.MaxMemPerCore, n.Cores))
	}
	return kinds
}

// NodesHolding counts the nodes that have room for a need. A kind of unknown count has plenty.
func (q Queue) NodesHolding(need Node) (count int) {
	for _, n := range q.UsableNodes() {
		switch {
		case !n.Holds(need):
		case n.Count == 0:
			return math.MaxInt32
		default:
			count += n.Count
		}
	}
	return count
}

// MostMem returns the most memory that a job can have on each of so many nodes, beside
// the rest of its need. It is 0 if that is not known.
func (q Queue) MostMem(need Node, nodes int) (most job.Bytes) {
	for _, n := range q.UsableNodes() {
		need.Mem = n.Mem
		switch {
		case !n.Holds(need):
		case n.Mem == 0:
			return 0
		case q.NodesHolding(need) >= nodes:
			most = max(most, n.Mem)
		}
	}
	return most
}

// MostCores is like MostMem.
func (q Queue) MostCores(need Node, nodes int) (most int) {
	for _, n := range q.UsableNodes() {
		need.Cores = n.Cores
		switch {
		case !n.Holds(need):
		case n.Cores == 0:
			return 0
		case q.NodesHolding(need) >= nodes:
			most = max(most, n.Cores)
		}
	}
	return most
}
