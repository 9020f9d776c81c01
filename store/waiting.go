package store

import (
	"time"

	"jobcoach/internal/job"
)

// The buckets on jobs that have not started.
const (
	// WaitingChanges is the journal, by WaitingKey.
	WaitingChanges Bucket[WaitingChange] = "waiting-changes"
	// WaitingJobs is each user's waiting jobs at the last pass, and WaitingAnswers is what their
	// owners have said of them, by id. Only a site with several clusters needs either.
	WaitingJobs    Bucket[[]job.Job]     = "waiting-jobs"
	WaitingAnswers Bucket[RelayedAnswer] = "waiting-answers"
)

// WaitingKey is the same for all tasks of an array.
func WaitingKey(j *job.Job) string { return j.User + "/" + j.Submission() }

// ChangeStep says how far the change of a waiting job has come.
type ChangeStep string

// The steps. StepChanging and StepRestoring are written before they are taken, and can be repeated.
const (
	// StepWatching is a job that may yet be changed, and StepLeft one that never is.
	StepWatching  ChangeStep = "watch"
	StepLeft      ChangeStep = "left"
	StepChanging  ChangeStep = "change"
	StepChanged   ChangeStep = "changed"
	StepRestoring ChangeStep = "restore"
	StepRestored  ChangeStep = "restored"
)

// WaitingChange follows one waiting job, or one array, until it is over.
type WaitingChange struct {
	// Alert is what its owner is told of the step under way. Its job has the request that was submitted.
	Alert job.Alert   `json:"alert"`
	From  job.Request `json:"from,omitzero"`
	To    job.Request `json:"to,omitzero"`
	Step  ChangeStep  `json:"step"`
	// Group names the jobs that share its warning.
	Group string `json:"group,omitempty"`
	// Logged is the reason last written to the log.
	Logged job.Reason `json:"logged,omitzero"`
	// Looked is when its runs were last evaluated, and Seen when the record was last renewed.
	Looked time.Time `json:"looked,omitzero"`
	Seen   time.Time `json:"seen"`
	// Longest and FailShare describe its runs before the change. Ended and Failed count those since.
	Longest   job.Seconds `json:"longest_seconds,omitempty"`
	FailShare float64     `json:"fail_share,omitempty"`
	Ended     int         `json:"ended,omitempty"`
	Failed    int         `json:"failed,omitempty"`
}
