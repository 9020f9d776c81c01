package slurm

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// migSlice matches a type such as 1g.10gb or nvidia_a100_3g.39gb.
var migSlice = text.Pattern(`(?i)gres/gpu:[^,=]*(\dg[._]\d+gb|mig)`)

// gpusUsed prefers Jobstats, whose figure is a true mean.
func (a attempt) gpusUsed(j job.Job) job.Maybe[float64] {
	if j.WholeGPUs() == 0 || j.Elapsed.Value == 0 || migSlice().MatchString(a.row["AllocTRES"]) {
		return job.Maybe[float64]{}
	}
	if mean := jobstatsGPUs(a.row["AdminComment"], j); mean.Known {
		return mean
	}
	return a.sampledGPUs(j)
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

// maxJobstatsSize is room for some thousands of nodes.
const maxJobstatsSize = 4 << 20

// jobstatsGPUs reads the summary that Princeton's Jobstats leaves in
// AdminComment. It counts only if it covers this attempt, and every GPU.
func jobstatsGPUs(comment string, j job.Job) (unknown job.Maybe[float64]) {
	packed, ok := strings.CutPrefix(comment, "JS1:")
	if !ok {
		return unknown
	}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.ReplaceAll(packed, " ", ""))))
	if err != nil {
		return unknown
	}
	content, err := io.ReadAll(io.LimitReader(unzipped, maxJobstatsSize+1))
	var summary struct {
		Seconds float64 `json:"total_time"`
		Nodes   map[string]struct {
			Percent map[string]*float64 `json:"gpu_utilization"`
		} `json:"nodes"`
	}
	if err != nil || len(content) > maxJobstatsSize || json.Unmarshal(content, &summary) != nil {
		return unknown
	}
	// A requeued job may carry the summary of another attempt.
	if elapsed := float64(j.Elapsed.Value); math.Abs(summary.Seconds-elapsed) > max(elapsed/10, 60) {
		return unknown
	}
	// Jobstats keeps one decimal. Whole numbers add up alike in any order.
	gpus, permille := 0, 0.0
	for _, node := range summary.Nodes {
		for _, percent := range node.Percent {
			if percent == nil || *percent < 0 || *percent > 100 {
				return unknown
			}
			gpus++
			permille += math.Round(*percent * 10)
		}
	}
	if gpus != j.GPUs {
		return unknown
	}
	return job.Some(permille / 1000)
}
