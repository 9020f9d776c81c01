package measure

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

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
	// The tasks of a PBS array share a serial number. Of an id's attempts the last counts.
	bySerial := map[int64]map[int]job.Job{}
	for _, j := range jobs {
		if CompareIDs(j, from) > 0 {
			continue
		}
		if bySerial[j.Serial] == nil {
			bySerial[j.Serial] = map[int]job.Job{}
		}
		bySerial[j.Serial][taskIndex(j)] = j
	}
	sum, misses := 0.0, 0
	goesOn := func() bool { return taken < maxTaken && misses < maxMisses }
	for serial := from.Serial; goesOn(); serial-- {
		tasks := bySerial[serial]
		if len(tasks) == 0 {
			misses++
		}
		for _, index := range slices.Backward(slices.Sorted(maps.Keys(tasks))) {
			j := tasks[index].WithoutDoubtfulUse()
			value, measured := figure(j)
			switch {
			case !goesOn():
			case measured && j.State == job.Completed && j.User == from.User:
				sum += value
				taken++
			default:
				misses++
			}
		}
	}
	return sum / math.Max(float64(taken), 1), taken
}

// CompareIDs orders jobs as the walk does: by serial number, and then by PBS's index of a task.
func CompareIDs(a, b job.Job) int {
	return cmp.Or(cmp.Compare(a.Serial, b.Serial), cmp.Compare(taskIndex(a), taskIndex(b)))
}

func taskIndex(j job.Job) int {
	_, rest, _ := strings.Cut(j.ID, "[")
	digits, _, _ := strings.Cut(rest, "]")
	index, _ := strconv.Atoi(digits) // 0 for a job that is no task.
	return index
}
