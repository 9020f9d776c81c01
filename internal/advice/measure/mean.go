package measure

import (
	"math"

	"jobcoach/internal/job"
)

// The walk of calccpu and calcmem ends at either count.
const (
	maxTaken  = 11
	maxMisses = 3
	// LongestWalk is how many ids a walk can visit.
	LongestWalk = maxTaken + maxMisses - 1
)

// Figure reads one figure of a job, if that was measured.
type Figure func(job.Job) (float64, bool)

// PeakMemory is the Figure of calcmem; that of calccpu is job.Job.Load.
func PeakMemory(j job.Job) (float64, bool) { return float64(j.MemPeak), j.MemPeak > 0 }

// RecentMean walks down the ids from a job, and averages a figure over its
// owner's jobs that finished without error. It returns how many it took.
func RecentMean(from job.Job, jobs []job.Job, figure Figure) (mean float64, taken int) {
	bySerial := map[int64]job.Job{}
	for _, j := range jobs {
		bySerial[j.Serial] = j
	}
	sum, misses := 0.0, 0
	for serial := from.Serial; taken < maxTaken && misses < maxMisses; serial-- {
		j := bySerial[serial].WithoutDoubtfulUse()
		if value, measured := figure(j); measured && j.State == job.Completed && j.User == from.User {
			sum += value
			taken++
		} else {
			misses++
		}
	}
	return sum / math.Max(float64(taken), 1), taken
}
