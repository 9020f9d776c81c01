package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
)

var launcherWords = strings.Fields(`srun mpirun mpiexec aprun ibrun nodefile nodelist hostfile machinefile dask ray.init rmpi spark linda
	launcher dplace scoop vasp_command ase.calculators plan(cluster`)

// mayReachOtherNodes looks for a launcher that the trace did not show as one: in
// a string, a variable or a file of settings. srun hostname and log messages do not count.
func (s *analysis) mayReachOtherNodes() bool {
	if !s.Mentions(launcherWords...) {
		return false
	}
	harmless := map[int]bool{}
	for _, call := range s.Trace.Calls {
		name := command(call)
		probe := name == "srun" && script.HasArg(call.Args, "hostname")
		printsToLog := len(call.Redirects) == 0 && call.Pipeline == 0 && !call.Captured
		message := (name == "echo" || name == "cat") && printsToLog
		namesFirstNode := name == "head" && call.Captured && script.HasArg(call.Args, "1", "-1", "-n1")
		if probe || message || namesFirstNode {
			harmless[call.Args[0].Span.Line] = true
		}
	}
	for number, line := range s.ShellLines {
		if !harmless[number] && directive.IsCommand(line) && containsAny(line, launcherWords...) {
			return true
		}
	}
	return false
}

var multiNodeWithoutLauncher = rule{
	id: "multi-node-without-launcher",
	why: `The script runs on the first node alone. Only a launcher such as srun or mpirun puts work on the others, or
		gives an MPI program its ranks. Tasks may also be spread over nodes, so ask for threads with --cpus-per-task.`,
	bad:   "#SBATCH --nodes=4\n#SBATCH --ntasks-per-node=32\npw.x -in scf.in",
	good:  "#SBATCH --nodes=4\n#SBATCH --ntasks-per-node=32\nsrun pw.x -in scf.in",
	check: checkLauncher,
}

func checkLauncher(s *analysis) []Finding {
	r := s.Request
	if !s.Trace.Complete || r.Ranks() < 2 || !s.isAsIntended(coreOptions...) || s.Has("-l mppwidth", "-l size") {
		return nil
	}
	work, doubt, ok := s.workOnFirstNode()
	if !ok || s.mayReachOtherNodes() && !s.knowsAllCode() {
		return nil
	}
	launcher := s.byScheduler("srun", "mpirun")
	nodes := s.First("nodes", "select", "ntasks")
	tasks := s.First("ntasks", "ntasks-per-node", "procs", "mpiprocs", "ppn")
	where := s.workName(work) + " on " + s.lineName(work.Program.Span.Line)
	// Serial code needs fewer cores, not the same in another form.
	threads, _, isCounted := s.threadsOfCode(work)
	isSerial := isCounted && threads.N == 1
	mayUseThreads := work.Threads.N > 1 || work.Is(apps.Interpreter, apps.Unlisted) && !isSerial
	switch {
	case r.NodeCount() > 1 && !containsAny(s.placement(), "smp", "numa"):
		fix := "ask for one node"
		m := s.modelOf(work)
		switch l := s.Launcher(work); {
		case l != nil && l.IsForEachNode():
			fix = "start it once on each node with " + launcher + ", or ask for one node"
		case s.codeMentions(work, "ray.init"):
			fix = "run ray start on each node with " + launcher + " first, or ask for one node"
		case work.Is(apps.MPI) || m.MayShareWork:
			fix = "start it with " + launcher
		case work.Is(apps.Unlisted, apps.Interpreter) && !m.IsKnown() && work.Name != "matlab":
			fix = "start it with " + launcher + " if it uses MPI; otherwise ask for one node"
		}
		return []Finding{newFinding(noteIf(doubt, Warning), nodes.Span,
			fmt.Sprintf("the job asks for %d nodes, but %s runs on the first, and nothing starts work on the others", r.NodeCount(), where), fix)}
	case work.Is(apps.MPI) && r.Tasks > 1 && work.Threads.N < 2:
		return []Finding{newFinding(Warning, work.Program.Span,
			fmt.Sprintf("the job asks for %d tasks, but without a launcher %s starts only one", r.Tasks, work.Name), "start it with "+launcher)}
	case r.NodeCount() == 0 && r.Tasks > 2 && !r.CoresOpen && mayUseThreads:
		// Where a queue is called core, it gives part of one node.
		f := newFinding(noteIf(work.Threads.N < 2 || doubt || r.Queue == "core", Warning), tasks.Span,
			fmt.Sprintf("%d tasks may be spread over several nodes, but %s can use only those on the first", r.Tasks, where),
			s.byScheduler(fmt.Sprintf("write --cpus-per-task=%d in its place, or add --nodes=1", r.Cores), fmt.Sprintf("write nodes=1:ppn=%d", r.Cores)))
		if f.Severity == Warning && work.Is(apps.Threaded) && s.tasksCanBeCores() {
			f = s.withTasksAsCores(f)
		}
		return []Finding{f}
	}
	return nil
}

// workOnFirstNode returns the script's main run, if none can leave its node.
func (s *analysis) workOnFirstNode() (work script.Run, doubt, ok bool) {
	weight := func(run script.Run) int {
		return slices.Index([]bool{run.Is(apps.MPI) && !run.App.Quick, run.Threads.N > 1, !run.Is(apps.Filter) && !run.App.Quick, true}, true)
	}
	for i, run := range s.Runs {
		local := run.Name == "xargs" || run.Name == "make" || s.isLocalLauncher(run)
		if run.Launch != nil || run.Is(apps.Opaque, apps.SelfLaunching) && !local {
			return work, false, false
		}
		if i < maxCallsChecked && (run.App.Input == apps.Gaussian || run.Is(apps.Interpreter)) {
			input := s.inputOf(run)
			if input.read && input.settings[0].ManyNodes || s.mayLeaveNode(run) {
				return work, false, false
			}
			isUnreadJulia := run.Name == "julia" && !s.modelOf(run).IsKnown()
			doubt = doubt || run.App.Input == apps.Gaussian && !input.read || isUnreadJulia
		}
		doubt = doubt || mayLaunchItself(run, s.Request)
		if !ok || weight(run) < weight(work) {
			work, ok = run, true
		}
	}
	return work, doubt, ok
}

// isLocalLauncher is true of a launcher of machine learning that starts processes on its own node only.
func (s *analysis) isLocalLauncher(run script.Run) bool {
	l := s.Launcher(run)
	switch {
	case l == nil:
		return false
	case l.Name == "vllm serve":
		return !s.Mentions("ray ", "--nnodes", "data-parallel", "data_parallel")
	}
	return l.Name == "torchrun" || !l.MayHideOptions && !s.Mentions("hostfile", "deepspeed -H", "horovodrun")
}

// mayLeaveNode reports whether a run's code may put work on other nodes by itself.
func (s *analysis) mayLeaveNode(run script.Run) bool {
	m := s.modelOf(run)
	return m.MayReachNodes || !m.IsKnown() && s.codeMentions(run, launcherWords...)
}

// knowsAllCode reports whether every run is of code that was read whole or of a launcher that stays
// on its node, so that a launcher which the script only mentions starts nothing.
func (s *analysis) knowsAllCode() bool {
	return !slices.ContainsFunc(s.Runs, func(run script.Run) bool {
		return !run.Is(apps.Filter) && !s.isLocalLauncher(run) && !s.modelOf(run).IsKnown()
	})
}

// mayLaunchItself allows for a launcher in a recipe of make's, for a site's own wrapper from
// a module, and for a program that is told a number of processes.
func mayLaunchItself(run script.Run, r directive.Request) bool {
	if !run.Is(apps.Unlisted) {
		return run.Name == "make" && !run.Threads.Known
	}
	_, told := script.Flag(run.Args, "-np", "--np", "-n", "-nodes", "--nodes")
	return told || run.Threads.By == "" && (!strings.Contains(run.Program.Text, "/") || mayGetJobSize(run, r))
}

func mayGetJobSize(run script.Run, r directive.Request) bool {
	return slices.ContainsFunc(run.Args, func(arg shell.Word) bool {
		n, _ := arg.From(strings.LastIndexByte(arg.Text, '=') + 1).Int()
		return mayHoldCount(arg) || n > 1 && (n == r.Cores || n == r.Ranks())
	})
}

var srunCoresNotInherited = rule{
	id: "srun-cores-not-inherited",
	why: `In Slurm 22.05 and 23.02, srun does not take over the job's --cpus-per-task, so each task may be bound to a
		single core. The rule reports only where the site's version is known to be one of those.`,
	bad:  "#SBATCH --ntasks=2 --cpus-per-task=8\nsrun ./solver",
	good: "#SBATCH --ntasks=2 --cpus-per-task=8\nsrun --cpus-per-task=\"$SLURM_CPUS_PER_TASK\" ./solver",
	check: func(s *analysis) []Finding {
		version := s.site.Limits.SlurmVersion
		affected := strings.HasPrefix(version, "22.05") || strings.HasPrefix(version, "23.02")
		if !affected || !s.isSlurm() || s.Request.CoresPerTask < 2 {
			return nil
		}
		if s.Mentions(script.SrunCoresVariable) || s.env[script.SrunCoresVariable] != "" {
			return nil
		}
		for _, run := range s.Runs {
			isBareSrun := run.Launch != nil && run.Launch.Name == "srun" && run.Launch.CoresPerRank.By == ""
			if isBareSrun && run.Name != "" && !run.Is(apps.Serial, apps.Filter) {
				f := newFinding(Warning, s.Trace.Calls[run.Call].Args[0].Span,
					fmt.Sprintf("in Slurm %s, srun does not take over the job's %d cores per task", version, s.Request.CoresPerTask),
					"write srun --cpus-per-task=$SLURM_CPUS_PER_TASK")
				// With options of its own, a step may be meant to have other tasks than the job.
				if len(run.Launch.Args) == 0 && s.Has("cpus-per-task") {
					f = s.replacing(f, f.span, "srun", `srun --cpus-per-task="$SLURM_CPUS_PER_TASK"`)
				}
				return []Finding{f}
			}
		}
		return nil
	},
}
