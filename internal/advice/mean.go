package advice

import (
	"math"

	"jobcoach/internal/job"
)

// The walk of calccpu and calcmem ends at either count.
const (
	mostTaken  = 11
	mostMisses = 3
	// LongestWalk is how many ids a walk can visit.
	LongestWalk = mostTaken + mostMisses - 1
)

// Measure reads one figure of a job, if that was measured.
type Measure func(job.Job) (float64, bool)

// PeakMemory is the Measure of calcmem; that of calccpu is job.Job.Load.
func PeakMemory(j job.Job) (float64, bool) { return float64(j.MemPeak), j.MemPeak > 0 }

// RecentMean walks down the ids from a job, and averages a figure over its
// owner's jobs that finished without error. It returns how many it took.
func RecentMean(from job.Job, jobs []job.Job, measure Measure) (mean float64, taken int) {
	bySerial := map[int64]job.Job{}
	for _, j := range jobs {
		bySerial[j.Serial] = j
	}
	sum, misses := 0.0, 0
	for serial := from.Serial; taken < mostTaken && misses < mostMisses; serial-- {
		j := bySerial[serial]
		if value, measured := measure(j); measured && j.State == job.Completed && j.User == from.User {
			sum += value
			taken++
		} else {
			misses++
		}
	}
	return sum / math.Max(float64(taken), 1), taken
}
