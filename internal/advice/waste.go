package advice

import (
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
)

// Fit is how one part of a request fitted a run. It is "" where the run does not show that.
type Fit string

// The fits.
const (
	Fits      Fit = "fits"
	TooMuch   Fit = "too_much"
	TooLittle Fit = "too_little"
)

// IsMiss reports whether the request was too large or too small.
func (f Fit) IsMiss() bool { return f == TooMuch || f == TooLittle }

// Labels say how each part of a run's request fitted. They are the one definition of waste.
type Labels struct {
	Cores  Fit `json:"cores,omitempty"`
	Memory Fit `json:"memory,omitempty"`
	Time   Fit `json:"time,omitempty"`
	GPUs   Fit `json:"gpus,omitempty"`
}

// The floors of a label. Those of a mail are higher.
const (
	minRuntime      job.Seconds = 60
	minUnusedTime   job.Seconds = 3600
	minUnusedMemory             = 2 * job.GiB
)

// Label judges a run that has ended.
func (p Policy) Label(j *job.Job) Labels {
	if !j.State.Ended() {
		return Labels{}
	}
	return p.For(j).label(p.WithThreads(j))
}

// LabelSoFar is Label that also judges the cores of a job that runs.
func (p Policy) LabelSoFar(j *job.Job) Labels {
	if t := p.For(j); j.State == job.Running && t.isLongEnough(j) {
		return Labels{Cores: t.coresFit(p.WithThreads(j))}
	}
	return p.Label(j)
}

// Waste is what lists of jobs are ranked by.
func (p Policy) Waste(j *job.Job) float64 { return p.LabelSoFar(j).Losses(p.WithThreads(j)).Total() }

func (t Thresholds) label(j *job.Job) Labels {
	switch {
	case j.State == job.OutOfMemory:
		return Labels{Memory: TooLittle}
	case j.RanOutOfMemory():
		return Labels{Memory: TooLittle, Time: t.timeFit(j)}
	case j.State == job.Timeout && !t.isLongEnough(j):
		return Labels{Time: TooLittle}
	case !t.isLongEnough(j):
		return Labels{}
	}
	return Labels{Cores: t.coresFit(j), Memory: t.memoryFit(j), Time: t.timeFit(j), GPUs: t.gpuFit(j)}
}

// isLongEnough is false for a run that may have ended between two samples.
func (t Thresholds) isLongEnough(j *job.Job) bool {
	return j.Elapsed.Known && j.Elapsed.Value >= min(minRuntime, t.MinRuntime)
}

func (t Thresholds) coresFit(j *job.Job) Fit {
	if !measure.ShowsCores(j) {
		return ""
	}
	need, _ := j.Need()
	busy := busyCores(j)
	switch {
	case t.IsOverloaded(j, need):
		return TooLittle
	case j.SpareCores(busy) >= t.UnusedCores && busy < t.CoresBelow*float64(j.PhysicalCores()):
		return TooMuch
	}
	return Fits
}

// IsOverloaded reports whether a load is too much for a job's cores.
func (t Thresholds) IsOverloaded(j *job.Job, load float64) bool {
	return j.Cores > 0 && job.WholeCores(load)-j.Cores >= t.OverCores && load > t.CoresAbove*float64(j.Cores)
}

// busyCores counts a core for each GPU, to drive it.
func busyCores(j *job.Job) float64 {
	need, _ := j.Need()
	return max(need, float64(min(j.GPUs, j.Cores)))
}

func (t Thresholds) memoryFit(j *job.Job) Fit {
	need := j.MemNeed()
	isMostlyUnused := j.Mem-need > min(minUnusedMemory, t.UnusedMem) && float64(need) < t.MemBelow*float64(j.Mem)
	switch {
	case j.Mem > 0 && min(j.MemPeak, need) > j.Mem:
		return TooLittle
	case !measure.ShowsMemory(j):
		return ""
	case isMostlyUnused && measure.Memory(need) < j.Mem:
		return TooMuch
	}
	return Fits
}

func (t Thresholds) timeFit(j *job.Job) Fit {
	took := j.Elapsed.Value
	switch {
	case j.State == job.Timeout:
		return TooLittle
	case j.State != job.Completed || j.TimeLimit <= 0:
		return ""
	case j.TimeLimit-took > minUnusedTime && float64(took) < t.TimeBelow*float64(j.TimeLimit):
		return TooMuch
	}
	return Fits
}

// wastedGPUShare is the share of a job's GPUs that counts as waste if it is untouched.
const wastedGPUShare = 0.25

func (t Thresholds) gpuFit(j *job.Job) Fit {
	switch {
	case j.GPUs == 0 || !j.GPUsUsed.Known:
		return ""
	case j.GPUsUsed.Value < t.GPUBelow*float64(j.GPUs):
		return TooMuch
	case t.GPUBelow > 0 && float64(j.UntouchedGPUs()) >= wastedGPUShare*float64(j.GPUs):
		return TooMuch
	}
	return Fits
}

// Losses are what each miss of a request cost, in core-hours or their equivalent.
type Losses struct{ Cores, Memory, Time, GPUs float64 }

// Total is what jobs and workloads are ranked by.
func (l Losses) Total() float64 { return l.Cores + l.Memory + l.Time + l.GPUs }

// Rates of exchange, by which unlike losses are ranked.
const (
	gibPerCore  = 4
	coresPerGPU = 16
	// A long limit holds no core; it only delays a start.
	timeLimitShare = 0.02
)

// InCores weighs cores and GPUs together.
func InCores(cores, gpus int) int { return cores + coresPerGPU*gpus }

// Losses counts only the parts that missed. A killed run has lost all its time.
func (l Labels) Losses(j *job.Job) (losses Losses) {
	hours := float64(j.Elapsed.Value) / 3600
	held := float64(j.Cores) * hours
	switch l.Cores {
	case TooMuch:
		losses.Cores = measure.LostCoreHours(*j)
	case TooLittle:
		need, _ := j.Need()
		losses.Cores = need*hours - held
	}
	switch l.Memory {
	case TooMuch:
		losses.Memory = float64(j.Mem-j.MemNeed()) / float64(job.GiB) / gibPerCore * hours
	case TooLittle:
		losses.Memory = held
	}
	switch l.Time {
	case TooMuch:
		losses.Time = (float64(j.TimeLimit)/3600 - hours) * float64(j.Cores) * timeLimitShare
	case TooLittle:
		losses.Time = held
	}
	if l.GPUs == TooMuch {
		losses.GPUs = (float64(j.GPUs) - j.GPUsUsed.Value) * coresPerGPU * hours
	}
	return losses
}
