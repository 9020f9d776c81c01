package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/agent"
	"jobcoach/internal/api"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

const (
	healthLasts = 10 * time.Minute
	// A node is overloaded above this share of its cores, and idle below that
	// share of the cores that should be at work.
	overloadedAbove, idleBelow = 1.2, 0.1
)

// Nodes asks the scheduler, and adds the agents' reports.
func (s Session) Nodes(ctx context.Context) (api.Nodes, error) {
	if err := s.requireAdmin(); err != nil {
		return api.Nodes{}, err
	}
	if s.File != nil {
		return api.Nodes{}, invalid("a saved history has no nodes")
	}
	s, err := s.one(ctx)
	if err != nil {
		return api.Nodes{}, err
	}
	health, err := s.Store.Nodes(ctx)
	if err != nil {
		return api.Nodes{}, err
	}
	if s.Live == nil {
		return s.describedNodes(ctx, health)
	}
	ctx, cancel := s.limit(ctx, 3*schedulerTimeout, false)
	defer cancel()
	builder, err := s.Live.Snapshot(ctx)
	if err != nil {
		return api.Nodes{}, schedulerError(err)
	}
	nodes := nodesOf(builder, health)
	nodes.Cluster = s.shownName()
	return nodes, nil
}

// describedNodes are those that the cluster's monitor last saw.
func (s Session) describedNodes(ctx context.Context, health map[string]agent.Health) (api.Nodes, error) {
	described, err := store.Descriptions.Get(ctx, s.Store, store.DescriptionKey)
	if err != nil {
		return api.Nodes{}, err
	}
	if len(described.Nodes) == 0 {
		return api.Nodes{}, notFound("the nodes of %s are not known until its monitor's next pass", s.current.Name)
	}
	nodes := nodesOf(scheduler.Snapshot{Nodes: described.Nodes, Queues: described.Queues}, health)
	nodes.Cluster, nodes.At = s.current.Name, described.At
	return nodes, nil
}

// nodesOf uses the agents' reports that are fresh.
func nodesOf(builder scheduler.Snapshot, health map[string]agent.Health) api.Nodes {
	maps.DeleteFunc(health, func(_ string, h agent.Health) bool { return time.Since(h.At) >= healthLasts })
	all := api.Nodes{Nodes: []api.Node{}, Queues: []api.Queue{}, Problems: builder.Problems, HidesJobs: builder.HidesJobs}
	for _, name := range slices.SortedFunc(maps.Keys(builder.Nodes), compareNumbered) {
		short, _, _ := strings.Cut(name, ".")
		all.Nodes = append(all.Nodes, newNode(name, builder.Nodes[name], cmp.Or(health[name], health[short])))
	}
	for _, name := range slices.SortedFunc(maps.Keys(builder.Queues), compareNumbered) {
		all.Queues = append(all.Queues, api.Queue{Name: name, Running: builder.Queues[name].Running, Waiting: builder.Queues[name].Waiting})
	}
	return all
}

// compareNumbered puts n2 before n10.
func compareNumbered(a, b string) int {
	stem := func(s string) string { return strings.TrimRight(s, "0123456789") }
	return cmp.Or(cmp.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// newNode believes an agent over the scheduler.
func newNode(name string, n scheduler.Node, h agent.Health) api.Node {
	l := api.Node{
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
