// Package measure says which of a run's figures can be believed, and what that run alone would need.
package measure

import (
	"math"

	"jobcoach/internal/job"
)

// ShowsCores reports whether a job's CPU time is known, and can be believed.
func ShowsCores(j *job.Job) bool {
	return j.CPU.Known && j.Elapsed.Value > 0 && j.Cores > 0 && j.CPUDoubt() == ""
}

// ShowsMemory reports whether a job's peak shows how much would do, as only a whole
// run, wholly measured, can.
func ShowsMemory(j *job.Job) bool {
	isBelieved := j.MemPeak > 0 && j.MemDoubt() == "" && !j.CacheFillsMemory()
	return j.Mem > 0 && j.State == job.Completed && isBelieved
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
	load, _ := j.Load()
	return math.Max(float64(j.CoresChosen())-j.CoresTaken(load), 0) * float64(j.Elapsed.Value) / 3600
}
