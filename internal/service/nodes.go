package service

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

const (
	healthLasts = 10 * time.Minute
	// A node is overloaded above this share of its cores, and idle below that
	// share of the cores that should be at work.
	overloadedAbove, idleBelow = 1.2, 0.1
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
	Nodes  []Node  `json:"nodes"`
	Queues []Queue `json:"queues"`
}

// NodesOf uses the agents' reports that are fresh.
func NodesOf(survey scheduler.Snapshot, health map[string]agent.Health) Nodes {
	maps.DeleteFunc(health, func(_ string, h agent.Health) bool { return time.Since(h.At) >= healthLasts })
	all := Nodes{[]Node{}, []Queue{}}
	for _, name := range slices.SortedFunc(maps.Keys(survey.Nodes), compareNumbered) {
		short, _, _ := strings.Cut(name, ".")
		all.Nodes = append(all.Nodes, newNode(name, survey.Nodes[name], cmp.Or(health[name], health[short])))
	}
	for _, name := range slices.SortedFunc(maps.Keys(survey.Queues), compareNumbered) {
		all.Queues = append(all.Queues, Queue{name, survey.Queues[name].Running, survey.Queues[name].Waiting})
	}
	return all
}

// compareNumbered puts n2 before n10.
func compareNumbered(a, b string) int {
	stem := func(s string) string { return strings.TrimRight(s, "0123456789") }
	return cmp.Or(cmp.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// newNode believes an agent over the scheduler.
func newNode(name string, n scheduler.Node, h agent.Health) Node {
	l := Node{
		Name: name, State: n.State, Cores: n.Cores, CoresAllocated: n.CoresAllocated,
		CoresUsed: cmp.Or(h.CoresUsed, n.CoresUsed), Load: cmp.Or(h.Load, n.Load),
		Mem: n.Mem, MemAllocated: n.MemAllocated, MemUsed: cmp.Or(h.MemUsed, n.MemUsed), MemEstimated: h.MemUsed == 0 && n.MemUsed > 0,
		DiskUsed: h.DiskUsed, Temperature: h.Temperature, AgentAt: h.At,
	}
	switch busy := max(l.Load.Value, l.CoresUsed.Value); {
	case !l.Load.Known && !l.CoresUsed.Known:
	case busy > overloadedAbove*float64(n.Cores):
		l.Mark = "overloaded"
	case busy < idleBelow*min(n.CoresDue, float64(n.CoresAllocated.Value)):
		l.Mark = "allocated_but_idle"
	}
	return l
}
