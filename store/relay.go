package store

import (
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
)

// A server runs the commands of its own cluster's scheduler only. For any other cluster,
// it and that cluster's monitor tell each other what they need through these buckets.
const (
	// Answers wait for the monitor to hand them to its scheduler, by attempt.
	Answers Bucket[RelayedAnswer] = "answers"
	// Descriptions has one record, under DescriptionKey.
	Descriptions Bucket[Description] = "descriptions"
)

// DescriptionKey is that of a cluster's description.
const DescriptionKey = "cluster"

// RelayedAnswer is an owner's keep or resize.
type RelayedAnswer struct {
	Job    job.Job    `json:"job"`
	Answer job.Answer `json:"answer"`
	By     string     `json:"by"`
	At     time.Time  `json:"at"`
}

// ApplyTo shows a job as it will be once the scheduler has the answer.
func (r RelayedAnswer) ApplyTo(j *job.Job) {
	j.Answer = r.Answer
	j.AnsweredBy = ""
	if r.By != j.User {
		j.AnsweredBy = r.By
	}
}

// Description is what a server would otherwise ask a cluster's scheduler.
type Description struct {
	// Limits name the kind of scheduler, and are left out where that is unknown.
	Limits site.Limits `json:"limits,omitzero"`
	// Nodes and Queues are as the monitor saw them At its last pass.
	Nodes  map[string]scheduler.Node  `json:"nodes,omitempty"`
	Queues map[string]scheduler.Queue `json:"queues,omitempty"`
	At     time.Time                  `json:"at"`
}
