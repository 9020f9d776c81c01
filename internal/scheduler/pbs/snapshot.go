package pbs

import (
	"context"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

// Snapshot reads the nodes, the jobs and the queues, each in bulk.
func (c *Cluster) Snapshot(ctx context.Context) (scheduler.Snapshot, error) {
	hosts, err := c.hosts(ctx)
	if err != nil {
		return scheduler.Snapshot{}, err
	}
	listing, jobsErr := c.current(ctx, func(j job.Job) bool { return !isArray(j.ID) && (j.State == job.Running || j.State == job.Pending) })
	onHost := map[string][]job.Job{}
	for _, j := range listing.Jobs {
		for _, name := range j.Nodes {
			onHost[shortHost(name)] = append(onHost[shortHost(name)], j)
		}
	}
	s := scheduler.Snapshot{Nodes: map[string]scheduler.Node{}, Problems: listing.Problems}
	for name, h := range hosts {
		s.Nodes[name] = c.nodeStatus(h, onHost[shortHost(name)])
	}
	var queuesErr error
	s.Queues, queuesErr = c.queueCounts(ctx, listing.Jobs)
	for _, err := range []error{jobsErr, queuesErr} {
		if err != nil {
			s.Problems = append(s.Problems, err)
		}
	}
	return s, nil
}

func shortHost(name string) string {
	short, _, _ := strings.Cut(name, ".")
	return short
}

// queueCounts takes the larger of two counts. The server's misses the waiting
// tasks of an array, and a listing may hide other users' jobs.
func (c *Cluster) queueCounts(ctx context.Context, jobs []job.Job) (map[string]scheduler.Queue, error) {
	listed := map[job.State]map[string]int{job.Running: {}, job.Pending: {}}
	for _, j := range jobs {
		listed[j.State][j.Queue]++
	}
	out, err := c.run(ctx, "qstat", "-Q", "-f")
	queues := map[string]scheduler.Queue{}
	for _, b := range blocks(out.Stdout, "Queue:") {
		if n := namedValues(b.attributes["state_count"], " ", ":"); n["Running"] != "" {
			waiting := number(n["Queued"]) + number(n["Held"]) + number(n["Waiting"]) + number(n["Transit"])
			queues[b.heading] = scheduler.Queue{
				Running: max(number(n["Running"]), listed[job.Running][b.heading]), Waiting: max(waiting, listed[job.Pending][b.heading]),
			}
		}
	}
	return queues, err
}

func namedValues(list, between, within string) map[string]string {
	all := map[string]string{}
	for pair := range strings.SplitSeq(list, between) {
		name, value, _ := strings.Cut(pair, within)
		all[name] = value
	}
	return all
}

func (c *Cluster) nodeStatus(h host, jobs []job.Job) scheduler.Node {
	n := scheduler.Node{Cores: h.Cores, Mem: h.Mem, Load: h.load}
	var states []string
	for _, a := range h.vnodes {
		states = append(states, strings.Split(a["state"], ",")...)
		if c.dialect == directive.Torque {
			addTorque(&n, a)
			continue
		}
		if cores, ok := a["resources_assigned.ncpus"]; ok {
			n.CoresAllocated = job.Some(n.CoresAllocated.Value + number(cores))
		}
		if mem, ok := a["resources_assigned.mem"]; ok {
			n.MemAllocated = job.Some(n.MemAllocated.Value + size(mem))
		}
	}
	slices.Sort(states)
	n.State = strings.Join(slices.Compact(states), ",")
	// The server keeps the last figures of a node that has gone silent.
	if slices.Contains(states, "down") || strings.Contains(n.State, "unknown") {
		n.Load = job.Maybe[float64]{}
		n.MemUsed = 0
		return n
	}
	for _, j := range jobs {
		n.CoresDue += scheduler.CoresDue(j)
	}
	if !n.Load.Known {
		n.CoresUsed = meanUse(jobs, n.CoresAllocated.Value)
	}
	return n
}

// addTorque reads jobs, as in "0-3,6/41.srv,4/42.srv", and the node's own status.
func addTorque(n *scheduler.Node, a map[string]string) {
	slots := 0
	for place := range strings.SplitSeq(a["jobs"], ",") {
		span, _, _ := strings.Cut(strings.TrimSpace(place), "/")
		first, last, _ := strings.Cut(span, "-")
		if span != "" {
			slots += max(number(last)-number(first), 0) + 1
		}
	}
	status := namedValues(a["status"], ",", "=")
	n.CoresAllocated = job.Some(slots)
	n.Mem = size(status["physmem"])
	// Both of these count swap.
	if status["availmem"] != "" {
		n.MemUsed = max(size(status["totmem"])-size(status["availmem"]), 0)
	}
}

// meanUse stands in for the load that PBS does not report. It needs every
// allocated core to belong to a measured job on this node alone.
func meanUse(jobs []job.Job, allocated int) job.Maybe[float64] {
	used, cores := 0.0, 0
	for _, j := range jobs {
		load, measured := j.Load()
		if !measured || len(j.Nodes) > 1 {
			return job.Maybe[float64]{}
		}
		used += load
		cores += j.Cores
	}
	if cores == 0 || cores != allocated {
		return job.Maybe[float64]{}
	}
	return job.Some(used)
}
