package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

var siteLimit = rule{
	id: "site-limit",
	why: `A request beyond a queue's limits is refused, or waits for ever. The rule needs the site's limits, from a site file or
		from the scheduler, and names the queues that would fit.`,
	bad:   "#SBATCH --partition=short --time=3-0\n./run",
	good:  "#SBATCH --partition=long --time=3-0\n./run",
	check: checkLimits,
}

// excess is one way in which a request is too large.
type excess struct {
	option directive.Option
	reason string
}

func checkLimits(s *analysis) []Finding {
	limits := s.site.Limits
	// Another cluster, or another server, has limits of its own.
	if s.Has("clusters") || strings.Contains(s.Request.Queue, "@") || directive.HoldsShellSyntax(s.Request.Queue) {
		return nil
	}
	if f, ok := s.checkQOS(); ok {
		return []Finding{f}
	}
	names := slices.Sorted(maps.Keys(limits.Queues))
	fitting := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.exceedsQueue(limits.Queues[name]) != nil })
	fix := "no queue fits; ask for less"
	if len(fitting) > 0 {
		fix = "ask for less, or use a queue that fits: " + text.Clip(strings.Join(fitting, ", "), 100)
	}
	chosen := strings.FieldsFunc(s.Request.Queue, func(r rune) bool { return r == ',' })
	if len(chosen) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !limits.Queues[name].Default })
		if len(chosen) == 0 || limits.RoutesJobs {
			chosen = names
		}
	}
	for _, name := range chosen {
		// A PBS reservation is a queue that comes and goes.
		mayBeReservation := !s.isSlurm() && strings.Trim(name[min(1, len(name)):], "0123456789") == ""
		if _, known := limits.Queues[name]; !known && len(names) > 0 && !limits.RoutesJobs && !mayBeReservation {
			if near, ok := text.Nearest(name, names); ok {
				fix = "did you mean " + near + "?"
			}
			return []Finding{newFinding(Error, s.Options["partition"].Span, fmt.Sprintf("there is no queue %q", text.Clip(name, 40)),
				strings.TrimPrefix(fix, "ask for less, or "))}
		} else if !known || slices.Contains(fitting, name) {
			return nil
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	m := s.exceedsQueue(limits.Queues[chosen[0]])
	return []Finding{newFinding(Error, m.option.Span, fmt.Sprintf("queue %s %s", chosen[0], m.reason), fix)}
}

func (s *analysis) checkQOS() (Finding, bool) {
	o := s.Options["qos"]
	all := s.site.Limits.QOS
	qos, known := all[strings.ToLower(o.Value)]
	switch {
	case o.Name == "" || len(all) == 0 || directive.HoldsShellSyntax(o.Value) || strings.Contains(o.Value, ","):
		return Finding{}, false
	case !known:
		return newFinding(Error, o.Span, fmt.Sprintf("there is no QOS %q", text.Clip(o.Value, 40)),
			"choose from "+text.Clip(strings.Join(slices.Sorted(maps.Keys(all)), ", "), 100)), true
	}
	m := s.overTotals(site.Queue{MaxTime: qos.MaxTime, MaxCores: qos.MaxCores})
	if m == nil {
		return Finding{}, false
	}
	return newFinding(Error, m.option.Span, fmt.Sprintf("QOS %s %s", o.Value, m.reason), "ask for less, or use another QOS"), true
}

func (s *analysis) overTotals(q site.Queue) *excess {
	r := s.Request
	switch {
	case q.MaxTime > 0 && (r.Time == job.Unlimited || r.Time.Duration() > q.MaxTime) && !s.Has("time-min"):
		return &excess{s.First("time", "walltime"), fmt.Sprintf("allows at most %s, and the job asks for %s", job.Seconds(q.MaxTime/time.Second), r.Time)}
	case q.MaxNodes > 0 && r.Nodes > q.MaxNodes:
		return &excess{s.First("nodes", "select"), fmt.Sprintf("allows at most %s, and the job asks for %d", text.Count(q.MaxNodes, "node"), r.Nodes)}
	case q.MaxCores > 0 && r.Cores > q.MaxCores:
		return &excess{s.First(directive.CoreOptions...), fmt.Sprintf("allows at most %s, and the job asks for %d", text.Count(q.MaxCores, "core"), r.Cores)}
	case q.MaxMem > 0 && r.Mem > q.MaxMem:
		return &excess{s.First("mem", "mem-per-cpu", "pmem"), fmt.Sprintf("allows at most %s, and the job asks for %s", q.MaxMem, r.Mem)}
	}
	return nil
}

// exceedsQueue returns nil if the job can run in a queue.
func (s *analysis) exceedsQueue(q site.Queue) *excess {
	if s.site.Limits.QOS[s.Options["qos"].Value].LiftsLimits || s.Has("reservation") {
		q.MaxTime, q.MaxNodes = 0, 0
	}
	m := s.overTotals(q)
	if m != nil {
		return m
	}
	for _, node := range q.Nodes {
		m = s.exceedsNode(node)
		if m == nil {
			break
		}
	}
	return m
}

// minOnNode returns what must fit on a single node, however the job is spread.
func (s *analysis) minOnNode() (cores, gpus int, memory job.Bytes) {
	r := s.Request
	cores = max(r.CoresPerTask, 1)
	nodes := r.NodeCount()
	switch {
	case r.FirstNodeCores > 0:
		cores = r.FirstNodeCores
		gpus = r.GPUs / max(r.Nodes, 1)
	case nodes > 0 && !strings.ContainsAny(s.Options["nodes"].Value, "-,"):
		cores = max(cores, (r.Cores+nodes-1)/nodes)
		// Without a count of nodes, --gpus may be spread over several.
		if r.Nodes > 0 || r.Tasks == 1 || !s.Has("gpus") {
			gpus = (r.GPUs + nodes - 1) / nodes
		}
	case s.Has("gres", "gpus-per-node"):
		gpus = r.GPUs / max(r.Nodes, 1)
	}
	memory = max(r.MemPerNode, r.MemPerCore*job.Bytes(min(cores, 4096)))
	if r.OneNode() {
		memory = max(memory, r.Mem)
	}
	return cores, max(gpus, min(r.GPUs, 1)), memory
}

func (s *analysis) exceedsNode(n site.Node) *excess {
	cores, gpus, memory := s.minOnNode()
	option := s.First(gpuOptions...)
	parts := strings.Split(strings.TrimPrefix(strings.Split(option.Value, ",")[0], "gpu:"), ":")
	namesType := len(parts) == 2 && (option.Name != "gres" || strings.HasPrefix(option.Value, "gpu:"))
	switch kind := parts[0]; {
	case n.Cores > 0 && cores > n.Cores && !s.Has("overcommit"):
		return &excess{s.First(directive.CoreOptions...), fmt.Sprintf("has nodes of %s, and the job needs %d on one", text.Count(n.Cores, "core"), cores)}
	case n.Mem > 0 && memory > n.Mem:
		return &excess{s.First("mem", "mem-per-cpu", "mem-per-gpu", "pmem"), fmt.Sprintf("has nodes of %s, and the job needs %s on one", n.Mem, memory)}
	case gpus > n.GPUs && n.GPUs == 0:
		return &excess{option, "has no GPUs"}
	case gpus > n.GPUs:
		return &excess{option, fmt.Sprintf("has nodes of %s, and the job needs %d on one", text.Count(n.GPUs, "GPU"), gpus)}
	case gpus > 0 && namesType && len(n.GPUTypes) > 0 && !slices.Contains(n.GPUTypes, kind):
		return &excess{option, fmt.Sprintf("has no GPU of type %s, only %s", kind, strings.Join(n.GPUTypes, ", "))}
	}
	return nil
}
