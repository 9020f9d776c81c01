package pbs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// Limits reads the queues. Each queue lists every kind of node, since sites tie nodes
// to queues in ways that only their scheduler knows.
func (c *Cluster) Limits(ctx context.Context) (site.Limits, error) {
	limits := site.Limits{Scheduler: c.dialect, Queues: map[string]site.Queue{}}
	queues, err := c.run(ctx, "qstat", "-Q", "-f")
	if err != nil {
		return limits, err
	}
	server, serverErr := c.run(ctx, "qstat", "-B", "-f")
	hosts, nodesErr := c.hosts(ctx)
	var anywhere site.Queue
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		anywhere.AddNode(hosts[name].Node)
	}
	for _, b := range blocks(queues.Stdout, "Queue:") {
		name := b.heading
		q := site.Queue{
			Nodes:    anywhere.Nodes,
			MaxNodes: number(b.attributes["resources_max.nodect"]), MaxCores: number(b.attributes["resources_max.ncpus"]),
			Default: slices.ContainsFunc(blocks(server.Stdout, "Server:"), func(s block) bool { return s.attributes["default_queue"] == name }),
		}
		maxTime, _ := directive.PBSTime(c.dialect, b.attributes["resources_max.walltime"])
		q.MaxTime = maxTime.Duration()
		q.MaxMem, _ = directive.PBSSize(b.attributes["resources_max.mem"])
		limits.Queues[name] = q
	}
	return limits, errors.Join(serverErr, nodesErr)
}

type host struct {
	site.Node
	load job.Maybe[float64]
	// vnodes has the attributes of each of its parts.
	vnodes []map[string]string
}

var torqueLoad = text.Pattern(`(?:^|,)loadave=([\d.]+)`)

// hosts adds up the virtual nodes of each machine, which one chunk may span.
func (c *Cluster) hosts(ctx context.Context) (map[string]host, error) { return c.hostsFrom(ctx, c.run) }

func (c *Cluster) hostsFrom(ctx context.Context, run func(context.Context, string, ...string) (proc.Output, error)) (map[string]host, error) {
	out, err := run(ctx, "pbsnodes", map[directive.Dialect]string{directive.PBS: "-av", directive.Torque: "-a"}[c.dialect])
	byName := map[string]host{}
	for _, b := range blocks(out.Stdout, "") {
		name := cmp.Or(b.attributes["resources_available.host"], b.heading)
		h := byName[name]
		h.vnodes = append(h.vnodes, b.attributes)
		memory, _ := directive.PBSSize(b.attributes["resources_available.mem"])
		h.Cores += number(cmp.Or(b.attributes["resources_available.ncpus"], b.attributes["np"]))
		h.GPUs += number(cmp.Or(b.attributes["resources_available.ngpus"], b.attributes["gpus"]))
		if m := torqueLoad().FindStringSubmatch(b.attributes["status"]); m != nil {
			load, err := strconv.ParseFloat(m[1], 64)
			h.load = job.Maybe[float64]{Value: load, Known: err == nil}
		}
		h.Mem += memory
		if h.Cores > 0 {
			byName[name] = h
		}
	}
	return byName, err
}

// Nodes has loads only under Torque: PBS does not report them.
func (c *Cluster) Nodes(ctx context.Context) (map[string]scheduler.Node, error) {
	hosts, err := c.hosts(ctx)
	nodes := make(map[string]scheduler.Node, len(hosts))
	for name, h := range hosts {
		nodes[name] = scheduler.Node{Cores: h.Cores, Mem: h.Mem, Load: h.load}
	}
	return nodes, err
}

// NoSuchJob is true only if the server says so. A job that has finished is known.
func (c *Cluster) NoSuchJob(ctx context.Context, id string) bool {
	if checkIDs(id) != nil {
		return false
	}
	out, err := c.run(ctx, "qstat", id)
	return err != nil && strings.Contains(out.Stderr, "Unknown Job Id")
}
