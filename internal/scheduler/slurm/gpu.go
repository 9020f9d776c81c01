package slurm

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// migSlice matches a type such as 1g.10gb or nvidia_a100_3g.39gb.
var migSlice = text.Pattern(`(?i)gres/gpu:[^,=]*(\dg[._]\d+gb|mig)`)

// withGPUUse prefers Jobstats, whose figure is a true mean, and which has each device.
func (a attempt) withGPUUse(j job.Job) job.Job {
	if j.WholeGPUs() == 0 || j.Elapsed.Value == 0 || migSlice().MatchString(a.row["AllocTRES"]) {
		return j
	}
	summary := jobstatsOf(a.row["AdminComment"], j)
	j.GPUsUsed = summary.gpusUsed(j)
	if j.GPUsUsed.Known {
		return j.WithGPUDevices(summary.gpuDevices())
	}
	j.GPUsUsed = a.sampledGPUs(j)
	return j
}

// gpuType is "" unless the list has one type.
func (t tres) gpuType() (only string) {
	for entry := range strings.SplitSeq(string(t), ",") {
		typed, isTyped := strings.CutPrefix(entry, "gres/gpu:")
		if isTyped && only != "" {
			return ""
		}
		if isTyped {
			only, _, _ = strings.Cut(typed, "=")
		}
	}
	return only
}

func gpuUtil(step record) job.Maybe[int] {
	return count(tres(step["TRESUsageInTot"]).get("gres/gpuutil"))
}

// sampledGPUs weights each step's gpuutil by its time. That figure adds up the
// peaks of the step's tasks, so the result errs towards busy.
func (a attempt) sampledGPUs(j job.Job) job.Maybe[float64] {
	// A step shorter than this may have had no sample of its work.
	const twoSamples = 60
	var busy, unseen float64
	for _, step := range a.steps {
		util := gpuUtil(step)
		seconds := float64(elapsedIn(step).Value)
		switch {
		case !a.addsGPUs && mayHideGPUs(step, j.GPUs):
			return job.Maybe[float64]{}
		case util.Value > 0:
			busy += float64(util.Value) / 100 * seconds
		case stepName(step) != "extern" && (!util.Known || seconds < twoSamples):
			unseen += seconds
		}
	}
	elapsed := float64(j.Elapsed.Value)
	// Slurm also prints 0 where it cannot read a GPU, as on a MIG slice of no named type.
	if busy == 0 || unseen > elapsed/10 || j.FirstNodeOnly {
		return job.Maybe[float64]{}
	}
	return job.Some(min(busy/elapsed, float64(j.GPUs)))
}

// mayHideGPUs recognizes a figure that could be that of each task's last GPU alone.
func mayHideGPUs(step record, gpus int) bool {
	util := gpuUtil(step).Value
	tasks := max(number(step["NTasks"]), 1)
	if own := tres(step["AllocTRES"]).gpus(); own > 0 {
		gpus = own
	}
	return util > 0 && util <= 100*tasks && gpus > tasks
}

func (a attempt) needsVersion() bool {
	gpus := tres(a.row["AllocTRES"]).gpus()
	return slices.ContainsFunc(a.steps, func(step record) bool { return mayHideGPUs(step, gpus) })
}
