package api

import (
	"time"

	"jobcoach/internal/job"
)

// Line is an alert as it is printed in JSON.
type Line struct {
	At  time.Time `json:"at"`
	Job string    `json:"job"`
	// Cluster is set where there are several.
	Cluster        string      `json:"cluster,omitempty"`
	User           string      `json:"user"`
	Kind           job.Kind    `json:"kind,omitempty"`
	Action         job.Action  `json:"action"`
	SuggestedCores int         `json:"suggested_cores,omitempty"`
	SuggestedMem   job.Bytes   `json:"suggested_mem_bytes,omitempty"`
	SuggestedTime  job.Seconds `json:"suggested_time_seconds,omitempty"`
	SuggestedNodes int         `json:"suggested_nodes,omitempty"`
	SuggestedGPUs  int         `json:"suggested_gpus,omitempty"`
	// Recommended is the whole request, of which the suggestion is a part.
	Recommended job.Recommended `json:"recommended,omitzero"`
	Class       string          `json:"class,omitempty"`
	By          string          `json:"by,omitempty"`
	Would       job.Action      `json:"would,omitempty"`
	ReasonCode  job.ReasonCode  `json:"reason_code,omitempty"`
	Reason      string          `json:"reason,omitempty"`
	DryRun      bool            `json:"dry_run,omitempty"`
	// Rerun says why a warning or a stop needed no answer, or why its owner is asked.
	Rerun job.Rerun `json:"rerun,omitzero"`
	// Delivery is what became of its mail. Action is only what was decided.
	Delivery job.Delivery `json:"delivery,omitzero"`
	// Resizing is the change to waiting jobs that it is about.
	Resizing job.Resizing `json:"resizing,omitzero"`
}

// Decision is an entry of the monitor's log.
type Decision struct {
	Line
	Cores     int                    `json:"cores,omitempty"`
	CoresUsed job.Maybe[float64]     `json:"cores_used,omitzero"`
	Elapsed   job.Maybe[job.Seconds] `json:"elapsed_seconds,omitzero"`
	// Grace is how long after its delivery a warning may be acted on, unless it only asks.
	Grace job.Seconds `json:"grace_seconds,omitempty"`
	Text  string      `json:"text"`
	// Details are the words that follow its kind and action, which the pages name in their own way.
	Details string `json:"-"`
	// Start is that of the run, and Mail the id of its message. The pages link to both.
	Start time.Time `json:"-"`
	Mail  string    `json:"-"`
}
