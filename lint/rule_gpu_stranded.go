package lint

import (
	"fmt"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

var gpusStranded = rule{
	id: "gpus-stranded",
	why: `A job that takes one of a node's GPUs and most of its cores or memory leaves the other GPUs with nothing to run on.
		The rule needs the site's nodes. It speaks above one and a half times the GPUs' share, and only as a note, since the
		job may need what it asks for.`,
	bad:   "#SBATCH --partition=gpu --gpus=1 --cpus-per-task=30\n./run",
	good:  "#SBATCH --partition=gpu --gpus=1 --cpus-per-task=8\n./run",
	check: checkStrandedGPUs,
}

func checkStrandedGPUs(s *analysis) []Finding {
	r := s.Request
	mayBeUneven := r.NodeCount() == 0 || len(s.Chunks) > 1 || s.Heterogeneous
	if r.GPUs == 0 || mayBeUneven || s.isForElsewhere() || s.Has("exclusive") {
		return nil
	}
	need := s.minOnNode()
	need.GPUs = job.CeilDiv(r.GPUs, r.NodeCount())
	var least site.Stranding
	for _, name := range s.possibleQueues() {
		q := s.limitsIn(name)
		if q.NodesHolding(need) == 0 {
			continue
		}
		stranded := q.Stranded(need, s.GPUType())
		if stranded.GPUs == 0 {
			return nil
		}
		if least.GPUs == 0 || stranded.GPUs < least.GPUs {
			least = stranded
		}
	}
	if least.GPUs == 0 {
		return nil
	}
	option := s.First(memoryOptions...)
	taken := fmt.Sprintf("%s of a node's %s", need.Mem, least.Node.Mem)
	share := (least.MemOfOneGPU * job.Bytes(need.GPUs)).String()
	if least.ByCores {
		option = s.First(append([]string{"cpus-per-gpu"}, directive.CoreOptions...)...)
		taken = fmt.Sprintf("%d of a node's %d cores", need.Cores, least.Node.Cores)
		share = text.Count(least.CoresOfOneGPU*need.GPUs, "core")
	}
	if least.ByCores && least.ByMem {
		share += " and " + (least.MemOfOneGPU * job.Bytes(need.GPUs)).String()
	}
	return []Finding{newFinding(Note, option.Span,
		fmt.Sprintf("the job takes %s with %d of its %d GPUs, which leaves too little for %d more", taken, need.GPUs, least.Node.GPUs, least.GPUs),
		"unless it needs them, ask for about "+share)}
}
