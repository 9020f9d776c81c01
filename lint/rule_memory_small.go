package lint

import (
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
)

var memoryTooSmall = rule{
	id: "memory-too-small",
	why: `M, K or B where G was meant leaves too little memory to load the program, so the job is killed as it starts.
		A job that only runs small commands, such as echo and hostname, is not reported.`,
	bad:   "#SBATCH --mem=16M\nRscript fit.R",
	good:  "#SBATCH --mem=16G\nRscript fit.R",
	check: checkSmallMemory,
}

func checkSmallMemory(s *analysis) []Finding {
	o := s.First(memoryOptions...)
	have := s.Request.MemOnNode()
	if have <= 0 || have >= job.GiB || len(checkMemoryUnits(s)) > 0 || !s.isAsIntended(memoryOptions...) {
		return nil
	}
	for _, run := range s.Runs {
		least := s.leastMemoryFor(run)
		if have >= least {
			continue
		}
		fix := "ask for the memory that it needs"
		if number := strings.TrimRight(o.Value, "kKmMbB"); len(number) <= len("999") {
			fix = "if you meant gigabytes, write " + o.With(number+s.byScheduler("G", "gb"))
		}
		return []Finding{newFinding(errorIf(have < 5*job.MiB || have*4 < least), o.Span,
			fmt.Sprintf("%s is too little memory to run %s", o, s.written(run.Program)), fix)}
	}
	return nil
}

// leastMemoryFor returns a size under which a run can do no useful work.
func (s *analysis) leastMemoryFor(run script.Run) job.Bytes {
	r := s.Request
	program := run.Program.Base()
	// Tutorials give a trivial program very little, but not for hours or on many cores.
	isLarge := r.Time >= 2*3600 || r.MaxCoresOnNode() >= 4 && run.Launch == nil
	switch {
	case run.Is(apps.Filter):
		return 0
	case program == "matlab", r.GPUs > 0 && run.App.GPU != apps.NoGPU && !run.Is(apps.Unlisted, apps.Opaque):
		return 260 * job.MiB
	case program == "julia", isLarge && run.Is(apps.Threaded) && run.Threads.N >= 4:
		return 130 * job.MiB
	case program == "java", program == "R", program == "Rscript", isLarge && !run.Is(apps.Serial):
		return 65 * job.MiB
	case run.Is(apps.Interpreter, apps.Threaded, apps.MPI, apps.SelfLaunching) && program != "perl":
		return 33 * job.MiB
	}
	return 5 * job.MiB
}

// memoryLeftToDefault is for a job that asks for no memory, where the site's default is unknown. Few sites give
// over 8 GiB with a core.
func (s *analysis) memoryLeftToDefault() (findings []Finding) {
	const generousPerCore, large = 8 * job.GiB, 16 * job.GiB
	asksForMemory := s.Has(memoryOptions...) || s.Has("-l vmem", "-l pvmem")
	hasOwnDefault := s.Request.GPUs > 0 || containsAny(s.placement(), "mem", "large", "big", "fat", "huge", "node", "smp", "gb")
	if !s.isSlurm() || asksForMemory || hasOwnDefault || s.mayGetMoreCores() {
		return nil
	}
	// A queue that is known and has no default gives all of a node's memory.
	severity := noteIf(len(s.queue().Nodes) > 0, Warning)
	for _, run := range s.Runs {
		need, at, written := s.heapOf(run)
		if flag, each, threads := memoryFlagOf(run); each*job.Bytes(threads) > need {
			need, at, written = each*job.Bytes(threads), flag.Word, formatCount(flag, flag.Word.Text)
		}
		if need >= large && need > generousPerCore*job.Bytes(s.Request.MaxCoresOnNode()) {
			findings = append(findings, newFinding(severity, at.Span,
				fmt.Sprintf("%s lets %s fill %s, but the job asks for no memory, and the default is usually far less", written, run.Name, need),
				"add --mem="+s.Dialect.Size((need*5/4).RoundUp(job.GiB))))
		}
	}
	return findings
}
