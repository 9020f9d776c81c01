package api

import (
	"time"

	"jobcoach/internal/job"
)

// Node is one machine's load.
type Node struct {
	Name           string               `json:"name"`
	State          string               `json:"state,omitempty"`
	Cores          int                  `json:"cores"`
	CoresAllocated job.Maybe[int]       `json:"cores_allocated,omitzero"`
	CoresUsed      job.Maybe[float64]   `json:"cores_used,omitzero"`
	Load           job.Maybe[float64]   `json:"load,omitzero"`
	Mem            job.Bytes            `json:"mem_bytes,omitempty"`
	MemAllocated   job.Maybe[job.Bytes] `json:"mem_allocated_bytes,omitzero"`
	MemUsed        job.Bytes            `json:"mem_used_bytes,omitempty"`
	MemEstimated   bool                 `json:"mem_used_estimated,omitempty"`
	DiskUsed       job.Maybe[float64]   `json:"disk_used,omitzero"`
	Temperature    job.Maybe[float64]   `json:"cpu_celsius,omitzero"`
	AgentAt        time.Time            `json:"agent_at,omitzero"`
	Mark           string               `json:"mark,omitempty"`
}

// Queue counts jobs.
type Queue struct {
	Name    string `json:"name"`
	Running int    `json:"running"`
	Waiting int    `json:"waiting"`
}

// Nodes is the cluster right now.
type Nodes struct {
	// Cluster is set where there are several.
	Cluster string `json:"cluster,omitempty"`
	// At is set where they are as the cluster's monitor last saw them.
	At     time.Time `json:"at,omitzero"`
	Nodes  []Node    `json:"nodes"`
	Queues []Queue   `json:"queues"`
	// HidesJobs says that Queues is empty because the scheduler shows the caller only their own jobs.
	HidesJobs bool `json:"jobs_hidden,omitempty"`
	// Problems are what the scheduler could not tell.
	Problems []error `json:"-"`
}
