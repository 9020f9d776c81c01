package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// minOnNode returns what must fit on some one node, however the job is spread.
func (s *analysis) minOnNode() site.Node {
	r := s.Request
	need := site.Node{Cores: max(r.CoresPerTask, 1)}
	nodes := r.NodeCount()
	switch {
	case r.FirstNodeCores > 0:
		need.Cores = r.FirstNodeCores
		need.GPUs = r.GPUs / max(r.Nodes, 1)
	case nodes > 0 && !strings.ContainsAny(s.Options["nodes"].Value, "-,"):
		need.Cores = max(need.Cores, job.CeilDiv(r.Cores, nodes))
		// Without a count of nodes, --gpus may be spread over several.
		if r.Nodes > 0 || r.Tasks == 1 || !s.Has("gpus") {
			need.GPUs = job.CeilDiv(r.GPUs, nodes)
		}
	case s.Has("gres", "gpus-per-node"):
		need.GPUs = r.GPUs / max(r.Nodes, 1)
	}
	need.GPUs = max(need.GPUs, min(r.GPUs, 1))
	need.Mem = max(r.MemPerNode, r.MemPerCore*job.Bytes(min(need.Cores, 4096)))
	if r.OneNode() {
		need.Mem = max(need.Mem, r.Mem)
	}
	if s.Has("overcommit") {
		need.Cores = 1
	}
	return need
}

// nodeNeeds has an entry for each kind of chunk, since each may go to another kind of node.
func (s *analysis) nodeNeeds() []site.Node {
	if len(s.Chunks) < 2 {
		return []site.Node{s.minOnNode()}
	}
	var needs []site.Node
	for _, c := range s.Chunks {
		needs = append(needs, site.Node{Cores: c.Cores, Mem: c.Mem, GPUs: c.GPUs})
	}
	return needs
}

func (s *analysis) aboveMaximumsPerNode(q site.Queue) *misfit {
	for _, need := range s.nodeNeeds() {
		switch {
		case q.MaxCoresPerNode > 0 && need.Cores > q.MaxCoresPerNode:
			return &misfit{option: s.First(directive.CoreOptions...),
				reason: fmt.Sprintf("gives at most %s of a node, and the job needs %d on one", text.Count(q.MaxCoresPerNode, "core"), need.Cores)}
		case q.MaxMemPerNode > 0 && need.Mem > q.MaxMemPerNode:
			return &misfit{option: s.First(memoryOptions...),
				reason: fmt.Sprintf("gives at most %s of a node, and the job needs %s on one", q.MaxMemPerNode, need.Mem)}
		}
	}
	onFewest := job.CeilDiv(s.Request.Cores, max(s.Request.NodeCount(), s.Request.Nodes, q.MinNodes, 1))
	if q.QOSCoresPerNode > 0 && onFewest > q.QOSCoresPerNode && !s.Has("overcommit") {
		return &misfit{option: s.First(directive.CoreOptions...),
			reason: fmt.Sprintf("gives at most %s of a node, and the job names too few nodes for its %d", text.Count(q.QOSCoresPerNode, "core"), s.Request.Cores)}
	}
	// --mem=0 asks for all of a node's memory.
	isAboveLimit := func(n site.Node) bool { return n.Mem > q.MaxMemPerNode }
	allAreAbove := len(q.Nodes) > 0 && len(filter(q.Nodes, isAboveLimit)) == len(q.Nodes)
	if o := s.Options["mem"]; s.isSlurm() && o.Value == "0" && q.MaxMemPerNode > 0 && allAreAbove {
		return &misfit{option: o, reason: fmt.Sprintf("gives at most %s of a node, and the job asks for all of its memory", q.MaxMemPerNode)}
	}
	return nil
}

func (s *analysis) misfitOfNodes(q site.Queue) *misfit {
	if len(q.Nodes) == 0 {
		return nil
	}
	for _, need := range s.nodeNeeds() {
		if m := s.misfitOfKinds(q, need); m != nil {
			return m
		}
	}
	return s.tooFewNodes(q)
}

// misfitOfKinds narrows the kinds of node down by one resource after another, and
// describes the best of those that were left.
func (s *analysis) misfitOfKinds(q site.Queue, need site.Node) *misfit {
	kinds, m := s.kindsWithGPUs(q.Nodes, need.GPUs)
	if m != nil {
		return m
	}
	which := "nodes"
	if len(kinds) < len(q.Nodes) {
		which = "GPU nodes"
	}
	largest := slices.MaxFunc(kinds, func(a, b site.Node) int { return cmp.Compare(a.Cores, b.Cores) })
	withCores := filter(kinds, func(n site.Node) bool { return n.Cores == 0 || n.Cores >= need.Cores })
	if len(withCores) == 0 {
		return &misfit{option: s.First(directive.CoreOptions...),
			reason: fmt.Sprintf("has %s of %s, and the job needs %d on one", which, text.Count(largest.Cores, "core"), need.Cores)}
	}
	q.Nodes = withCores
	if q.NodesHolding(site.Node{Mem: need.Mem}) > 0 {
		return nil
	}
	most := q.MostMem(site.Node{}, 1)
	reason := fmt.Sprintf("has %s of %s, and the job needs %s on one", which, most, need.Mem)
	switch {
	case !slices.ContainsFunc(withCores, func(n site.Node) bool { return n.Mem == most }):
		reason = fmt.Sprintf("gives at most %s with all the cores of a node, and the job needs %s on one", most, need.Mem)
	case len(withCores) < len(kinds):
		reason = fmt.Sprintf("has at most %s on %s with %s, and the job needs %s on one", most, which, text.Count(need.Cores, "core"), need.Mem)
	}
	return &misfit{option: s.First(memoryOptions...), reason: reason}
}

func (s *analysis) kindsWithGPUs(kinds []site.Node, gpus int) ([]site.Node, *misfit) {
	if gpus == 0 {
		return kinds, nil
	}
	option := s.First(gpuOptions...)
	kinds = filter(kinds, func(n site.Node) bool { return n.GPUs > 0 })
	if len(kinds) == 0 {
		return nil, &misfit{option: option, reason: "has no GPUs"}
	}
	parts := strings.Split(strings.TrimPrefix(strings.Split(option.Value, ",")[0], "gpu:"), ":")
	if namesType := len(parts) == 2 && (option.Name != "gres" || strings.HasPrefix(option.Value, "gpu:")); namesType {
		var types []string
		for _, n := range kinds {
			types = append(types, n.GPUTypes...)
		}
		slices.Sort(types)
		kinds = filter(kinds, func(n site.Node) bool { return len(n.GPUTypes) == 0 || slices.Contains(n.GPUTypes, parts[0]) })
		if len(kinds) == 0 {
			return nil, &misfit{option: option, reason: fmt.Sprintf("has no GPU of type %s, only %s", parts[0], strings.Join(slices.Compact(types), ", "))}
		}
	}
	most := slices.MaxFunc(kinds, func(a, b site.Node) int { return cmp.Compare(a.GPUs, b.GPUs) }).GPUs
	if gpus > most {
		return nil, &misfit{option: option, reason: fmt.Sprintf("has nodes of %s, and the job needs %d on one", text.Count(most, "GPU"), gpus)}
	}
	return filter(kinds, func(n site.Node) bool { return n.GPUs >= gpus }), nil
}

// tooFewNodes counts the nodes that have what each node of a Slurm job needs. Chunks of PBS may share a node.
func (s *analysis) tooFewNodes(q site.Queue) *misfit {
	r := s.Request
	if !s.isSlurm() || r.Nodes < 2 || s.Has("overcommit") {
		return nil
	}
	each := site.Node{Cores: max(r.CoresPerTask, 1), Mem: r.MemPerNode}
	if !s.Has("ntasks") {
		each.Cores *= max(r.TasksPerNode, 1)
	}
	if s.Has("gres", "gpus-per-node") && !s.Has("gpus", "gpus-per-task") {
		each.GPUs = r.GPUs / r.Nodes
	}
	have := q.NodesHolding(each)
	if have >= r.Nodes {
		return nil
	}
	return &misfit{option: s.Options["nodes"], reason: fmt.Sprintf("has only %s of that size, and the job asks for %d", text.Count(have, "node"), r.Nodes)}
}

func filter(kinds []site.Node, keep func(site.Node) bool) []site.Node {
	return slices.DeleteFunc(slices.Clone(kinds), func(n site.Node) bool { return !keep(n) })
}
