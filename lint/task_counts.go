package lint

import (
	"fmt"
	"strconv"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// taskCountConflicts finds counts that the scheduler accepts, although the job cannot get them all.
func (s *analysis) taskCountConflicts() []Finding {
	if !s.isAsIntended(coreOptions...) {
		return nil
	}
	if !s.isSlurm() {
		return s.ranksAboveChunk()
	}
	r := s.Request
	tasks, nodes, perNode := s.Options["ntasks"], s.Options["nodes"], s.Options["ntasks-per-node"]
	// A smaller count on the command line is a deliberate override.
	isRival := func(o directive.Option) bool { return tasks.Name != "" && o.Name != "" && o.Origin >= tasks.Origin }
	if asked, _ := strconv.Atoi(nodes.Value); isRival(nodes) && r.Tasks > 0 && asked > r.Tasks {
		return []Finding{newFinding(Warning, tasks.Span,
			fmt.Sprintf("%s counts the whole job, so Slurm cuts %s down to %s", tasks, nodes, text.Count(r.Tasks, "node")),
			fmt.Sprintf("for that many on each node write --ntasks-per-node=%d, or ask for fewer nodes", r.Tasks))}
	}
	room := max(r.NodeCount(), 1) * r.TasksPerNode
	if !isRival(perNode) || job.CeilDiv(r.Tasks, max(r.NodeCount(), 1)) >= r.TasksPerNode {
		return nil
	}
	// As a maximum the option does no harm, unless the rest of the job is sized by it.
	isSizedByIt := r.Tasks == r.NodeCount() || r.GPUs == room || s.Mentions("SLURM_NTASKS_PER_NODE")
	return []Finding{newFinding(noteIf(!isSizedByIt && r.Tasks*2 > room, Warning), tasks.Span,
		fmt.Sprintf("%s wins over %s, so the job has %s, not %d", tasks, perNode, text.Count(r.Tasks, "task"), room),
		"keep the one that you mean, and drop the other")}
}

// ranksAboveChunk allows for two ranks to a core, as sites with hardware threads advise.
func (s *analysis) ranksAboveChunk() []Finding {
	ranks, cores := s.Options["mpiprocs"], s.Options["ncpus"]
	n, _ := strconv.Atoi(ranks.Value)
	each, _ := strconv.Atoi(cores.Value)
	if len(s.Chunks) != 1 || each == 0 || n <= each || n == 2*each {
		return nil
	}
	return []Finding{newFinding(Warning, ranks.Span,
		fmt.Sprintf("%s starts %d ranks in each chunk, which has %s", ranks, n, text.Count(each, "core")), "make mpiprocs no larger than ncpus")}
}
