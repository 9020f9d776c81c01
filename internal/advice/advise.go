// Package advice turns what a job used into what to ask for. Its functions are
// pure: they read no clock, file or network.
package advice

import (
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
)

// Thresholds say how far a finished job may be from its request.
type Thresholds struct {
	MinRuntime job.Seconds
	// Too many cores: UnusedCores or more, and a share used under CoresBelow.
	UnusedCores int
	CoresBelow  float64
	// LostCoreHours is the least waste worth a word. Like jobs add up to it, so
	// the caller applies it.
	LostCoreHours float64
	// Too few cores: OverCores or more, and a share used above CoresAbove.
	OverCores  int
	CoresAbove float64
	// Too much memory: over UnusedMem, and a share used under MemBelow.
	UnusedMem job.Bytes
	MemBelow  float64
}

// The thresholds of the two policies.
var (
	Strict = Thresholds{
		MinRuntime: 15 * 60, UnusedCores: 1, CoresBelow: 1, OverCores: 1, CoresAbove: 1,
		UnusedMem: 8 * job.GiB, MemBelow: 1,
	}
	Standard = Thresholds{
		MinRuntime: 30 * 60, UnusedCores: 2, CoresBelow: 0.6, LostCoreHours: 4, OverCores: 1, CoresAbove: 1.2,
		UnusedMem: 8 * job.GiB, MemBelow: 0.5,
	}
)

// Finished returns what to change after a job, at most once for cores and once
// for memory.
func (t Thresholds) Finished(j job.Job) []job.Advice {
	if !j.State.Ended() || !j.Elapsed.Known || j.Elapsed.Value < t.MinRuntime {
		return nil
	}
	var advice []job.Advice
	if a, ok := t.cores(j); ok {
		advice = append(advice, a)
	}
	if a, ok := t.memory(j); ok {
		if len(advice) > 0 && advice[0].Kind != job.CPUOver {
			a.ForCores = advice[0].SuggestedCores
		}
		advice = append(advice, a)
	}
	return advice
}

func (t Thresholds) cores(j job.Job) (job.Advice, bool) {
	load, _ := j.Need()
	if !measure.ShowsCores(&j) || j.State == job.OutOfMemory {
		return job.Advice{}, false
	}
	used := job.WholeCores(load)
	chosen := j.CoresChosen()
	if used-j.Cores >= t.OverCores && load > t.CoresAbove*float64(j.Cores) {
		return job.Advice{Kind: job.CPUOver, SuggestedCores: used}, true
	}
	// Each GPU needs a core to drive it.
	load = max(load, float64(j.GPUs))
	return FewerCores(load), chosen-job.WholeCores(load) >= t.UnusedCores && load < t.CoresBelow*float64(chosen)
}

// FewerCores is the advice for a job that keeps only load cores busy.
func FewerCores(load float64) job.Advice {
	// A serial program's helpers add a little to its one core.
	const serial = 1.1
	if load <= serial {
		return job.Advice{Kind: job.CPUSerial, SuggestedCores: 1}
	}
	return job.Advice{Kind: job.CPUUnder, SuggestedCores: job.WholeCores(load)}
}

func (t Thresholds) memory(j job.Job) (job.Advice, bool) {
	switch {
	case j.Mem == 0:
		return job.Advice{}, false
	case j.State == job.OutOfMemory || j.MemPeak > j.Mem:
		// The sampled peak of a killed job can be far below what it needed.
		return job.Advice{Kind: job.MemOver, SuggestedMem: measure.Memory(max(j.MemPeak, j.Mem))}, true
	case !measure.ShowsMemory(&j):
		return job.Advice{}, false
	}
	a := job.Advice{Kind: job.MemUnder, SuggestedMem: measure.Memory(j.MemNeed())}
	return a, j.Mem-j.MemNeed() > t.UnusedMem && float64(j.MemNeed()) < t.MemBelow*float64(j.Mem) && a.SuggestedMem < j.Mem
}
