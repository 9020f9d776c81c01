package metrics

import (
	"cmp"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// queues go by their label. A queue keeps its place once it has one, since a counter
// must not move between labels.
type queues map[string]*queue

type queue struct {
	Jobs    int   `json:"jobs,omitempty"`
	Running usage `json:"running,omitzero"`
	// Finished is multiplied by each job's seconds.
	Finished usage `json:"finished,omitzero"`
}

const (
	maxQueues      = 30
	maxLabelLength = 64
)

// PBS makes a queue for each reservation, which would soon take every place.
var reservationQueue = text.Pattern(`^[RSM]\d{3,}$`)

func (all *queues) of(j *job.Job) *queue {
	if *all == nil {
		*all = queues{}
	}
	label := text.Clip(text.Visible(cmp.Or(j.Queue, "(none)")), maxLabelLength)
	if reservationQueue().MatchString(label) {
		label = "(reservations)"
	}
	if (*all)[label] == nil && len(*all) >= maxQueues {
		label = "(other)"
	}
	if (*all)[label] == nil {
		(*all)[label] = &queue{}
	}
	return (*all)[label]
}

type usage struct {
	Cores  share `json:"cores,omitzero"`
	Memory share `json:"memory,omitzero"`
	GPUs   share `json:"gpus,omitzero"`
}

// share keeps apart the requests whose use is not known, which are not waste.
type share struct {
	Measured   float64 `json:"measured,omitempty"`
	Unmeasured float64 `json:"unmeasured,omitempty"`
	Used       float64 `json:"used,omitempty"`
	// Unused is a sum of its own: a difference of two could fall by rounding, which
	// Prometheus would take for a counter's reset.
	Unused float64 `json:"unused,omitempty"`
}

// add counts no use beyond the request, so that one job's overload hides no other's waste.
func (s *share) add(requested, used float64, measured bool, times float64) {
	if !measured {
		s.Unmeasured += requested * times
		return
	}
	used = min(used, requested)
	s.Measured += requested * times
	s.Used += used * times
	s.Unused += (requested - used) * times
}

func (u *usage) addRunning(j *job.Job) {
	_, hasLoad := j.Load()
	u.add(j, hasLoad && j.CPUDoubt() == "", j.MemNeed() > 0 && !j.CacheFillsMemory(), 1)
}

// addFinished believes what a monthly report does.
func (u *usage) addFinished(j *job.Job) {
	u.add(j, measure.ShowsCores(j), measure.ShowsMemory(j), max(float64(j.Elapsed.Value), 0))
}

func (u *usage) add(j *job.Job, showsCores, showsMemory bool, times float64) {
	load, _ := j.Load()
	u.Cores.add(float64(j.CoresChosen()), j.CoresTaken(load), showsCores, times)
	u.Memory.add(float64(j.Mem), float64(j.MemPeak), showsMemory, times)
	u.GPUs.add(float64(j.WholeGPUs()), j.GPUsUsed.Value, j.GPUsUsed.Known, times)
}
