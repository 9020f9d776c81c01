package api

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"jobcoach/internal/advice/emit"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// WorkloadsQuery picks the workloads with a job in the last days. From a file it takes those of any age.
type WorkloadsQuery struct {
	// User is "" for the caller, and in a file for everyone.
	User string
	// Name keeps those whose name has it, in any case.
	Name string
	// Kind is "" for all.
	Kind workload.Kind
	Days int
	Risk string
}

// WorkloadDays is how far back workloads are listed by default.
const WorkloadDays = 30

// Workloads are in the order of their waste, the costliest first.
type Workloads struct {
	Workloads []Workload `json:"workloads"`
	// More counts the cheaper ones that were left out.
	More int `json:"more,omitempty"`
}

// Workload is one owner's runs of the same work, in a period.
type Workload struct {
	Name    string        `json:"name"`
	Kind    workload.Kind `json:"kind"`
	User    string        `json:"user"`
	Cluster string        `json:"cluster,omitempty"`
	// Runs counts each job and each task of an array.
	Runs   int               `json:"runs"`
	States map[job.State]int `json:"states"`
	// LastJob was submitted last, and has the Request that Recommended changes.
	LastJob   string    `json:"last_job"`
	LastEnd   time.Time `json:"last_end,omitzero"`
	Request   Request   `json:"request"`
	CoreHours float64   `json:"core_hours"`
	// Waste is in core-hours or their equivalent.
	Waste       float64         `json:"waste_core_hours"`
	Recommended job.Recommended `json:"recommended,omitzero"`
	Bundle      job.Bundle      `json:"bundle,omitzero"`
	Edits       []job.Edit      `json:"edits,omitempty"`
	Notes       []string        `json:"notes,omitempty"`
	// Rule is what an engine's settings should have.
	Rule *emit.Rule `json:"rule,omitempty"`
}

// Request is what a job asked for.
type Request struct {
	Cores int         `json:"cores,omitempty"`
	Mem   job.Bytes   `json:"mem_bytes,omitempty"`
	Time  job.Seconds `json:"time_seconds,omitempty"`
	GPUs  int         `json:"gpus,omitempty"`
}

// Workloads implements Service.
func (c Client) Workloads(ctx context.Context, q WorkloadsQuery) (Workloads, error) {
	query := url.Values{"user": {q.User}, "name": {q.Name}, "kind": {string(q.Kind)}, "days": {strconv.Itoa(q.Days)}, "risk": {q.Risk}}
	return get[Workloads](ctx, c, "/workloads", query)
}

// Workloads implements Service.
func (f Fallback) Workloads(ctx context.Context, q WorkloadsQuery) (Workloads, error) {
	return try(ctx, f, func(s Service) (Workloads, error) { return s.Workloads(ctx, q) })
}
