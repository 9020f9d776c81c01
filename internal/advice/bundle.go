package advice

import (
	"slices"
	"time"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// A flood is so many jobs of one workload that each ended sooner than ShortRun.
const (
	FloodJobs             = 100
	ShortRun  job.Seconds = 60
)

// bundleLength is what a bundle should last, at the jobs' mean.
const bundleLength job.Seconds = 600

// flood returns the completed runs of the job's array, or of the last day, if nearly all were short.
func (e *evaluation) flood() (runs []*job.Job) {
	since := e.latest.End.Add(-24 * time.Hour)
	array := e.Job.Array()
	short := 0
	for _, run := range e.month {
		isInFlood := array != "" && run.Array() == array || array == "" && run.End.After(since)
		if !isInFlood || run.State != job.Completed {
			continue
		}
		runs = append(runs, run)
		if run.Elapsed.Value < ShortRun {
			short++
		}
	}
	if short < FloodJobs || short < len(runs)*9/10 {
		return nil
	}
	return runs
}

// adviseBundling also makes the time limit one that holds a bundle.
func (e *evaluation) adviseBundling() {
	isShort := func(run *job.Job) bool { return run.Elapsed.Value < ShortRun }
	if len(e.month) < FloodJobs || e.Job.Interactive || !slices.ContainsFunc(e.month, isShort) {
		return
	}
	runs := e.flood()
	if len(runs) == 0 {
		return
	}
	var total job.Seconds
	for _, run := range runs {
		total += run.Elapsed.Value
	}
	mean := max(total/job.Seconds(len(runs)), 1)
	size := min(roundBundle(int(bundleLength/mean)), len(runs))
	needed := bundleTime(runs, size)
	for limit := job.Seconds(e.queue().MaxTime.Seconds()); limit > 0 && needed > limit && size > 1; {
		size /= 2
		needed = bundleTime(runs, size)
	}
	if size < 2 {
		return
	}
	e.Bundle = job.Bundle{Jobs: len(runs), Mean: mean, Size: size}
	e.Pipeline = e.findPipeline()
	if e.Pipeline.Engine == "" {
		e.holdTime(needed)
	}
	e.note("%s", e.Bundle.Sentence()+" "+bundleHow(e.Pipeline, e.Job.Array() != "", size))
}

// roundBundle rounds down to 1, 2 or 5 times a power of ten.
func roundBundle(size int) int {
	round := 1
	for _, step := range []int{2, 5, 10, 20, 50, 100, 200, 500} {
		if step <= size {
			round = step
		}
	}
	return round
}

// bundleTime holds a bundle that got all the longest jobs.
func bundleTime(runs []*job.Job, size int) job.Seconds {
	lengths := make([]job.Seconds, len(runs))
	for i, run := range runs {
		lengths[i] = run.Elapsed.Value
	}
	slices.Sort(lengths)
	var sum job.Seconds
	for _, length := range lengths[len(lengths)-size:] {
		sum += length
	}
	return measure.Time(sum)
}

// holdTime keeps the next time limit from being below an amount.
func (e *evaluation) holdTime(needed job.Seconds) {
	limit := e.Job.TimeLimit
	switch {
	case e.Time >= needed:
	case limit > 0 && limit < needed:
		e.Time = needed
		e.isTimeForBundle = true
	case e.Time > 0 && (limit <= 0 || needed < worthwhileShare*limit):
		e.Time = needed
	default:
		e.Time = 0
	}
}

func bundleHow(p job.Pipeline, isArray bool, size int) string {
	each := text.Count(size, "item")
	switch {
	case p.Engine == job.Snakemake:
		return "Snakemake can do that with --groups and --group-components; or list the rule under localrules."
	case p.Engine == job.Nextflow:
		return "Let the process take " + each + " at once, with collate on its input; or give it executor 'local'."
	case isArray:
		return "Let each task loop over " + each + ", and shorten the array to match."
	}
	return "Let each job loop over " + each + "."
}
