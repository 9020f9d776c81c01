package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var ranksMismatch = rule{
	id: "ranks-mismatch",
	why: `A number after mpirun -np or srun -n overrides the request. Too many ranks fail or overload the nodes, and
		too few leave them idle. Without the number, the launcher starts one rank for each task.`,
	bad:   "#SBATCH --ntasks=16\nmpirun -np 64 ./solver",
	good:  "#SBATCH --ntasks=16\nmpirun ./solver",
	check: checkRanks,
}

func checkRanks(s *analysis) (findings []Finding) {
	r := s.Request
	if !s.isAsIntended(coreOptions...) {
		return nil
	}
	for _, run := range s.Runs {
		ranks, known := ranksOf(run, r)
		if run.Launch == nil || !known {
			continue
		}
		l := run.Launch
		counted := l.Ranks.By != "" || !r.CoresOpen
		if groups, _ := script.Flag(run.Args, run.App.GroupFlags...); counted && groups.Known && groups.N > 0 && ranks%groups.N != 0 {
			findings = append(findings, newFinding(Error, groups.Word.Span,
				fmt.Sprintf("%s stops at once: %s cannot be split into %d equal groups", run.Name, text.Count(ranks, "rank"), groups.N),
				fmt.Sprintf("give %s a number that divides %d", groups.By, ranks)))
		}
		onPurpose := script.HasArg(l.Args, "--oversubscribe", "-oversubscribe", "-O", "--overcommit", "--use-hwthread-cpus")
		need := ranks * max(l.CoresPerRank.N, 1)
		exceeds := l.Ranks.By != "" && !r.CoresOpen && need > max(r.Cores, 1)
		if exceeds && !onPurpose && l.Name != "aprun" {
			findings = append(findings, s.tooManyRanks(l, need)...)
		}
	}
	return slices.Concat(findings, s.tooFewRanks(), s.inputRanks())
}

func (s *analysis) tooManyRanks(l *script.Launch, need int) []Finding {
	fix := fmt.Sprintf("drop %s so that the ranks follow the request, or ask for %d tasks", l.Ranks.By, l.Ranks.N)
	if l.CoresPerRank.N > 1 {
		if l.Ranks.N <= s.Request.Ranks() && s.expectsWholeNodes(l) {
			return nil
		}
		fix = fmt.Sprintf("ask for --ntasks=%d and --cpus-per-task=%d", l.Ranks.N, l.CoresPerRank.N)
	}
	return []Finding{newFinding(errorIf(l.Name == "srun"), l.Ranks.Word.Span,
		fmt.Sprintf("%s %s %d needs %s, but the job has %d", l.Name, l.Ranks.By, l.Ranks.N, text.Count(need, "core"), max(s.Request.Cores, 1)), fix)}
}

// expectsWholeNodes is true of the style of sites that give out whole nodes: the
// job asks for nodes of a kind, and only srun divides their cores.
func (s *analysis) expectsWholeNodes(l *script.Launch) bool {
	srunSetsCores := l != nil && l.Name == "srun" && l.CoresPerRank.By != ""
	if !srunSetsCores || !s.Has("nodes") || s.Has("cpus-per-task") {
		return false
	}
	_, binds := script.Flag(l.Args, "--cpu-bind", "--cpu_bind")
	return binds || s.Has("constraint")
}

// mayUseOtherCores reports whether the ranks are told a number that takes up the other
// cores: as threads of each, in an option that we do not know, or as ranks to spawn.
func (s *analysis) mayUseOtherCores(run script.Run) bool {
	l := run.Launch
	cores := s.Request.Cores
	if script.HasArg(run.Args, ":") || s.setsOtherThreads() || slices.ContainsFunc(l.Args, func(arg shell.Word) bool { return containsAny(arg.Text, "pe=") }) {
		return true
	}
	return slices.ContainsFunc(run.Args, func(arg shell.Word) bool {
		n, _ := arg.From(strings.LastIndexByte(arg.Text, '=') + 1).Int()
		fills := n*l.Ranks.N == cores || l.Ranks.N == 1 && n == cores-1
		return n > 1 && n <= cores && fills
	})
}

// widestRun returns the run that keeps the most cores busy, or none if any run's size is unknown.
func (s *analysis) widestRun() (widest script.Run, busyCores int) {
	for _, run := range s.Runs {
		ranks, known := ranksOf(run, s.Request)
		threads := run.Threads.N
		if !run.Threads.Known && run.Threads.By == "" && run.Launch != nil {
			threads = max(run.Launch.CoresPerRank.N, s.Request.CoresPerTask, 1)
		}
		if run.Launch == nil && (run.App.Quick || run.Is(apps.Threaded) && threads == 0) {
			continue
		}
		overlapsOthers := run.Job != 0 && (len(s.Runs) > 1 || run.Rounds != 0)
		mayLaunch := run.Launch == nil && run.Is(apps.Opaque, apps.SelfLaunching)
		if !known || threads < 1 || overlapsOthers || mayLaunch {
			return script.Run{}, 0
		}
		if run.Launch != nil {
			threads = max(threads, run.Launch.CoresPerRank.N)
		}
		if ranks*threads > busyCores {
			busyCores = ranks * threads
			widest = run
		}
	}
	return widest, busyCores
}

// tooFewRanks needs the widest run of all to be narrow, since a small step in a
// big job is normal.
func (s *analysis) tooFewRanks() []Finding {
	r := s.Request
	widest, busyCores := s.widestRun()
	l := widest.Launch
	if !s.Trace.Complete || l == nil || r.GPUs > 0 || r.Cores <= r.Nodes {
		return nil
	}
	// One rank may start threads, and one of an interpreter the other ranks.
	alone := l.Ranks.N < 1 || l.Ranks.N == 1 && (r.NodeCount() < 2 || !widest.Is(apps.MPI, apps.Unlisted))
	usesAllTasks := l.Ranks.N >= r.Ranks() && s.isSlurm()
	if alone || usesAllTasks || busyCores*3 > s.physical(r.Cores)*2 || s.mayUseOtherCores(widest) {
		return nil
	}
	nodes, _ := script.Flag(l.Args, "-N", "--nodes")
	leavesNodes := l.Name == "srun" && nodes.Known && nodes.N < r.Nodes
	wantsNodeMemory := mayNeedCoresForMemory(r) || s.Options["mem"].Value == "0" || s.Has("exclusive")
	forMemory := wantsNodeMemory || l.Placed && !leavesNodes || widest.Is(apps.Opaque, apps.SelfLaunching)
	fix := orElse(fmt.Sprintf("drop %s so that the ranks follow the request", l.Ranks.By), s.fewerCoresFix(busyCores))
	if s.Has("mpiprocs") && l.Ranks.N == r.Ranks() {
		forMemory = true
		fix = fmt.Sprintf("raise mpiprocs and %s, or lower ncpus, unless the ranks need the whole node's memory", l.Ranks.By)
	}
	return []Finding{newFinding(noteIf(forMemory, Warning), l.Ranks.Word.Span,
		fmt.Sprintf("%s %s %d keeps only %d of the job's %d cores busy", l.Name, l.Ranks.By, l.Ranks.N, busyCores, r.Cores), fix)}
}
