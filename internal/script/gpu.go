package script

import (
	"slices"
	"strings"

	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
)

// GPUStart is how a script starts its work on the GPUs of a node.
type GPUStart struct {
	Run Run
	// Flag sets how many GPUs the program uses. It is "" for one that has no such flag that we know.
	Flag string
	// Count is not Known where the program takes all that it sees, or the script computes the number.
	Count Count
}

// gpuLauncher is a program that is told how many GPUs to use.
type gpuLauncher struct {
	flags []string
	// usesOne says that without a flag it uses one GPU.
	usesOne bool
}

var (
	torchrun     = gpuLauncher{flags: []string{"--nproc_per_node", "--nproc-per-node"}, usesOne: true}
	vllm         = gpuLauncher{flags: []string{"--tensor-parallel-size", "--tensor_parallel_size", "-tp"}, usesOne: true}
	gpuLaunchers = map[string]gpuLauncher{
		"torchrun": torchrun, "torch.distributed.run": torchrun, "torch.distributed.launch": torchrun,
		"vllm": vllm, "vllm.entrypoints.openai.api_server": vllm,
		"accelerate": {flags: []string{"--num_processes", "--num-processes"}},
		"deepspeed":  {flags: []string{"--num_gpus"}},
		"horovodrun": {flags: []string{"-np", "--num-proc"}},
	}
)

// GPUStart returns false unless one program alone may be the one that uses the GPUs.
func (s *Script) GPUStart() (start GPUStart, found bool) {
	if s == nil {
		return start, false
	}
	var launched, others []GPUStart
	for _, run := range s.Runs {
		isListed := func(other GPUStart) bool { return other.Run.Program.Span == run.Program.Span }
		if launcher, isLauncher := gpuLauncherOf(run); isLauncher && !slices.ContainsFunc(launched, isListed) {
			launched = append(launched, launcher.start(run))
		} else if !isLauncher && run.App.GPU != apps.NoGPU && !run.App.Quick && !slices.ContainsFunc(others, isListed) {
			others = append(others, GPUStart{Run: run})
		}
	}
	if len(launched) == 0 {
		launched = others
	}
	if len(launched) != 1 {
		return start, false
	}
	return launched[0], true
}

func gpuLauncherOf(run Run) (gpuLauncher, bool) {
	name := run.Program.Base()
	if args := run.ownArgs(); strings.HasPrefix(name, "python") && len(args) > 1 && args[0].Text == "-m" {
		name = args[1].Text
	}
	launcher, isKnown := gpuLaunchers[name]
	return launcher, isKnown
}

func (l gpuLauncher) start(run Run) GPUStart {
	start := GPUStart{Run: run, Flag: l.flags[0]}
	count, isGiven := Flag(run.Args, l.flags...)
	hasOtherSplit := slices.ContainsFunc(run.Args, func(arg shell.Word) bool {
		return strings.Contains(arg.Text, "pipeline-parallel") || strings.Contains(arg.Text, "data-parallel") || arg.Text == "-pp" || arg.Text == "-dp"
	})
	switch {
	case hasOtherSplit:
	case isGiven:
		start.Flag, start.Count = count.By, count
	case l.usesOne:
		start.Count = Count{N: 1, Known: true}
	}
	return start
}

// GPUType returns the type that the script asks Slurm for, or "".
func (s *Script) GPUType() string {
	if s == nil {
		return ""
	}
	for _, name := range []string{"gpus", "gpus-per-node", "gpus-per-task"} {
		if kind, _, isTyped := strings.Cut(s.Submission.Options[name].Value, ":"); isTyped {
			return kind
		}
	}
	for entry := range strings.SplitSeq(s.Submission.Options["gres"].Value, ",") {
		parts := strings.Split(entry, ":")
		if len(parts) > 1 && parts[0] == "gpu" && strings.Trim(parts[1], "0123456789") != "" {
			return parts[1]
		}
	}
	return ""
}
