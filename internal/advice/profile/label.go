// Package profile labels finished jobs by how their requests fitted, and draws from the
// labels a profile of each user. Its functions are pure.
package profile

import (
	"fmt"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
)

// Habit is one way for a request to miss.
type Habit int

// The habits.
const (
	TooManyCores Habit = iota
	TooMuchMemory
	TooMuchTime
	IdleGPUs
	TooFewCores
	TooLittleMemory
	TooLittleTime
	habits
)

var about = [habits]struct {
	id, does, help string
	// notable is the share of jobs from which it is a habit.
	notable float64
}{
	{"too_many_cores", "ask for more cores than they use", "how to give a program its threads, or ask for one core", 0.3},
	{"too_much_memory", "ask for far more memory than they use", "how to read a job's memory peak", 0.3},
	{"too_much_time", "ask for far more time than they take", "how a shorter limit starts a job sooner", 0.3},
	{"idle_gpus", "leave their GPUs mostly idle", "how to check that a program uses its GPU", 0.3},
	{"too_few_cores", "run more threads than they have cores", "how to match threads to cores", 0.1},
	{"too_little_memory", "run out of memory", "how to size memory with a test run", 0.1},
	{"too_little_time", "run out of time", "checkpoints, and limits with headroom", 0.1},
}

// Does completes "your jobs …".
func (h Habit) Does() string { return about[h].does }

// Help is what to show someone who has the habit.
func (h Habit) Help() string { return about[h].help }

// MarshalText writes the habit's id.
func (h Habit) MarshalText() ([]byte, error) { return []byte(about[h].id), nil }

// UnmarshalText reads an id.
func (h *Habit) UnmarshalText(id []byte) error {
	for *h = range habits {
		if about[*h].id == string(id) {
			return nil
		}
	}
	return fmt.Errorf("there is no habit %q", id)
}

// Gap is how one part of a request fitted. It is "" where the job does not show that.
type Gap string

// The gaps.
const (
	Fits      Gap = "fits"
	TooMuch   Gap = "too_much"
	TooLittle Gap = "too_little"
)

// Labels are a finished job's gaps.
type Labels struct {
	Cores  Gap `json:"cores,omitempty"`
	Memory Gap `json:"memory,omitempty"`
	Time   Gap `json:"time,omitempty"`
	GPUs   Gap `json:"gpus,omitempty"`
}

// Entry is a job as it is printed in JSON.
type Entry struct {
	job.Job
	Class  string `json:"class,omitempty"`
	Labels Labels `json:"labels,omitzero"`
}

// Labelled adds what follows from a job's figures.
func Labelled(j job.Job) Entry { return Entry{j, j.Class(), Label(&j)} }

// Label has the shares of the standard policy. Its floors are lower, since a habit
// shows in small jobs too.
func Label(j *job.Job) (l Labels) {
	const (
		shortest, spareTime = 60, 3600
		spareMemory         = 2 * job.GiB
		timeBelow, gpuBelow = 0.2, 0.25
	)
	if j.State == job.OutOfMemory {
		return Labels{Memory: TooLittle}
	}
	if !j.State.Ended() || j.Elapsed.Value < shortest {
		return l
	}
	by := advice.Standard
	if measure.ShowsCores(j) {
		need, _ := j.Need()
		used := job.WholeCores(need)
		chosen := j.CoresChosen()
		// Idle cores beside a GPU are no waste of their own.
		l.Cores = gap(chosen-used >= by.UnusedCores && need < by.CoresBelow*float64(chosen) && j.GPUs == 0,
			used > j.Cores && need > by.CoresAbove*float64(j.Cores))
	}
	if measure.ShowsMemory(j) {
		l.Memory = gap(j.Mem-j.MemPeak > spareMemory && float64(j.MemPeak) < by.MemBelow*float64(j.Mem), j.MemPeak > j.Mem)
	}
	if j.State == job.Timeout || j.State == job.Completed && j.TimeLimit > 0 {
		l.Time = gap(j.TimeLimit-j.Elapsed.Value > spareTime && j.Elapsed.Value < timeBelow*j.TimeLimit, j.State == job.Timeout)
	}
	if j.GPUs > 0 && j.GPUsUsed.Known {
		l.GPUs = gap(j.GPUsUsed.Value < gpuBelow*float64(j.GPUs), false)
	}
	return l
}

func gap(tooMuch, tooLittle bool) Gap {
	switch {
	case tooLittle:
		return TooLittle
	case tooMuch:
		return TooMuch
	}
	return Fits
}

// shows reports whether a job could show a habit, and whether it does.
func (l Labels) shows(h Habit) (could, does bool) {
	g := [habits]Gap{l.Cores, l.Memory, l.Time, l.GPUs, l.Cores, l.Memory, l.Time}[h]
	return g != "", g == TooMuch && h <= IdleGPUs || g == TooLittle && h > IdleGPUs
}

// Rates of exchange, by which unlike losses are ranked.
const (
	gibPerCore  = 4
	coresPerGPU = 16
	// A long limit holds no core; it only delays a start.
	limitShare = 0.02
)

// Losses returns what each habit cost in a job, in core-hours or their like.
func (l Labels) Losses(j *job.Job) (losses [habits]float64) {
	hours := float64(j.Elapsed.Value) / 3600
	cores := float64(j.Cores)
	idle := cores*hours - float64(j.CPU.Value)/3600
	losses = [habits]float64{
		TooManyCores:    idle - float64(j.Cores-j.CoresChosen())*hours,
		TooMuchMemory:   float64(j.Mem-j.MemPeak) / float64(job.GiB) / gibPerCore * hours,
		TooMuchTime:     (float64(j.TimeLimit)/3600 - hours) * cores * limitShare,
		IdleGPUs:        (float64(j.GPUs) - j.GPUsUsed.Value) * coresPerGPU * hours,
		TooFewCores:     max(-idle, 0),
		TooLittleMemory: cores * hours,
		TooLittleTime:   cores * hours,
	}
	for h := range habits {
		if _, does := l.shows(h); !does {
			losses[h] = 0
		}
	}
	return losses
}
