package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var launcherMisuse = rule{
	id: "launcher-misuse",
	why: `ORCA, torchrun, accelerate and DeepSpeed start their own processes. ORCA must be called once, by its full path. torchrun
		and accelerate need one task on each node and one process for each GPU; on several nodes they need the count of nodes, an
		address that all can reach, and each its own rank. Lightning needs the opposite: one task for each GPU, under srun. The
		job's own shell has $SLURM_PROCID and $SLURM_NODEID as 0, so only a shell that srun starts can give each task its own.`,
	bad:   "#SBATCH --ntasks=8\nsrun orca water.inp",
	good:  "#SBATCH --ntasks=8\n\"$(which orca)\" water.inp",
	check: checkSelfLaunchers,
}

func checkSelfLaunchers(s *analysis) (findings []Finding) {
	for _, run := range s.Runs[:min(len(s.Runs), maxCallsChecked)] {
		ranks, known := ranksOf(run, s.Request)
		l := s.Launcher(run)
		switch {
		case run.Launch != nil && run.Launch.Name == "srun" && script.HasArg(run.Launch.Args, "-np"):
			flag := run.Launch.Args[slices.IndexFunc(run.Launch.Args, func(w shell.Word) bool { return w.Text == "-np" })]
			findings = append(findings, s.replacing(newFinding(Error, run.Launch.Args[0].Span, "srun has no -np, which is mpirun's", "write -n"), flag.Span, "-np", "-n"))
		case run.App.Input == apps.ORCA && run.Launch != nil && (ranks > 1 || !known):
			findings = append(findings, newFinding(Error, run.Program.Span,
				"ORCA starts its own ranks, so under "+run.Launch.Name+" each task runs the whole calculation", "call $(which orca) without "+run.Launch.Name))
		case run.App.Input == apps.ORCA && run.Program.Text == "orca" && s.inputOf(run).read && s.inputOf(run).settings[0].Cores > 1:
			findings = append(findings, newFinding(Error, run.Program.Span,
				"a parallel run of ORCA stops unless it is called by its full path", "write $(which orca)"))
		case !s.isAsIntended(slices.Concat(coreOptions, gpuOptions)...):
		case l != nil:
			findings = append(findings, firstOf(s.checkLauncherStarts(run, l), s.checkLauncherNodes(run, l), s.checkTorchrunWorkers(run, l))...)
		default:
			findings = append(findings, firstOf(s.checkLightning(run), s.checkOwnLaunch(run), s.checkSharedRank(run))...)
		}
	}
	return findings
}

// firstOf keeps to one finding for a command: the later ones follow from it.
func firstOf(candidates ...[]Finding) []Finding {
	for _, findings := range candidates {
		if len(findings) > 0 {
			return findings
		}
	}
	return nil
}

func one(severity Severity, span text.Span, message, fix string) []Finding {
	return []Finding{newFinding(severity, span, message, fix)}
}

// startsOf is ranksOf, but also knows srun's --nodes and --ntasks-per-node.
func (s *analysis) startsOf(run script.Run) (int, bool) {
	if ranks, known := ranksOf(run, s.Request); known || run.Launch.Name != "srun" || run.Launch.Ranks.By != "" {
		return ranks, known
	}
	r := s.Request
	nodes, known := s.nodesOf(run)
	perNode, isGiven := script.Flag(run.Launch.Args, "--ntasks-per-node", "--tasks-per-node")
	_, isPlaced := script.Flag(run.Launch.Args, "--multi-prog", "--het-group", "--jobid", "-O", "--overcommit")
	switch {
	case !known || isPlaced || run.Name == "":
		return 0, false
	case isGiven:
		// With --ntasks in the job, srun may keep that count.
		return nodes * perNode.N, perNode.Known && (!s.Has("ntasks") || r.Tasks == nodes*perNode.N)
	}
	return r.Ranks(), nodes == r.NodeCount() && len(run.Launch.Args) > 0
}

// nodesOf returns how many nodes a run is started on.
func (s *analysis) nodesOf(run script.Run) (int, bool) {
	if run.Launch == nil {
		return 1, true
	}
	nodes := s.Request.NodeCount()
	if given, ok := script.Flag(run.Launch.Args, "-N", "--nodes"); ok && run.Launch.Name == "srun" {
		return given.N, given.Known
	}
	if _, ok := script.Flag(run.Launch.Args, "-w", "--nodelist", "-H", "-host", "--host"); ok || run.Launch.Ranks.By != "" && run.Launch.Ranks.N < nodes {
		return 0, false
	}
	return nodes, nodes > 0
}

// checkLauncherStarts finds a launcher that is itself started for each task.
func (s *analysis) checkLauncherStarts(run script.Run, l *script.Launcher) []Finding {
	starts, known := s.startsOf(run)
	nodes, areNodesKnown := s.nodesOf(run)
	// With one worker each, a task can stand for a node.
	eachIsANode := l.Processes.N == 1 && l.Nodes.N == starts || l.Nodes.By != "" && !l.Nodes.Known
	if !known || !areNodesKnown || starts <= nodes || eachIsANode {
		return nil
	}
	return one(Warning, run.Program.Span,
		fmt.Sprintf("%s starts %s %d times on %s, and each starts its own workers", run.Launch.Name, l.Name, starts, text.Count(nodes, "node")),
		"ask for --ntasks-per-node=1")
}

// checkLauncherNodes holds the nodes that torchrun or accelerate waits for against those that it runs on.
func (s *analysis) checkLauncherNodes(run script.Run, l *script.Launcher) []Finding {
	r := s.Request
	if !l.IsForEachNode() || s.Mentions("PET_") || r.NodeCount() == 0 {
		return nil
	}
	for _, arg := range []shell.Word{l.Processes.Word, l.Nodes.Word, l.NodeRank.Word, l.Address.Word} {
		if strings.Contains(arg.Text, "$SLURM_") || strings.Contains(arg.Text, "${SLURM_") {
			return one(Error, arg.Span, "no shell expands this variable, so "+l.Name+" gets its name",
				"start the command as srun bash -c '…', so that each task's shell expands it")
		}
	}
	starts, _ := s.startsOf(run)
	if l.Nodes.Known && l.Nodes.N > max(r.NodeCount(), starts) && run.Job == 0 && l.Standalone.Text == "" {
		return one(Error, l.Nodes.Word.Span,
			fmt.Sprintf("%s waits for %d nodes, but the job has %d", l.Name, l.Nodes.N, r.NodeCount()), "write "+formatCount(l.Nodes, s.byScheduler("$SLURM_NNODES", fmt.Sprint(r.NodeCount()))))
	}
	if nodes, known := s.nodesOf(run); known && nodes > 1 && run.Job == 0 {
		return s.checkRendezvous(run, l, nodes)
	}
	return nil
}

// checkRendezvous is for a launcher that runs on several nodes at once.
func (s *analysis) checkRendezvous(run script.Run, l *script.Launcher, nodes int) []Finding {
	at := func(c script.Count) text.Span { return cmp.Or(c.Word.Span, run.Program.Span) }
	host, _, _ := strings.Cut(l.Address.Word.Text, ":")
	// accelerate may have the rest from the settings in the user's home.
	hasDefaults := l.Name == "torchrun" && !l.MayHideOptions
	hasFixedRank := l.NodeRank.Known && l.NodeRank.By != ""
	hasSharedRank := hasFixedRank || l.NodeRank.Word.Text == script.FirstRank || l.NodeRank.By == "" && hasDefaults
	switch {
	case l.Standalone.Text != "":
		return one(Warning, l.Standalone.Span, "with --standalone, each node trains by itself", "give --nnodes and a shared --rdzv_endpoint in its place")
	case l.Nodes.Known && l.Nodes.N == 1 && (l.Nodes.By != "" || hasDefaults):
		if s.mayTellRank(run) && s.Trace.Calls[run.Call].Subshell != 0 {
			return nil
		}
		return one(Warning, at(l.Nodes), fmt.Sprintf("%s runs on %d nodes but is set up for one, so each node trains by itself", l.Name, nodes),
			"tell it the number of nodes, and an address at which they meet")
	case hasSharedRank && !l.FindsOwnRank:
		why := "every node gets the same rank"
		if l.NodeRank.Word.Text == script.FirstRank {
			why = "the job's own shell expands this to 0 before srun starts, so every node gets the same rank"
		}
		return one(Error, at(l.NodeRank), why+", and they wait for each other until they time out",
			"start it once, as srun bash -c '…', and give it $SLURM_NODEID as its rank inside the single quotes")
	case host == "localhost" || host == "127.0.0.1" || l.Address.By == "" && hasDefaults:
		return one(Error, at(l.Address), "each node looks for the others at its own address, so they never meet",
			"give the first node's name: $(scontrol show hostnames | head -n 1)")
	}
	return nil
}

func (s *analysis) checkTorchrunWorkers(run script.Run, l *script.Launcher) []Finding {
	perNode := s.gpusPerNode()
	workers := l.Processes
	if l.Name != "torchrun" || workers.By == "" || !workers.Known || perNode == 0 {
		return nil
	}
	spreadsItself := s.modelOf(run).MayUseManyGPUs && !s.modelOf(run).MayShareWork
	mayUseOthers := run.Job != 0 || s.Mentions(script.GPUsVariable) || s.usesAllGPUsElsewhere(run) || spreadsItself
	if starts, _ := s.startsOf(run); starts > s.Request.NodeCount() || workers.N == perNode || workers.N < perNode && mayUseOthers {
		return nil
	}
	return one(Warning, workers.Word.Span,
		fmt.Sprintf("torchrun starts %s on each node, which has %s", text.Count(workers.N, "worker"), text.Count(perNode, "GPU")), "write "+workers.By+"=gpu")
}

func (s *analysis) usesAllGPUsElsewhere(this script.Run) bool {
	return slices.ContainsFunc(s.Runs[:min(len(s.Runs), maxCallsChecked)], func(run script.Run) bool {
		l := s.Launcher(run)
		return run.Call != this.Call && l != nil && (!l.Processes.Known || l.Processes.N == s.gpusFor(l))
	})
}

// isLightningUnderSlurm reports whether Lightning will leave it to srun to start its processes. It does where SLURM_NTASKS is set.
func (s *analysis) isLightningUnderSlurm(run script.Run) bool {
	isSrun := run.Launch != nil && run.Launch.Name == "srun"
	hasTasks := isSrun || run.Launch == nil && s.Has("ntasks", "ntasks-per-node")
	optsOut := s.Request.Name == "bash" || s.Request.Name == "interactive" || s.Mentions("SLURM_JOB_NAME=", "unset SLURM", "-u SLURM") ||
		s.codeMentions(run, "SLURM_JOB_NAME", "SLURM_NTASKS", "SLURMEnvironment")
	return s.isSlurm() && hasTasks && !optsOut
}

func (s *analysis) checkLightning(run script.Run) []Finding {
	r := s.Request
	trainer := s.modelOf(run).Trainer
	if !trainer.Found() || r.GPUs <= 0 || r.NodeCount() == 0 || !s.isLightningUnderSlurm(run) {
		return nil
	}
	devices, known := trainer.Devices.N, trainer.Devices.Known
	if !trainer.Devices.Found() {
		devices = s.gpusSeenBy(run)
		known = devices > 0
	}
	starts, areStartsKnown := s.startsOf(run)
	nodes, _ := s.nodesOf(run)
	if !known || !areStartsKnown || devices > s.gpusPerNode() || nodes == 0 {
		return nil
	}
	fix := fmt.Sprintf("ask for --ntasks-per-node=%d, and start it with srun", devices)
	switch {
	case devices > 1 && starts < devices*nodes:
		return one(Warning, run.Program.Span,
			fmt.Sprintf("under Slurm, Lightning leaves it to srun to start a process for each of its %d GPUs, but only %d will start on a node", devices, max(starts/nodes, 1)), fix)
	case starts > devices*nodes:
		return one(Warning, run.Program.Span,
			fmt.Sprintf("srun starts %d tasks on each node, but Lightning on %s needs one for each of its %s", starts/nodes, s.lineName(trainer.At.Line), text.Count(devices, "GPU")), fix)
	case starts > 1 && !s.Has("ntasks-per-node") && !s.Mentions("tasks-per-node", "NTASKS_PER_NODE="):
		return one(Warning, s.First("ntasks", "nodes").Span, "Lightning refuses several tasks unless they are given for each node", fix)
	case trainer.Nodes.Known && trainer.Nodes.N != nodes && starts > 1:
		return one(Warning, trainer.Nodes.At,
			fmt.Sprintf("Lightning is set up for %s, but srun starts it on %d", text.Count(trainer.Nodes.N, "node"), nodes), fmt.Sprintf("give it num_nodes=%d", nodes))
	}
	return nil
}

// checkOwnLaunch finds code that needs a launcher and has none, and code that is its own launcher and has a second.
func (s *analysis) checkOwnLaunch(run script.Run) []Finding {
	m := s.modelOf(run)
	if m.NeedsLauncher.Found() && m.Complete && len(m.UnknownLibraries) == 0 {
		return one(Warning, run.Program.Span,
			fmt.Sprintf("the code stops at %s unless a launcher has given it a rank, and none starts it here", s.lineName(m.NeedsLauncher.At.Line)),
			fmt.Sprintf("start it with torchrun --nproc_per_node=%d", max(s.gpusPerNode(), 1)))
	}
	starts, known := s.startsOf(run)
	nodes, areNodesKnown := s.nodesOf(run)
	sharesNodes := known && areNodesKnown && starts > nodes
	if m.Spawns.Found() && sharesNodes && s.gpusSeenBy(run) > 1 {
		return one(Warning, run.Program.Span,
			fmt.Sprintf("%s starts %s %d times on %s, and each starts its own workers on %s", run.Launch.Name, s.workName(run), starts,
				text.Count(nodes, "node"), s.lineName(m.Spawns.At.Line)), "ask for --ntasks-per-node=1")
	}
	return nil
}

// checkSharedRank finds a rank that the job's own shell has expanded for all the tasks.
func (s *analysis) checkSharedRank(run script.Run) []Finding {
	starts, known := s.startsOf(run)
	if !known || starts < 2 || run.Followed {
		return nil
	}
	nodes, _ := s.nodesOf(run)
	m := s.modelOf(run)
	devices := s.Trace.Calls[run.Call].Env[script.GPUsVariable]
	if devices.Text == script.FirstRank && starts > nodes && s.gpusSeenBy(run) != 0 {
		return one(Warning, devices.Source,
			fmt.Sprintf("the job's own shell expands this to 0 before %s starts, so all the tasks of a node get the same GPU", run.Launch.Name),
			"remove this line and ask for --gpus-per-task=1, or set it within srun bash -c '…'")
	}
	readsSlurms := m.Variables["SLURM_PROCID"] || m.Variables["SLURM_NODEID"] || m.Variables["SLURM_LOCALID"] || m.Trainer.Found()
	words := run.Args
	if m.Variables["RANK"] && m.Complete {
		words = append(slices.Clone(words), s.Trace.Calls[run.Call].Env["RANK"])
	}
	at := slices.IndexFunc(words, func(w shell.Word) bool { return strings.Contains(w.Text, script.FirstRank) })
	if at < 0 || readsSlurms || nodes < 2 && containsAny(s.written(words[at]), "node") {
		return nil
	}
	return one(Warning, words[at].Span, fmt.Sprintf("the job's own shell expands this to 0 before %s starts, so all %d tasks get the same number", run.Launch.Name, starts),
		"start the command as srun bash -c '…', with the variable inside the single quotes")
}
