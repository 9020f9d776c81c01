package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var gpuUnused = rule{
	id: "gpu-unused",
	why: `GPUs are the scarcest part of most clusters. A program without GPU code leaves them idle, and one that can use
		only one leaves the rest idle. The rule reports only if it knows every program.`,
	bad:   "#SBATCH --partition=gpu --gpus=1\nbwa mem ref.fa reads.fq",
	good:  "bwa mem ref.fa reads.fq",
	check: checkGPUsUsed,
}

func checkGPUsUsed(s *analysis) []Finding {
	r := s.Request
	option := s.First(gpuOptions...)
	if r.GPUs == 0 || !s.Trace.Complete || s.Heterogeneous {
		return nil
	}
	var work script.Run
	usable := 0
	for _, run := range s.Runs {
		isGromacsTool := run.App.Quick && strings.HasPrefix(run.Name, "gmx")
		switch {
		case run.App.GPU == apps.NeedsOneGPU && run.Job == 0 && run.Launch == nil:
			work, usable = run, 1
		case run.App.GPU != apps.NoGPU && !isGromacsTool, run.Name == "nvcc", run.Name == "cmake":
			return nil
		case work.App == nil || usable == 0 && work.Is(apps.Filter):
			work = run
		}
	}
	switch {
	case work.App == nil || usable == r.GPUs:
		return nil
	case usable == 1:
		return []Finding{newFinding(Warning, option.Span, fmt.Sprintf("the job asks for %d GPUs, but %s uses only one", r.GPUs, work.Name), "ask for one GPU")}
	}
	return []Finding{newFinding(noteIf(s.Mentions("nvidia-smi") && work.Is(apps.Filter), Warning), option.Span,
		fmt.Sprintf("the job asks for %s, but %s has no GPU code, nor has anything else here", text.Count(r.GPUs, "GPU"), work.Name),
		"drop "+option.Written+", and use a queue without GPUs")}
}

var gpuNotRequested = rule{
	id: "gpu-not-requested",
	why: `A job gets GPUs only if it asks, even on a node that has them, so a GPU program fails at once. Where the queue
		or a constraint hints at GPUs that come by default, the rule is silent.`,
	bad:   "#SBATCH --time=1:00:00\npmemd.cuda -O",
	good:  "#SBATCH --time=1:00:00\n#SBATCH --partition=gpu --gpus=1\npmemd.cuda -O",
	check: checkGPUsRequested,
}

func needsGPU(run script.Run) (by shell.Word, what string) {
	if run.App.GPU == apps.NeedsGPU || run.App.GPU == apps.NeedsOneGPU {
		return run.Program, run.Name
	}
	flags := run.App.GPUFlags
	if run.Is(apps.Interpreter, apps.Unlisted) {
		flags = []string{"--device cuda", "--device cuda:0", "--accelerator gpu"}
	}
	for i, arg := range run.Args {
		both := strings.Replace(arg.Text, "=", " ", 1)
		if i+1 < len(run.Args) && both == arg.Text {
			both += " " + run.Args[i+1].Text
		}
		if strings.HasPrefix(arg.Text, "-") && (slices.Contains(flags, both) || slices.Contains(flags, arg.Text)) {
			return arg, run.Name + " with " + both
		}
	}
	return shell.Word{}, ""
}

func checkGPUsRequested(s *analysis) []Finding {
	hinted := containsAny(s.placement(),
		"gpu", "cuda", "a100", "v100", "h100", "h200", "p100", "a40", "l40", "k80", "rtx", "gtx", "dgx", "tesla", "accel", "system=")
	if s.Request.GPUs > 0 || hinted || containsAny(s.Options["gres"].Value, "shard", "mps") || !s.isAsIntended(gpuOptions...) {
		return nil
	}
	for _, run := range s.Runs {
		if at, what := needsGPU(run); what != "" && !run.Conditional {
			severity := errorIf(s.Request.Queue == "")
			fix := map[string]string{"slurm": "--gpus=1", "pbs": "ngpus=1 in select", "torque": ":gpus=1 after ppn"}[string(s.Dialect)]
			return []Finding{newFinding(noteIf(s.Request.CoresOpen && s.Request.Nodes > 0, severity), at.Span,
				what+" needs a GPU, but the job asks for none", "add "+fix+", in a queue that has GPUs")}
		}
	}
	return nil
}

var gpuIDsFixed = rule{
	id: "gpu-ids-fixed",
	why: `The scheduler sets CUDA_VISIBLE_DEVICES to the GPUs that the job got. Fixed numbers hide some of them, or reach
		for another job's. Giving each background process its own GPU is fine.`,
	bad:   "#SBATCH --partition=gpu --gpus=1\nexport CUDA_VISIBLE_DEVICES=2\n./run",
	good:  "#SBATCH --partition=gpu --gpus=1\n./run",
	check: checkGPUIDs,
}

func checkGPUIDs(s *analysis) []Finding {
	perNode := s.Request.GPUs / max(s.Request.NodeCount(), 1)
	if perNode == 0 || slices.ContainsFunc(s.Runs, func(run script.Run) bool {
		return run.Job != 0 && s.Trace.Calls[run.Call].Env[script.GPUsVariable].Text != ""
	}) {
		return nil
	}
	var first shell.Word
	seen := map[int]bool{}
	highest := -1
	hadAll := false
	for _, run := range s.Runs {
		word, set := s.Trace.Calls[run.Call].Env[script.GPUsVariable]
		if !set && first.Text == "" || run.App.GPU == apps.NoGPU {
			hadAll = hadAll || run.App.GPU != apps.NoGPU && !run.App.Quick
			continue
		}
		for id := range strings.SplitSeq(word.Text, ",") {
			n, err := strconv.Atoi(strings.TrimSpace(id))
			if err != nil || n < 0 {
				return nil
			}
			seen[n] = true
			highest = max(highest, n)
		}
		if first.Text == "" {
			first = word
		}
	}
	if first.Text == "" {
		return nil
	}
	// Where devices are confined, a job's GPUs do count from 0. A later step may need fewer.
	harmless := highest < perNode && (len(seen) == perNode || hadAll)
	return []Finding{newFinding(noteIf(harmless, Warning), first.Span,
		fmt.Sprintf("this replaces the scheduler's list of the job's %s with fixed numbers", text.Count(perNode, "GPU")),
		"leave CUDA_VISIBLE_DEVICES as it is")}
}
