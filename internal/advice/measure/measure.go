// Package measure says which of a run's figures can be believed, and what that run alone would need.
package measure

import (
	"math"

	"jobcoach/internal/job"
)

// ShowsCores reports whether a job's CPU time can be believed. A killed job's
// children go uncounted, and then it shows next to nothing. So do the ranks that
// an MPI starts by itself on other nodes, and then it shows one full node.
func ShowsCores(j *job.Job) bool {
	const uncounted, full = 0.05, 0.75
	if load, _ := j.Load(); j.FirstNodeOnly && j.Profile == nil && load*float64(len(j.Nodes)) >= full*float64(j.Cores) {
		return false
	}
	killed := j.State == job.Timeout || j.State == job.Cancelled
	isUncounted := killed && j.CPU.Value < uncounted*j.Elapsed.Value && j.Profile == nil
	return j.CPU.Known && j.Elapsed.Value > 0 && j.Cores > 0 && !isUncounted
}

// ShowsMemory reports whether a job's peak shows that less would do, as only a whole
// run, wholly measured, can.
func ShowsMemory(j *job.Job) bool {
	return j.Mem > 0 && j.MemPeak > 0 && j.State == job.Completed && !j.FirstNodeOnly
}

// Time returns a limit with half as much again as a run took, in whole hours, or
// in quarters of an hour below two.
func Time(elapsed job.Seconds) job.Seconds {
	want := 1.5 * float64(elapsed)
	step := 3600.0
	if want < 2*step {
		step /= 4
	}
	return job.Seconds(math.Ceil(want/step) * step)
}

// Memory returns what to request for a physical peak.
func Memory(peak job.Bytes) job.Bytes {
	want := peak + peak/5
	if peak > 40*job.GiB {
		want = max(48*job.GiB, peak+4*job.GiB, peak+peak/20)
	}
	return RoundMemory(want)
}

// RoundMemory rounds up to a whole GiB, or to 100 MiB below that.
func RoundMemory(size job.Bytes) job.Bytes {
	if small := size.RoundUp(100 * job.MiB); small < job.GiB {
		return max(small, 100*job.MiB)
	}
	return size.RoundUp(job.GiB)
}

// LostCoreHours returns the reserved time in which cores did nothing.
func LostCoreHours(j job.Job) float64 {
	return math.Max(float64(j.Elapsed.Value)*float64(j.CoresChosen())-float64(j.CPU.Value), 0) / 3600
}
