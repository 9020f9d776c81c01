// Package profile draws each user's habits from the labels of their jobs. Its functions are pure.
package profile

import (
	"fmt"

	"jobcoach/internal/advice"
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

// Entry is a job as it is printed in JSON.
type Entry struct {
	job.Job
	Class  string        `json:"class,omitempty"`
	Labels advice.Labels `json:"labels,omitzero"`
	// Recommended is set for a job that was asked about, and not in a list.
	Recommended job.Recommended `json:"recommended,omitzero"`
	// SeveralClusters says that the id alone does not name the job.
	SeveralClusters bool `json:"several_clusters,omitempty"`
	// Cost is that of its run so far, where the site gives a price.
	Cost     job.Maybe[float64] `json:"cost,omitzero"`
	Currency string             `json:"currency,omitempty"`
}

// ClusterIfSeveral is the cluster to name with the job, or "".
func (e Entry) ClusterIfSeveral() string {
	if !e.SeveralClusters {
		return ""
	}
	return e.Cluster
}

// Labelled drops a job's doubtful figures, and adds what follows from the others.
func Labelled(policy advice.Policy, j job.Job) Entry {
	shown := policy.WithThreads(&j).WithoutDoubtfulUse()
	entry := Entry{Job: shown, Class: shown.Class(), Labels: policy.Label(&j)}
	if price := policy.Prices.PerHour(&j); price.Known && j.Elapsed.Known {
		entry.Cost, entry.Currency = job.Some(price.Value*j.Hours(1)), policy.Prices.Currency
	}
	return entry
}

// in returns the label that would show a habit, the fit that does, and what that cost.
func (h Habit) in(labels advice.Labels, losses advice.Losses) (label, miss advice.Fit, loss float64) {
	miss = advice.TooMuch
	if h > IdleGPUs {
		miss = advice.TooLittle
	}
	switch h {
	case TooManyCores, TooFewCores:
		return labels.Cores, miss, losses.Cores
	case TooMuchMemory, TooLittleMemory:
		return labels.Memory, miss, losses.Memory
	case TooMuchTime, TooLittleTime:
		return labels.Time, miss, losses.Time
	}
	return labels.GPUs, miss, losses.GPUs
}
