package store

import "jobcoach/internal/job"

// Restart is the journal of one restart. Step is written before it is taken.
type Restart struct {
	Alert job.Alert `json:"alert"`
	From  job.Shape `json:"from"`
	To    job.Shape `json:"to"`
	Step  string    `json:"step"`
	// Failure says why the job keeps its old size.
	Failure string `json:"failure,omitempty"`
	// Sent says that a stop may have reached the scheduler, and Stopped that it was seen to work.
	// Accepted says that the scheduler answered it.
	Sent     bool `json:"sent,omitempty"`
	Accepted bool `json:"accepted,omitempty"`
	Stopped  bool `json:"stopped,omitempty"`
	// Late says that its stop may have met the new run, as the lease ran out.
	Late bool `json:"late,omitempty"`
}
