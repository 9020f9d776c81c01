package script

import (
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script/code"
	"jobcoach/internal/script/shell"
)

// Launcher is a program of machine learning that starts a process for each GPU, as torchrun does.
type Launcher struct {
	Name string
	// Args are its own, and Entry is the code that it starts, if it starts any.
	Args  []shell.Word
	Entry Entry
	// Flag is the one that sets Processes. That counts those of all nodes if CountsAllNodes, and else those of one.
	// It is not Known where the launcher takes all the GPUs that it sees.
	Flag           string
	Processes      Count
	CountsAllNodes bool
	// IsProduct says that Flag gives only one factor of Processes.
	IsProduct bool
	// Nodes is how many it waits for, NodeRank which of them it is, and Address where they meet.
	// Each has no By where its default applies.
	Nodes, NodeRank, Address Count
	// FindsOwnRank says that the nodes agree on their ranks, so that NodeRank is ignored.
	FindsOwnRank bool
	// Standalone is the flag that keeps it to its own node.
	Standalone shell.Word
	// MayHideOptions says that a variable or a file may give options that we do not see.
	MayHideOptions bool

	settingsFile shell.Word
}

// IsForEachNode is true of a launcher that must itself be started once on every node.
func (l *Launcher) IsForEachNode() bool { return l.Name == "torchrun" || l.Name == "accelerate" }

// PerNode returns the processes that one start of the launcher makes.
func (l *Launcher) PerNode() (int, bool) {
	if !l.CountsAllNodes {
		return l.Processes.N, l.Processes.Known
	}
	return l.Processes.N / max(l.Nodes.N, 1), l.Processes.Known && l.Nodes.Known
}

// LauncherOf returns nil for any other run.
func LauncherOf(run Run) *Launcher {
	l := &Launcher{Name: run.Name, Args: run.Args, Nodes: Count{N: 1, Known: true}, NodeRank: Count{Known: true}}
	switch {
	case run.Name == "torchrun":
		l.readTorchrun(run)
	case run.Name == "accelerate" && (firstText(run.Args) == "launch" || run.Program.Base() != "accelerate"):
		l.readAccelerate()
	case run.Name == "deepspeed":
		l.splitAtCode()
		l.readProcesses("--num_gpus", "--num_accelerators")
	case run.Name == "horovodrun":
		l.splitAtCode()
		l.readProcesses("-np", "--num-proc")
		l.CountsAllNodes, l.Nodes = true, Count{}
	case run.Name == "vllm serve":
		l.readVLLM()
	default:
		return nil
	}
	if l.MayHideOptions {
		for _, count := range []*Count{&l.Processes, &l.Nodes, &l.NodeRank} {
			count.Known = count.Known && count.By != ""
		}
	}
	return l
}

// splitAtCode tells the launcher's arguments from those of the file or module that it starts.
func (l *Launcher) splitAtCode() {
	const switches = "launch --standalone --use_env --use-env --multi_gpu --multi-gpu --use_deepspeed --use_fsdp --cpu --debug -m --module"
	all := l.Args
	for i, arg := range all {
		isValue := i > 0 && strings.HasPrefix(all[i-1].Text, "-") && !strings.Contains(all[i-1].Text, "=") && !listed(switches, all[i-1].Text)
		if isValue || strings.HasPrefix(arg.Text, "-") || listed("launch python python3", arg.Text) {
			continue
		}
		l.Args = all[:i]
		switch {
		case HasArg(l.Args, "-m", "--module"):
			l.Entry = Entry{Language: code.Python, Module: arg, Args: all[i+1:]}
		case code.LanguageOf(arg.Text) == code.Python:
			l.Entry = Entry{Language: code.Python, File: arg, Args: all[i+1:]}
		case arg.Text == shell.Unknown && !arg.Single:
			l.MayHideOptions = true
			continue
		}
		return
	}
	l.Args, l.MayHideOptions = all, true
}

// option finds a flag, with hyphens or underscores between its words.
func (l *Launcher) option(flags ...string) (Count, bool) {
	for _, flag := range flags {
		if name, isLong := strings.CutPrefix(flag, "--"); isLong {
			flags = append(flags, "--"+strings.ReplaceAll(name, "_", "-"), "--"+strings.ReplaceAll(name, "-", "_"))
		}
	}
	return Flag(l.Args, flags...)
}

func (l *Launcher) read(count *Count, flags ...string) {
	if given, ok := l.option(flags...); ok {
		*count = given
	}
}

func (l *Launcher) readProcesses(flags ...string) {
	l.Flag = flags[0]
	l.read(&l.Processes, flags...)
	if l.Processes.By != "" {
		l.Flag = l.Processes.By
	}
}

func (l *Launcher) readTorchrun(run Run) {
	l.splitAtCode()
	l.Processes = Count{N: 1, Known: true}
	l.readProcesses("--nproc_per_node", "--nproc")
	l.read(&l.Nodes, "--nnodes", "--nnode")
	l.read(&l.NodeRank, "--node_rank")
	l.read(&l.Address, "--master_addr")
	l.read(&l.Address, "--rdzv_endpoint")
	backend, hasBackend := l.option("--rdzv_backend")
	l.FindsOwnRank = hasBackend && backend.Word.Text != "static"
	if at := slices.IndexFunc(l.Args, func(w shell.Word) bool { return w.Text == "--standalone" }); at >= 0 {
		l.Standalone = l.Args[at]
	}
	// The older torch.distributed.launch tells each process its rank by an argument.
	if run.Program.Base() != "torchrun" {
		l.Entry.Args = append(slices.Clone(l.Entry.Args), shell.Word{Text: "--local_rank=" + shell.Unknown})
	}
}

// readAccelerate leaves unknown what a flag does not give, since a file of settings may give it.
func (l *Launcher) readAccelerate() {
	l.splitAtCode()
	l.CountsAllNodes = true
	l.readProcesses("--num_processes")
	l.read(&l.Nodes, "--num_machines")
	l.read(&l.NodeRank, "--machine_rank")
	l.read(&l.Address, "--main_process_ip")
	backend, hasBackend := l.option("--rdzv_backend")
	l.FindsOwnRank = hasBackend && backend.Word.Text != "static"
	if file, hasFile := l.option("--config_file"); hasFile {
		if !l.MayHideOptions {
			l.settingsFile = file.Word
		}
		l.MayHideOptions = true
	}
}

// readVLLM counts the GPUs of one server: the product of the ways in which it splits the model.
func (l *Launcher) readVLLM() {
	l.CountsAllNodes = true
	l.Processes = Count{N: 1, Known: true}
	l.readProcesses("--tensor-parallel-size", "-tp")
	for _, flags := range [][]string{{"--pipeline-parallel-size", "-pp"}, {"--data-parallel-size", "-dp"}} {
		if other, ok := l.option(flags...); ok {
			l.Processes.N *= other.N
			l.Processes.Known = l.Processes.Known && other.Known
			l.IsProduct = true
		}
	}
	_, hasFile := l.option("--config")
	l.MayHideOptions = hasFile || mayHideFlag(l.Args[min(len(l.Args), 2):])
}

// Launcher is LauncherOf with what accelerate's file of settings adds.
func (s *Script) Launcher(run Run) *Launcher {
	l := LauncherOf(run)
	if l == nil || l.settingsFile.Text == "" {
		return l
	}
	file, ok := s.fileOfCode(l.settingsFile, run.Call)
	if !ok {
		return l
	}
	settings := code.Numbers(file)
	for name, count := range map[string]*Count{"num_processes": &l.Processes, "num_machines": &l.Nodes, "machine_rank": &l.NodeRank} {
		if n, isSet := settings[name]; isSet && count.By == "" {
			*count = Count{N: n.N, Known: true, By: "--" + name, Word: shell.Word{Text: strconv.Itoa(n.N), Span: n.At, Source: n.At}}
		}
	}
	l.FindsOwnRank = l.FindsOwnRank || strings.Contains(file.Text, "c10d") || strings.Contains(file.Text, "deepspeed_hostfile")
	return l
}
