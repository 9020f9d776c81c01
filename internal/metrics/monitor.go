package metrics

import (
	"cmp"
	"context"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/store"
)

type monitorRecord struct {
	LastPass  time.Time   `json:"last_pass,omitzero"`
	Scheduler serverState `json:"scheduler,omitempty"`
	Queues    queues      `json:"queues,omitempty"`
	// Finished goes by state, Alerts by alertKey and Restarts by outcome.
	Finished counts `json:"finished,omitempty"`
	Alerts   counts `json:"alerts,omitempty"`
	Restarts counts `json:"restarts,omitempty"`
	Underway int    `json:"underway,omitempty"`
	// Mode and Schedule are for the pages, which may run on another cluster.
	Mode       config.Mode     `json:"mode,omitempty"`
	Schedule   config.Schedule `json:"schedule,omitempty"`
	Saved      Savings         `json:"saved,omitzero"`
	SavedSince time.Time       `json:"saved_since,omitzero"`
}

type counts map[string]int

func (c *counts) add(key string) {
	if *c == nil {
		*c = counts{}
	}
	(*c)[key]++
}

func alertKey(kind job.Kind, action job.Action) string { return string(kind) + "/" + string(action) }

// The outcomes of a stop.
const (
	resized   = "resized"
	sameSize  = "same_size"
	cancelled = "cancelled"
)

// otherState stands for the states that schedulers name as they like.
const otherState = "other"

// Observation is what a pass saw of the cluster.
type Observation struct {
	At time.Time
	// Answered says that the scheduler listed both running and finished jobs.
	Answered bool
	// Finished has only the attempts that no earlier pass has counted.
	Running, Finished []job.Job
	// Saved is what Finished have saved.
	Saved    Savings
	Mode     config.Mode
	Schedule config.Schedule
}

// Count adds to a batch the count of its log, and of an observation that may be nil.
// Underway is the number of restarts that have yet to release their job. Count starts from
// what is stored, so it can be repeated for a batch that could not be written.
func Count(ctx context.Context, db store.Buckets, b *store.Batch, seen *Observation, underway int) error {
	if seen == nil && len(b.Log) == 0 && len(b.Restarts) == 0 {
		return nil
	}
	r, err := read[monitorRecord](ctx, db, monitorKey)
	if err != nil {
		return err
	}
	for _, a := range b.Log {
		r.addAlert(a)
	}
	if seen != nil {
		r.addObservation(*seen)
	}
	r.Underway = underway
	bucket.Put(b, monitorKey, r)
	return nil
}

func (r *monitorRecord) addAlert(a job.Alert) {
	if a.Kind == "" {
		return
	}
	r.Alerts.add(alertKey(a.Kind, a.Action))
	switch {
	case a.Action == job.Cancel:
		r.Restarts.add(cancelled)
	case a.Action == job.Resize && a.Why().IsZero():
		r.Restarts.add(resized)
	case a.Action == job.Resize:
		r.Restarts.add(sameSize)
	}
}

func (r *monitorRecord) addObservation(seen Observation) {
	r.Mode, r.Schedule = cmp.Or(seen.Mode, config.Observe), seen.Schedule
	r.Saved, r.SavedSince = r.Saved.Plus(seen.Saved), cmp.Or(r.SavedSince, seen.At)
	r.Scheduler = down
	if seen.Answered {
		r.Scheduler, r.LastPass = up, seen.At
	}
	for _, q := range r.Queues {
		q.Jobs = 0
		q.Running = usage{}
	}
	for i := range seen.Running {
		q := r.Queues.of(&seen.Running[i])
		q.Jobs++
		q.Running.addRunning(&seen.Running[i])
	}
	for i := range seen.Finished {
		j := &seen.Finished[i]
		r.Queues.of(j).Finished.addFinished(j)
		if j.State.Ended() {
			r.Finished.add(string(j.State))
		} else {
			r.Finished.add(otherState)
		}
	}
}
