package pbs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// Limits reads the queues, with the server's limits and defaults where a queue has none.
func (c *Cluster) Limits(ctx context.Context) (site.Limits, error) {
	limits := site.Limits{Scheduler: c.dialect, Queues: map[string]site.Queue{}}
	queues, err := c.run(ctx, "qstat", "-Q", "-f")
	if err != nil {
		return limits, err
	}
	out, serverErr := c.run(ctx, "qstat", "-B", "-f")
	var server map[string]string
	if listed := blocks(out.Stdout, "Server:"); len(listed) > 0 {
		server = listed[0].attributes
	}
	hosts, nodesErr := c.hosts(ctx)
	for _, b := range blocks(queues.Stdout, "Queue:") {
		q := c.queueLimits(b.attributes, server)
		q.Default = server["default_queue"] == b.heading
		for _, h := range hostsOfQueue(b, hosts) {
			q.AddNode(h.Node)
		}
		limits.Queues[b.heading] = q
	}
	return limits, errors.Join(serverErr, nodesErr)
}

func (c *Cluster) queueLimits(queue, server map[string]string) site.Queue {
	least := func(resource string) string { return queue["resources_min."+resource] }
	inherited := func(name string) string { return cmp.Or(queue[name], server[name]) }
	most := func(resource string) string { return inherited("resources_max." + resource) }
	length := func(s string) time.Duration { return duration(s).Value.Duration() }
	q := site.Queue{
		MinTime: length(least("walltime")), MaxTime: length(most("walltime")), MaxCPUTime: length(most("cput")),
		MinNodes: number(cmp.Or(least("nodect"), least("nodes"))), MaxNodes: number(most("nodect")),
		MinCores: max(number(least("ncpus")), number(least("procct")), number(least("mpiprocs"))),
		MaxCores: site.Tightest(number(most("ncpus")), number(most("procct"))),
		MinMem:   size(least("mem")), MaxMem: size(most("mem")),
		MinGPUs: number(least("ngpus")), MaxGPUs: number(most("ngpus")),
		DefaultMem: size(inherited("resources_default.mem")), DefaultMemPerNode: size(inherited("default_chunk.mem")),
		WholeNodes: strings.Contains(inherited("resources_default.place"), "excl"),
	}
	if c.dialect == directive.Torque {
		q.DefaultMemPerCore = size(inherited("resources_default.pmem"))
		q.WholeNodes = strings.EqualFold(inherited("resources_default.naccesspolicy"), "singlejob")
	}
	return q
}

// hostsOfQueue follows the nodes' queue attribute, by which PBS keeps a queue to its own nodes and
// all other queues off them. Sites tie nodes to queues in other ways too, so it may return too many.
func hostsOfQueue(queue block, hosts map[string]host) []host {
	var all, own, open []host
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		h := hosts[name]
		isTiedTo := func(queue string) bool {
			return slices.ContainsFunc(h.vnodes, func(vnode map[string]string) bool { return vnode["queue"] == queue })
		}
		all = append(all, h)
		if isTiedTo(queue.heading) {
			own = append(own, h)
		}
		if isTiedTo("") {
			open = append(open, h)
		}
	}
	switch {
	case strings.EqualFold(queue.attributes["queue_type"], "route"):
		return all
	case len(own) > 0:
		return own
	}
	return open
}

type host struct {
	site.Node
	load job.Maybe[float64]
	// vnodes has the attributes of each of its parts.
	vnodes []map[string]string
}

var (
	torqueLoad   = text.Pattern(`(?:^|,)loadave=([\d.]+)`)
	torqueMemory = text.Pattern(`(?:^|,)physmem=(\w+)`)
)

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
		if m := torqueMemory().FindStringSubmatch(b.attributes["status"]); m != nil {
			memory = size(m[1])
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
