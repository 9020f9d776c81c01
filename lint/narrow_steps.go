package lint

import (
	"fmt"

	"jobcoach/internal/script"
	"jobcoach/internal/text"
)

// narrowSteps finds a job whose every step has srun hold it to a few of its cores, whatever the program could use.
func (s *analysis) narrowSteps() []Finding {
	r := s.Request
	if !s.Trace.Complete || r.CoresPerTask < minCoresToReadCode || !s.isAsIntended(coreOptions...) {
		return nil
	}
	var widest script.Count
	for _, run := range s.Runs {
		if isMinor(run) {
			continue
		}
		l := run.Launch
		setsCores := l != nil && l.Name == "srun" && l.CoresPerRank.Known && l.CoresPerRank.N > 0
		if !setsCores || run.Job != 0 {
			return nil
		}
		_, choosesBinding := script.Flag(l.Args, "--cpu-bind", "--cpu_bind", "--whole")
		if ranks, known := ranksOf(run, r); choosesBinding || !known || ranks > r.Ranks() {
			return nil
		}
		if l.CoresPerRank.N > widest.N {
			widest = l.CoresPerRank
		}
	}
	// Half of the CPUs may be all the physical cores.
	if widest.N == 0 || 2*widest.N >= r.CoresPerTask {
		return nil
	}
	return []Finding{newFinding(noteIf(mayNeedCoresForMemory(r), Warning), widest.Word.Span,
		fmt.Sprintf("%s holds each task to %s of the %d that the job asks for", formatCount(widest, widest.N), text.Count(widest.N, "core"), r.CoresPerTask),
		"write "+formatCount(widest, "$SLURM_CPUS_PER_TASK")+", or ask for fewer cores")}
}
