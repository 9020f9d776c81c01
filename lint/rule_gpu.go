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

// hasNoGPU is false where the queue or a constraint hints at GPUs that come by default.
func (s *analysis) hasNoGPU() bool {
	hinted := containsAny(s.placement(),
		"gpu", "cuda", "a100", "v100", "h100", "h200", "p100", "a40", "l40", "k80", "rtx", "gtx", "dgx", "tesla", "accel", "system=")
	return s.Request.GPUs == 0 && !hinted && !containsAny(s.Options["gres"].Value, "shard", "mps") && s.isAsIntended(gpuOptions...)
}

func checkGPUsRequested(s *analysis) []Finding {
	if !s.hasNoGPU() {
		return nil
	}
	for _, run := range s.Runs {
		at, what := needsGPU(run)
		if need := s.modelOf(run).NeedsGPU; what == "" && need.Found() {
			at, what = shell.Word{Span: need.At}, "this line of "+s.workName(run)
		}
		if what != "" && !run.Conditional {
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
	if findings := s.gpusFixedInCode(perNode); findings != nil {
		return findings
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

// gpusFixedInCode passes over code that names all the job's GPUs from 0, as many copies of one example do.
func (s *analysis) gpusFixedInCode(perNode int) []Finding {
	for _, run := range s.Runs {
		fixed := s.modelOf(run).FixedGPUs
		highest := 0
		for id := range strings.SplitSeq(fixed.What, ",") {
			n, _ := strconv.Atoi(strings.TrimSpace(id))
			highest = max(highest, n)
		}
		hidesSome := fixed.N < perNode && run.Job == 0 && len(s.Runs) == 1
		reachesNone := fixed.N == 1 && highest >= perNode
		if fixed.Found() && (hidesSome || reachesNone) {
			return []Finding{newFinding(Warning, fixed.At,
				fmt.Sprintf("this sets CUDA_VISIBLE_DEVICES to %s, in place of the scheduler's list of the job's %s", fixed.What, text.Count(perNode, "GPU")),
				"leave CUDA_VISIBLE_DEVICES as it is")}
		}
	}
	return nil
}
