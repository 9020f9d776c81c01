package api

import (
	"jobcoach/internal/advice/array"
	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/pending"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/lint"
)

// JobDetails is all that is known of a job.
type JobDetails struct {
	Job    profile.Entry `json:"job"`
	Advice []job.Advice  `json:"advice"`
	// Notes go with the advice, or say why there is none.
	Notes    []string       `json:"notes,omitempty"`
	Script   string         `json:"script,omitempty"`
	Findings []lint.Finding `json:"findings,omitempty"`
	Course   *job.Course    `json:"course,omitempty"`
	// Warning is the monitor's last, while the job runs.
	Warning   *Decision  `json:"warning,omitempty"`
	Decisions []Decision `json:"decisions"`
	// Attempts counts the job's runs, this one included.
	Attempts int `json:"attempts,omitempty"`
	// Tasks are the parts of an array or of a heterogeneous job. Job is then one of them.
	Tasks []profile.Entry `json:"tasks,omitempty"`
	// Array is set where a whole array was asked about.
	Array *array.Summary `json:"array,omitempty"`
	// Diagnosis is there for a job that failed.
	Diagnosis *diagnose.Diagnosis `json:"diagnosis,omitempty"`
}

// Why is why a job waits or failed, and what the monitor made of it.
type Why struct {
	Job string `json:"job"`
	// Cluster is set where there are several.
	Cluster string    `json:"cluster,omitempty"`
	State   job.State `json:"state,omitempty"`
	Waiting string    `json:"waiting,omitempty"`
	Summary string    `json:"summary,omitempty"`
	// Cause is why it waits, or why it failed. In JSON it stands for the Cause of both parts below.
	Cause string `json:"cause,omitempty"`
	*pending.Advice
	// Diagnosis is there for a job that has ended.
	*diagnose.Diagnosis
	// Array is set where a whole array was asked about. The diagnosis is then of its most frequent failure.
	Array     *array.Summary `json:"array,omitempty"`
	Decisions []Decision     `json:"decisions"`
	// LogErr says why the monitor's decisions could not be read.
	LogErr error `json:"-"`
}

// Resource is what calccpu or calcmem averages.
type Resource string

// The resources.
const (
	Cores  Resource = "cores"
	Memory Resource = "memory"
)

// Mean is the mean use, in cores or bytes, of a job and those just before it.
type Mean struct {
	Job   string  `json:"job"`
	User  string  `json:"user"`
	Value float64 `json:"mean"`
	// Jobs is 0 if there was none to average.
	Jobs int `json:"jobs"`
}

// PredictRequest asks for a prediction, of a script or of a job's next run.
type PredictRequest struct {
	Script string `json:"script,omitempty"`
	// Name is the script's file, after which a job is named.
	Name string `json:"name,omitempty"`
	Job  string `json:"job,omitempty"`
	User string `json:"user,omitempty"`
	Risk string `json:"risk,omitempty"`
}
