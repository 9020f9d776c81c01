package api

import "jobcoach/internal/job"

// Answered is what came of a keep or a resize.
type Answered struct {
	Answer job.Answer `json:"answer"`
	// Jobs are the running jobs that now carry the answer.
	Jobs    []string        `json:"jobs"`
	Waiting []WaitingAnswer `json:"waiting,omitempty"`
}

// IsEmpty is true where nothing was done.
func (a Answered) IsEmpty() bool { return len(a.Jobs)+len(a.Waiting) == 0 }

// WaitingAnswer is about a job that has not started, or an array's tasks that wait alike.
type WaitingAnswer struct {
	Job string `json:"job"`
	job.Resizing
	// IsRelayed says that the cluster's monitor has yet to carry it out. Its count is then unknown.
	IsRelayed bool `json:"relayed,omitempty"`
	// IsUndoable says that keep would put the old cores and memory back.
	IsUndoable bool `json:"undoable,omitempty"`
}
