package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/code"
	"jobcoach/internal/text"
)

var gpuUnused = rule{
	id: "gpu-unused",
	why: `GPUs are the scarcest part of most clusters. Code that never asks for one leaves them idle, and so does a container
		without --nv. One process uses one GPU, unless its code spreads the work. The rule reports only if it knows every program.`,
	bad:   "#SBATCH --partition=gpu --gpus=1\nbwa mem ref.fa reads.fq",
	good:  "bwa mem ref.fa reads.fq",
	check: checkGPUsUsed,
}

func checkGPUsUsed(s *analysis) []Finding {
	r := s.Request
	if r.GPUs <= 0 || !s.Trace.Complete || s.Heterogeneous {
		return nil
	}
	var work script.Run
	usable := 0
	checks := false
	for _, run := range s.Runs {
		gpus, known := s.gpusUsedBy(run)
		// Programs in the background may each be given another.
		if !known || gpus > 0 && run.Job != 0 && !s.isOnlyGPURun(run) {
			return s.blindContainer(true)
		}
		if gpus == 0 && s.isSetUpCheck(run) {
			checks = true
		} else if work.App == nil || gpus > usable || usable == 0 && isMinor(work) {
			work, usable = run, gpus
		}
	}
	if blind := s.blindContainer(usable > 0); blind != nil {
		return blind
	}
	switch {
	case work.App == nil || usable >= r.GPUs:
		return nil
	case checks && usable == 0 && isMinor(work):
		return nil // The job is there to try the GPU.
	case usable > 0:
		return s.someGPUsUnused(work, usable)
	}
	option := s.First(gpuOptions...)
	why := "has no GPU code, nor has anything else here"
	if s.modelOf(work).Read {
		why = "puts no work on a GPU, nor does anything else here"
	}
	return []Finding{newFinding(noteIf(s.Mentions("nvidia-smi") && work.Is(apps.Filter), Warning), option.Span,
		fmt.Sprintf("the job asks for %s, but %s %s", text.Count(r.GPUs, "GPU"), s.workName(work), why),
		"drop "+option.Written+", and use a queue without GPUs")}
}

func isMinor(run script.Run) bool { return run.Is(apps.Filter) || run.App.Quick }

// isSetUpCheck is true of a few lines that ask whether there is a GPU, or print what is installed.
func (s *analysis) isSetUpCheck(run script.Run) bool {
	const fewLines = 25
	m := s.modelOf(run)
	isShort := len(m.Files) == 1 && strings.Count(m.Files[0].Text, "\n") < fewLines
	return isShort && (m.AsksAboutGPU || containsAny(m.Files[0].Text, "__version__", "sys.version", "sys.executable", "sys.path)"))
}

func (s *analysis) isOnlyGPURun(this script.Run) bool {
	return this.Rounds == 0 && !slices.ContainsFunc(s.Runs, func(run script.Run) bool {
		return run.Call != this.Call && run.App.GPU != apps.NoGPU && !run.App.Quick
	})
}

// gpusUsedBy returns the most GPUs that all the processes of a run can use.
func (s *analysis) gpusUsedBy(run script.Run) (gpus int, known bool) {
	isGromacsTool := run.App.Quick && strings.HasPrefix(run.Name, "gmx")
	isInstaller := run.App.Quick && (strings.HasPrefix(run.Name, "pip") || run.Name == "virtualenv")
	if run.Name == "nvcc" || run.Name == "cmake" {
		return 0, false
	}
	if run.App.GPU == apps.NoGPU || isGromacsTool || isInstaller || s.isBlind(run) {
		return 0, true
	}
	each, known := s.gpusOfProcess(run)
	if known && each == 0 {
		return 0, true
	}
	starts, areStartsKnown := s.startsOf(run)
	processes, areProcessesKnown := 1, true
	if l := s.Launcher(run); l != nil {
		processes, areProcessesKnown = l.PerNode()
	}
	return each * starts * processes, known && areStartsKnown && areProcessesKnown
}

// gpusOfProcess is for one process of a run. One that a launcher starts has one GPU, unless its code shows otherwise.
func (s *analysis) gpusOfProcess(run script.Run) (gpus int, known bool) {
	m := s.modelOf(run)
	switch {
	case run.App.GPU == apps.NeedsOneGPU:
		return 1, run.Launch == nil
	case m.IsKnown() && !m.MayUseGPU:
		return 0, true
	case m.MayUseManyGPUs:
		return 0, false
	case s.Launcher(run) != nil:
		return 1, true
	case m.Trainer.Found() && s.isLightningUnderSlurm(run):
		return 1, run.Launch != nil
	}
	// Code that places its own model has not left that to a library, whichever it uses.
	return max(m.GPUs.N, 1), m.IsKnown() || m.Complete && !m.MayRunPrograms && m.UsesGPU.Found()
}

const needsParallelCode = "; to use more, the code must share out its work, as DistributedDataParallel does"

func (s *analysis) someGPUsUnused(work script.Run, usable int) []Finding {
	r := s.Request
	option := s.First(gpuOptions...)
	m := s.modelOf(work)
	fewer := "ask for " + text.Count(usable, "GPU")
	if usable == 1 {
		fewer = "ask for one GPU"
	}
	l := s.Launcher(work)
	isOnFirstNode := work.Launch == nil && r.NodeCount() > 1
	switch {
	case l != nil && (l.Name == "torchrun" && l.Processes.By != "" || isOnFirstNode):
		return nil // The rules on launchers say more.
	case l != nil:
		at := work.Program.Span
		if l.Processes.By != "" && !l.IsProduct {
			at = l.Processes.Word.Span
		}
		all := r.GPUs
		if !l.CountsAllNodes {
			all = s.gpusPerNode()
		}
		// One process of code that we cannot read may spread a model over them.
		doubt := l.Name == "accelerate" && !m.Read
		fix := fmt.Sprintf("give it %s %d, or %s", l.Flag, all, fewer)
		if m.IsKnown() && !m.MayShareWork {
			fix = fewer + needsParallelCode
		}
		return []Finding{newFinding(noteIf(doubt, Warning), at, fmt.Sprintf("%s uses only %d of the job's %d GPUs", l.Name, usable, r.GPUs), fix)}
	case !m.Read:
		return []Finding{newFinding(Warning, option.Span, fmt.Sprintf("the job asks for %d GPUs, but %s uses only one", r.GPUs, work.Name), fewer)}
	case m.GPUs.Found():
		return []Finding{newFinding(Warning, m.GPUs.At,
			fmt.Sprintf("%s uses only %d of the job's %d GPUs", s.workersName(code.Workers{Count: m.GPUs}), usable, r.GPUs), "raise that number, or "+fewer)}
	}
	fix := fewer + needsParallelCode
	if m.MayShareWork {
		fix = fmt.Sprintf("start a process for each GPU, as torchrun --nproc_per_node=%d does, or %s", max(s.gpusPerNode(), 1), fewer)
	}
	only := "runs as one process, which uses only one"
	if usable > 1 {
		only = fmt.Sprintf("runs as %d processes, which use one each", usable)
	}
	return []Finding{newFinding(Warning, option.Span, fmt.Sprintf("the job asks for %d GPUs, but %s %s", r.GPUs, s.workName(work), only), fix)}
}

// isBlind reports whether a run is in a container that cannot see the job's GPUs.
func (s *analysis) isBlind(run script.Run) bool {
	if run.Container == nil || run.Container.MaySeeGPUs {
		return false
	}
	// AMD's GPUs need no option, since their libraries are in the image.
	mayBeAMD := s.Mentions("rocm", "rccl", "lumi") || containsAny(s.placement()+" "+s.GPUType(), "-g ", "mi100", "mi2", "mi3", "amd") || strings.HasSuffix(s.Request.Queue, "-g")
	isOnByVariable := s.Mentions("APPTAINER_NV", "SINGULARITY_NV", "APPTAINER_BIND", "SINGULARITY_BIND") || s.env["APPTAINER_NV"]+s.env["SINGULARITY_NV"] != ""
	return !mayBeAMD && !isOnByVariable && !s.siteAlwaysPassesGPUs()
}

var alwaysPassesGPUs = text.Pattern(`(?m)^\s*always use (nv|rocm)\s*=\s*yes`)

func (s *analysis) siteAlwaysPassesGPUs() bool {
	return s.opts.Dir != "" && s.passesGPUs.get(func() bool {
		return slices.ContainsFunc([]string{"/etc/apptainer/apptainer.conf", "/etc/singularity/singularity.conf"}, func(name string) bool {
			settings, _ := s.disk.Read(name)
			return alwaysPassesGPUs().MatchString(settings)
		})
	})
}

// blindContainer reports one whose program could use a GPU. Where another program may use the GPUs, it must need one.
func (s *analysis) blindContainer(mustNeedGPU bool) []Finding {
	for _, run := range s.Runs {
		m := s.modelOf(run)
		_, need := needsGPU(run)
		isSure := need != "" || m.NeedsGPU.Found()
		mayUseGPU := run.App.GPU != apps.NoGPU && !run.App.Quick && (m.MayUseGPU || !m.IsKnown())
		if s.isBlind(run) && (isSure || mayUseGPU && !mustNeedGPU) {
			command := run.Container.Command
			return []Finding{newFinding(Warning, command.Span,
				"without --nv, nothing in this container can see the job's GPUs", "write "+command.Text+" --nv")}
		}
	}
	return nil
}

var gpusExceedRequest = rule{
	id: "gpus-exceed-request",
	why: `A launcher or code that is told to use more GPUs than the job has stops at once, or puts several processes on one GPU.
		A job's GPUs count from 0, whichever the node gave it.`,
	bad:   "#SBATCH --partition=gpu --gpus=2\nvllm serve model --tensor-parallel-size 4",
	good:  "#SBATCH --partition=gpu --gpus=4\nvllm serve model --tensor-parallel-size 4",
	check: checkGPUsSuffice,
}

func checkGPUsSuffice(s *analysis) (findings []Finding) {
	perNode := s.gpusPerNode()
	if perNode == 0 || !s.isAsIntended(gpuOptions...) {
		return nil
	}
	report := func(at text.Span, what string, wanted, has int) {
		holder := "the job has"
		if has < s.Request.GPUs {
			holder = "each node has"
		}
		findings = append(findings, newFinding(Warning, at,
			fmt.Sprintf("%s needs %d GPUs, but %s %d", what, wanted, holder, has), "lower that number, or ask for more GPUs"))
	}
	for _, run := range s.Runs {
		m := s.modelOf(run)
		l := s.Launcher(run)
		ray, _ := script.Flag(run.Args, "--num-gpus")
		wantsGPUs := l != nil && l.Name != "torchrun" && !script.HasArg(l.Args, "--cpu")
		switch {
		case wantsGPUs && l.Processes.Known && l.Processes.N > s.gpusFor(l):
			report(cmp.Or(l.Processes.Word.Span, run.Program.Span), l.Name, l.Processes.N, s.gpusFor(l))
		case run.Name == "ray" && ray.Known && ray.N > perNode:
			report(ray.Word.Span, "ray", ray.N, perNode)
		case m.GPUs.N > perNode && m.Trainer.Found(), m.GPUs.N > s.Request.GPUs:
			report(m.GPUs.At, s.workersName(code.Workers{Count: m.GPUs}), m.GPUs.N, perNode)
		case m.HighestGPU.N >= perNode:
			findings = append(findings, newFinding(Warning, m.HighestGPU.At,
				fmt.Sprintf("this names GPU %d, but the job has %s, counted from 0", m.HighestGPU.N, text.Count(perNode, "GPU")),
				"name GPU 0, or ask for more GPUs"))
		}
	}
	return findings
}

// gpusFor returns the GPUs that a launcher's count of processes is held against.
func (s *analysis) gpusFor(l *script.Launcher) int {
	if l.CountsAllNodes {
		return s.Request.GPUs
	}
	return s.gpusPerNode()
}
