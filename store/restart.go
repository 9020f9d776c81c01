package store

import "jobcoach/internal/job"

// Restart is the journal of one restart. Step is written before it is taken.
type Restart struct {
	Alert job.Alert `json:"alert"`
	From  job.Shape `json:"from"`
	To    job.Shape `json:"to"`
	Step  string    `json:"step"`
	// Cause says why the job keeps its old size, and Failure is its sentence. SetFailure sets both.
	Cause   job.Reason `json:"cause,omitzero"`
	Failure string     `json:"failure,omitempty"`
	// Sent says that a stop may have reached the scheduler, and Stopped that it was seen to work.
	// Accepted says that the scheduler answered it.
	Sent     bool `json:"sent,omitempty"`
	Accepted bool `json:"accepted,omitempty"`
	Stopped  bool `json:"stopped,omitempty"`
	// Late says that its stop may have met the new run, as the lease ran out.
	Late bool `json:"late,omitempty"`
}

// SetFailure records why the job keeps its old size. The zero reason clears that.
func (r *Restart) SetFailure(reason job.Reason) {
	r.Cause = reason
	r.Failure = reason.String()
}
