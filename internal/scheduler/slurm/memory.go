package slurm

import (
	"cmp"
	"slices"
	"time"

	"jobcoach/internal/job"
)

// withMemory adds the peak of the attempt's steps, or Jobstats' where that is better.
func (a attempt) withMemory(j job.Job, nodes int) job.Job {
	if !a.hidesTasks(j.Cores) {
		j.MemPeak, j.VMemPeak = a.memoryPeak(j.Mem)
	}
	j = a.measuring.bound(j, a.steps)
	if nodes > 1 {
		j = j.WithFullestNode(a.fullestNode(nodes), nodes)
	}
	peaks := jobstatsOf(a.row["AdminComment"], j).memoryPeaks()
	if len(peaks) == 0 {
		return j
	}
	// Jobstats needs cgroups, so a figure that does not show otherwise has the cache in it.
	scheduled := j
	j.MemHasCache = j.MemHasCache || j.VMemPeak == 0 && !a.measuring.isKnown
	j = j.WithNodePeaks(peaks, job.FromJobstats)
	if j.MemSource == "" {
		j.MemHasCache = scheduled.MemHasCache
	}
	return j
}

// killedStep names the first step that was killed for memory. Slurm gives the job that
// state only if it was the batch step.
func (a attempt) killedStep() string {
	for _, step := range a.steps {
		if state(step["State"]) == job.OutOfMemory {
			return stepName(step)
		}
	}
	return ""
}

// withKilledStep leaves a job that timed out, or that runs on, in its state.
func (a attempt) withKilledStep(j job.Job) job.Job {
	if j.State == job.OutOfMemory {
		return j
	}
	j.KilledStep = a.killedStep()
	if j.KilledStep != "" && j.State.Ended() && j.State != job.Timeout {
		j.SchedulerState = j.State
		j.State = job.OutOfMemory
	}
	return j
}

// hidesTasks recognizes a dump that gives the memory of one task, and no way to
// know how many there were.
func (a attempt) hidesTasks(cores int) bool {
	return slices.ContainsFunc(a.steps, func(step record) bool {
		_, counted := step["NTasks"]
		if counted || !isLaunched(step) {
			return false
		}
		hasOnlyMaxRSS := size(step["MaxRSS"], 1) > 0 && tres(step["TRESUsageInTot"]).get("mem") == ""
		return hasOnlyMaxRSS && cmp.Or(amount(step["AllocCPUS"]), cores) != 1
	})
}

// stepMemory counts all tasks of a step, where MaxRSS is that of one.
func stepMemory(step record) (physical, virtual job.Bytes) {
	usage := tres(step["TRESUsageInTot"])
	physical = size(usage.get("mem"), 1)
	if physical == 0 {
		physical = size(step["MaxRSS"], 1) * job.Bytes(min(max(amount(step["NTasks"]), 1), 1<<20))
	}
	return max(physical, 0), size(usage.get("vmem"), 1)
}

// fullestNode is what the node with the largest task held, with its share of the other tasks.
func (a attempt) fullestNode(nodes int) (fullest job.Bytes) {
	for _, step := range a.steps {
		sum, _ := stepMemory(step)
		largest := size(step["MaxRSS"], 1)
		tasks := min(max(amount(step["NTasks"]), 1), 1<<20)
		if tasks > 1 && sum > largest {
			largest += (sum - largest) / job.Bytes(tasks-1) * job.Bytes((tasks-1)/nodes)
		}
		fullest = max(fullest, largest)
	}
	return fullest
}

// memoryPeak adds up steps that ran at the same time. Their peaks need not
// have coincided, so a sum alone never shows a job as over its request.
func (a attempt) memoryPeak(requested job.Bytes) (physical, virtual job.Bytes) {
	// A script that only waits for its steps holds less than this.
	const bareShell = 100 * job.MiB
	type change struct {
		at                time.Time
		physical, virtual job.Bytes
	}
	var changes []change
	var largest job.Bytes
	for _, step := range a.steps {
		p, v := stepMemory(step)
		largest = max(largest, p)
		virtual = max(virtual, v)
		if len(a.steps) == 1 || !isLaunched(step) && p <= bareShell {
			continue
		}
		if ran := periodOf(step); !ran.start.IsZero() && !ran.end.IsZero() {
			changes = append(changes, change{ran.start, p, v}, change{ran.end, -p, -v})
		} else if !ran.start.IsZero() && !ran.over {
			changes = append(changes, change{ran.start, p, v})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.physical, b.physical)) })
	var now change
	for _, c := range changes {
		now.physical += c.physical
		now.virtual += c.virtual
		physical = max(physical, now.physical)
		virtual = max(virtual, now.virtual)
	}
	if requested > 0 {
		physical = min(physical, requested)
	}
	return max(physical, largest), virtual
}
