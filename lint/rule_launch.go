package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
	"jobcoach/lint/internal/serial"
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
		if probe || message {
			harmless[call.Args[0].Span.Line] = true
		}
	}
	for i, line := range s.Lines {
		if !harmless[i+1] && directive.IsCommand(line) && containsAny(line, launcherWords...) {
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
	if !ok || s.mayReachOtherNodes() {
		return nil
	}
	launcher := s.byScheduler("srun", "mpirun")
	nodes := s.First("nodes", "select", "ntasks")
	tasks := s.First("ntasks", "ntasks-per-node", "procs", "mpiprocs", "ppn")
	where := fmt.Sprintf("%s on line %d", work.Name, work.Program.Span.Line)
	mayUseThreads := work.Threads.N > 1 || work.Is(apps.Interpreter, apps.Unlisted)
	switch {
	case r.NodeCount() > 1 && !containsAny(s.placement(), "smp", "numa"):
		fix := "ask for one node"
		if work.Is(apps.MPI) {
			fix = "start it with " + launcher
		} else if work.Is(apps.Unlisted, apps.Interpreter) {
			fix = "start it with " + launcher + " if it uses MPI; otherwise ask for one node"
		}
		return []Finding{newFinding(noteIf(doubt, Warning), nodes.Span,
			fmt.Sprintf("the job asks for %d nodes, but %s runs on the first, and nothing starts work on the others", r.NodeCount(), where), fix)}
	case work.Is(apps.MPI) && r.Tasks > 1 && work.Threads.N < 2:
		return []Finding{newFinding(Warning, work.Program.Span,
			fmt.Sprintf("the job asks for %d tasks, but without a launcher %s starts only one", r.Tasks, work.Name), "start it with "+launcher)}
	case r.NodeCount() == 0 && r.Tasks > 2 && !r.CoresOpen && mayUseThreads:
		return []Finding{newFinding(noteIf(work.Threads.N < 2 || doubt, Warning), tasks.Span,
			fmt.Sprintf("%d tasks may be spread over several nodes, but %s can use only those on the first", r.Tasks, where),
			s.byScheduler(fmt.Sprintf("write --cpus-per-task=%d in its place, or add --nodes=1", r.Cores), fmt.Sprintf("write nodes=1:ppn=%d", r.Cores)))}
	}
	return nil
}

// workOnFirstNode returns the script's main run, if none can leave its node.
func (s *analysis) workOnFirstNode() (work script.Run, doubt, ok bool) {
	weight := func(run script.Run) int {
		return slices.Index([]bool{run.Is(apps.MPI) && !run.App.Quick, run.Threads.N > 1, !run.Is(apps.Filter) && !run.App.Quick, true}, true)
	}
	for i, run := range s.Runs {
		local := run.Name == "xargs" || run.Name == "make" || run.Name == "torchrun"
		if run.Launch != nil || run.Is(apps.Opaque, apps.SelfLaunching) && !local {
			return work, false, false
		}
		if i < maxCallsChecked && (run.App.Input == apps.Gaussian || run.Is(apps.Interpreter)) {
			input := s.inputOf(run)
			code, _ := s.codeOf(run)
			if input.read && input.settings[0].ManyNodes || containsAny(code, launcherWords...) {
				return work, false, false
			}
			doubt = doubt || run.App.Input == apps.Gaussian && !input.read || run.Name == "julia"
		}
		doubt = doubt || mayLaunchItself(run, s.Request)
		if !ok || weight(run) < weight(work) {
			work, ok = run, true
		}
	}
	return work, doubt, ok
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

var duplicateTasks = rule{
	id: "duplicate-tasks",
	why: `A launcher starts one copy of the program for each task. Unless the program uses MPI or reads its rank, all
		copies do the same work and overwrite each other's output.`,
	bad:   "#SBATCH --ntasks=8\nsrun bwa mem ref.fa reads.fq",
	good:  "#SBATCH --cpus-per-task=8\nbwa mem -t \"$SLURM_CPUS_PER_TASK\" ref.fa reads.fq",
	check: checkDuplicates,
}

var rankWords = append(strings.Fields(`mpi procid localid rank distrib parallel lightning horovod deepspeed ddp petsc jax gpaw fenics dask
	firedrake dolfin dedalus lammps meep`), "import nest")

// isThinWrapper is true of code that only calls on a module, which we do not read.
func isThinWrapper(code string) bool {
	const fewLines = 10
	return strings.Count(code, "\n") < fewLines && strings.Contains(code, "import ") && !serial.Python(code)
}

func checkDuplicates(s *analysis) (findings []Finding) {
	r := s.Request
	if !s.isAsIntended(coreOptions...) || s.Mentions("PROCID", "LOCALID") {
		return nil
	}
	for i, run := range s.Runs {
		ranks, known := ranksOf(run, r)
		if run.Launch == nil || !known || ranks < 2 || i >= maxCallsChecked {
			continue
		}
		oneTaskPerNode := run.Launch.Ranks.By == "" && r.Tasks < 2
		if run.Is(apps.Filter) || oneTaskPerNode && run.Is(apps.Interpreter) {
			continue
		}
		// Some sites install the MPI build of GROMACS under the plain name.
		mayBeMPIBuild := run.Launch.Name != "srun" && run.App.RankFlags != nil
		matters := !run.App.Quick || strings.HasSuffix(run.Name, " grompp")
		sure := run.Is(apps.Serial, apps.Threaded) && !mayBeMPIBuild && matters
		doubt := false
		if run.Is(apps.Interpreter) && run.Launch.Name == "srun" && r.GPUs == 0 {
			code, read := s.codeOf(run)
			sure = !containsAny(code, rankWords...) && !s.Mentions(rankWords...)
			doubt = !read && run.Launch.Ranks.By != "" || isThinWrapper(code)
		}
		unpacksOnEachNode := (run.Name == "tar" || run.Name == "unzip") && ranks <= r.NodeCount()
		if sure && !unpacksOnEachNode {
			findings = append(findings, newFinding(noteIf(doubt, Warning), run.Program.Span,
				fmt.Sprintf("%s starts %d copies of %s, and nothing shows that they share out the work", run.Launch.Name, ranks, run.Name),
				"unless it uses MPI, ask for one task and give it its cores as threads; for many inputs, use a job array"))
		}
	}
	return findings
}

var launcherMisuse = rule{
	id: "launcher-misuse",
	why: `ORCA and torchrun start their own processes. ORCA must be called once, by its full path. torchrun needs one
		task on each node, one process for each GPU, and on several nodes a launcher and no --standalone.`,
	bad:   "#SBATCH --ntasks=8\nsrun orca water.inp",
	good:  "#SBATCH --ntasks=8\n\"$(which orca)\" water.inp",
	check: checkSelfLaunchers,
}

func checkSelfLaunchers(s *analysis) (findings []Finding) {
	for _, run := range s.Runs {
		ranks, known := ranksOf(run, s.Request)
		switch {
		case run.Launch != nil && run.Launch.Name == "srun" && script.HasArg(run.Launch.Args, "-np"):
			findings = append(findings, newFinding(Error, run.Launch.Args[0].Span, "srun has no -np, which is mpirun's", "write -n"))
		case run.App.Input == apps.ORCA && run.Launch != nil && (ranks > 1 || !known):
			findings = append(findings, newFinding(Error, run.Program.Span,
				"ORCA starts its own ranks, so under "+run.Launch.Name+" each task runs the whole calculation", "call $(which orca) without "+run.Launch.Name))
		case run.App.Input == apps.ORCA && run.Program.Text == "orca" && s.inputOf(run).read && s.inputOf(run).settings[0].Cores > 1:
			findings = append(findings, newFinding(Error, run.Program.Span,
				"a parallel run of ORCA stops unless it is called by its full path", "write $(which orca)"))
		case run.Name == "torchrun" && s.isAsIntended(slices.Concat(coreOptions, gpuOptions)...):
			findings = append(findings, s.checkTorchrun(run, ranks, known)...)
		}
	}
	return findings
}

func (s *analysis) checkTorchrun(run script.Run, ranks int, known bool) []Finding {
	r := s.Request
	nodes := r.NodeCount()
	perNode, _ := script.Flag(run.Args, "--nproc_per_node", "--nproc-per-node")
	at := slices.IndexFunc(run.Args, func(w shell.Word) bool { return w.Text == "--standalone" })
	switch {
	case nodes == 0:
	case run.Launch != nil && known && ranks > nodes:
		return []Finding{newFinding(Warning, run.Program.Span,
			fmt.Sprintf("%s starts torchrun %d times on %s, and each starts its own workers", run.Launch.Name, ranks, text.Count(nodes, "node")),
			"ask for --ntasks-per-node=1")}
	case run.Launch != nil && nodes > 1 && at >= 0 && run.Job == 0:
		return []Finding{newFinding(Warning, run.Args[at].Span, "with --standalone, each node trains by itself",
			"give --nnodes and a shared --rdzv_endpoint in its place")}
	case !perNode.Known || r.GPUs <= 0 || run.Job != 0:
	case perNode.N != r.GPUs/nodes && !s.Mentions(script.GPUsVariable) && !s.usesAllGPUsElsewhere(run):
		return []Finding{newFinding(Warning, perNode.Word.Span,
			fmt.Sprintf("torchrun starts %d workers on each node, which has %s", perNode.N, text.Count(r.GPUs/nodes, "GPU")), "write "+perNode.By+"=gpu")}
	}
	return nil
}

func (s *analysis) usesAllGPUsElsewhere(this script.Run) bool {
	return slices.ContainsFunc(s.Runs[:min(len(s.Runs), maxCallsChecked)], func(run script.Run) bool {
		n, _ := script.Flag(run.Args, "--nproc_per_node", "--nproc-per-node")
		return run.Call != this.Call && n.By != "" && cmp.Or(n.N*s.Request.NodeCount(), s.Request.GPUs) == s.Request.GPUs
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
				return []Finding{newFinding(Warning, s.Trace.Calls[run.Call].Args[0].Span,
					fmt.Sprintf("in Slurm %s, srun does not take over the job's %d cores per task", version, s.Request.CoresPerTask),
					"write srun --cpus-per-task=$SLURM_CPUS_PER_TASK")}
			}
		}
		return nil
	},
}
