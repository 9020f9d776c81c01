package pbs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// maxRunCount is the run count past which PBS holds a job for an admin to release.
const maxRunCount = 20

var (
	// PBS checkpoints at intervals with c or w. Torque's qhold checkpoints with any of its words.
	pbsCheckpoints    = text.Pattern(`^[cw]`)
	torqueCheckpoints = text.Pattern(`(^|,)(s|c|c=\d+|enabled|shutdown|periodic)(,|$)`)
	// moabTimes are Moab's and Maui's ways to tie a job to a reservation or an end.
	moabTimes = text.Pattern(`(?i)advres|deadline|termtime`)
)

// obstacleInRecord says what in a job's own record would keep it from starting again smaller.
func (c *Cluster) obstacleInRecord(b block) string {
	a := b.attributes
	checkpoints := pbsCheckpoints
	if c.dialect == directive.Torque {
		checkpoints = torqueCheckpoints
	}
	switch {
	case strings.Trim(a["Hold_Types"], "n") != "":
		return "someone has put a hold on it"
	case strings.Contains(a["Resource_List.place"], "excl") || strings.EqualFold(a["node_exclusive"], "true"):
		return "it asks for whole nodes"
	case hasAttribute(b, func(name string) bool { return strings.HasPrefix(name, "req_information") }):
		return "Torque would keep its old layout of cores for the new run"
	case checkpoints().MatchString(a["Checkpoint"]):
		return "it is checkpointed, and a restart would discard that"
	case a["stagein"] != "":
		return "its files are staged in, and would be copied afresh"
	case strings.EqualFold(a["sandbox"], "private"):
		return "it works in a private folder, which a restart would discard"
	case a["Resource_List.min_walltime"] != "":
		return "a new run might get a shorter time limit"
	case parseTime(a["Execution_Time"]).After(c.now()):
		return "it is set not to start again until later"
	case c.dialect == directive.PBS && number(a["run_count"]) >= maxRunCount:
		return "it has been started so often that PBS would hold it"
	case moabTimes().MatchString(a["x"]+a["Resource_List.flags"]) || hasAttribute(b, moabTimes().MatchString):
		return "it has a reservation or a deadline that a new run might miss"
	}
	return ""
}

func hasAttribute(b block, matches func(name string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(b.attributes)), matches)
}

// checkCluster adds what the queue, the server, the nodes and the calendar mean for a new run.
func (c *Cluster) checkCluster(ctx context.Context, j job.Job, b block, d *job.Detail) error {
	out, err := c.runCached(ctx, "qstat", "-Q", "-f")
	if err != nil {
		return err
	}
	queues := blocks(out.Stdout, "Queue:")
	queue := attributesOf(queues, j.Queue)
	if queue == nil {
		d.Unchecked = "its queue's settings could not be read"
	}
	c.addMinimums(queue, d)
	d.Obstacle = cmp.Or(d.Obstacle, c.obstacleInQueue(queue, b.attributes))

	nodes, err := c.hostsFrom(ctx, c.runCached)
	if err != nil {
		d.Unchecked = "the state of its nodes could not be read"
	}
	// Chunks are merged only within a node's memory.
	if d.Shape.Nodes > 1 {
		d.NodeMem = max(nodes[j.Node()].Mem, 1)
	}
	d.Obstacle = cmp.Or(d.Obstacle, obstacleInNodes(j, nodes))
	if c.dialect == directive.PBS {
		c.checkScheduling(ctx, queue, d)
		c.checkCalendar(ctx, j, queues, d)
	}
	return nil
}

// addMinimums is needed because the server does not check an operator's qalter against them.
func (c *Cluster) addMinimums(queue map[string]string, d *job.Detail) {
	d.MinCores = number(cmp.Or(queue["resources_min.ncpus"], queue["resources_min.procct"]))
	d.MinNodes = number(cmp.Or(queue["resources_min.nodect"], queue["resources_min.nodes"]))
	if c.dialect == directive.PBS && hasAmountPerChunk(d.Shape) {
		d.MinNodes = max(d.MinNodes, d.Shape.Nodes)
	}
}

func attributesOf(all []block, heading string) map[string]string {
	for _, b := range all {
		if b.heading == heading {
			return b.attributes
		}
	}
	return nil
}

// hasAmountPerChunk reports whether merged chunks would lose some of a resource, such as scratch space.
func hasAmountPerChunk(s job.Shape) bool {
	return slices.ContainsFunc(parseSpec(s.Native).parts, func(part string) bool {
		name, value, _ := strings.Cut(strings.ToLower(part), "=")
		isScaled := slices.Contains([]string{"ncpus", "mem", "mpiprocs", "ompthreads"}, name)
		return !isScaled && size(value) > 0
	})
}

func (c *Cluster) obstacleInQueue(queue, record map[string]string) string {
	if strings.EqualFold(queue["started"], "false") {
		return "its queue is not starting jobs"
	}
	if number(queue["resources_min.mpiprocs"]) > 1 {
		return "its queue has a minimum of MPI processes"
	}
	// A limit may have been lowered since the job was taken.
	for _, name := range slices.Sorted(maps.Keys(queue)) {
		resource, isLimit := strings.CutPrefix(name, "resources_max.")
		if isLimit && exceeds(record["Resource_List."+resource], queue[name]) {
			return fmt.Sprintf("it asks for more %s than its queue now allows", resource)
		}
	}
	return ""
}

// exceeds compares two times, sizes or counts.
func exceeds(asked, limit string) bool {
	if strings.Contains(limit, ":") {
		return duration(limit).Known && duration(asked).Value > duration(limit).Value
	}
	allowed, isAmount := directive.PBSSize(limit)
	return isAmount && size(asked) > allowed
}

func obstacleInNodes(j job.Job, nodes map[string]host) string {
	for name, h := range nodes {
		isClosed := slices.ContainsFunc(h.vnodes, func(a map[string]string) bool {
			return strings.Contains(a["state"], "offline") || strings.Contains(a["state"], "maintenance")
		})
		if isClosed && runsOn(j, name) {
			return "its node takes no new jobs"
		}
	}
	return ""
}

// runsOn takes a host, or a virtual node such as n1[0].
func runsOn(j job.Job, node string) bool {
	machine, _, _ := strings.Cut(shortHost(node), "[")
	return slices.ContainsFunc(j.Nodes, func(own string) bool { return shortHost(own) == machine })
}

func (c *Cluster) checkScheduling(ctx context.Context, queue map[string]string, d *job.Detail) {
	// A partition has a scheduler of its own, which the server's switch does not stop.
	if queue["partition"] != "" && queue["partition"] != "pbs-default" {
		return
	}
	out, err := c.runCached(ctx, "qstat", "-B", "-f")
	if err != nil {
		d.Unchecked = "the server's settings could not be read"
	}
	for _, server := range blocks(out.Stdout, "Server:") {
		if strings.EqualFold(server.attributes["scheduling"], "false") {
			d.Obstacle = cmp.Or(d.Obstacle, "the scheduler is not starting jobs")
		}
	}
}
