package slurm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// restartFacts decide whether a stopped job starts again, and at which size.
type restartFacts struct {
	config, partition   record
	nodes, reservations []record
	// qos has the job's own, and its partition's.
	qos []record
}

func (c *Cluster) restartFactsOf(ctx context.Context, j job.Job) (s restartFacts, _ error) {
	var errs [4]error
	var partitions []record
	s.config, errs[0] = c.config(ctx)
	partitions, errs[1] = c.show(ctx, "partition", j.Queue)
	s.nodes, errs[2] = c.show(ctx, "node", cmp.Or(strings.Join(j.Nodes[:min(len(j.Nodes), maxNodesShown)], ","), j.Node()))
	s.reservations, errs[3] = c.show(ctx, "reservation")
	if len(partitions) > 0 {
		s.partition = partitions[0]
	}
	for _, row := range c.listed(ctx, []string{"Name", "MinTRES", "MaxWall", "Flags"}, "qos") {
		if row["Name"] == j.QOS || row["Name"] == s.partition["QoS"] {
			s.qos = append(s.qos, row)
		}
	}
	return s, errors.Join(errs[:]...)
}

// maxNodesShown keeps the list within the size of one argument.
const maxNodesShown = 1000

// addRestartFacts finds what would keep a running job from starting again as its owner is promised.
func (c *Cluster) addRestartFacts(ctx context.Context, j job.Job, row record, s restartFacts, d *job.Detail) {
	d.Obstacle = cmp.Or(c.obstacleInRequest(ctx, row, d.Script), s.obstacleInQueue(j), s.obstacleOnNodes(j))
	d.MaxMemPerCore = size(cmp.Or(s.partition["MaxMemPerCPU"], s.config["MaxMemPerCPU"]), job.MiB)
	if len(s.nodes) > 0 {
		d.NodeMem = size(s.nodes[0]["RealMemory"], job.MiB)
	}
	d.MinNodes = max(number(s.partition["MinNodes"]), len(nodeNames(row["ReqNodes"])))
	for _, qos := range s.qos {
		d.MinCores = max(d.MinCores, number(tres(qos["MinTRES"]).get("cpu")))
		d.MinNodes = max(d.MinNodes, number(tres(qos["MinTRES"]).get("node")))
		if tres(qos["MinTRES"]).get("billing") != "" {
			d.Unchecked = "its QOS has a minimum billing, which a smaller job may not reach"
		}
	}
	if len(s.qos) == 0 && j.QOS != "" && d.Unchecked == "" {
		d.Unchecked = "the limits of its QOS could not be read"
	}
	d.AppendsLog = s.config["JobFileAppend"] == "1" || d.Env["SBATCH_OPEN_MODE"] == "append" || d.Env["SLURM_OPEN_MODE"] == "a"
	if keepsTRESPerTask(s.config["SLURM_VERSION"], d.Env) {
		d.StaleVariable = tresPerTaskVariable
	}
}

// scrontabHeader starts every script that scrontab writes.
const scrontabHeader = "#!/bin/sh\n# This job was submitted through scrontab"

var sharedOrWholeGPU = text.Pattern(`\b(gpu|shard|mps)\b`)

func (c *Cluster) obstacleInRequest(ctx context.Context, row record, script string) string {
	// By default accounting has no GRES, so only the request shows them.
	resources := []string{row["tres-alloc"], row["tres-per-job"], row["tres-per-node"], row["tres-per-socket"], row["tres-per-task"]}
	switch {
	case script == "":
		return "its script could not be read"
	case strings.HasPrefix(script, scrontabHeader):
		return "it is a scrontab job, which a restart would skip until its next turn"
	case slices.ContainsFunc(resources, sharedOrWholeGPU().MatchString):
		return "it uses a GPU"
	case c.exclusivityOf(ctx, row).takesWholeNodes():
		return "it asks for whole nodes"
	case name(row["cpus-per-tres"]) != "":
		return "its cores follow from its GPUs"
	case number(row["HetJobID"]) > 0:
		return "it is part of a heterogeneous job"
	case name(row["Deadline"]) != "":
		return "it has a deadline, which a new run might miss"
	case duration(row["MinTime"]).Value > 0:
		return "it has --time-min, so a new run might get less time"
	case name(row["BurstBuffer"]) != "":
		return "it stages files through a burst buffer"
	}
	return ""
}

func (s restartFacts) obstacleInQueue(j job.Job) string {
	exceeds := func(limit string) bool {
		allowed := duration(limit)
		return allowed.Known && (j.TimeLimit > allowed.Value || j.TimeLimit == job.Unlimited)
	}
	liftsPartitionTime := slices.ContainsFunc(s.qos, func(qos record) bool { return strings.Contains(qos["Flags"], "PartitionTimeLimit") })
	allocation := strings.ToUpper(s.config["SelectTypeParameters"] + s.partition["SelectTypeParameters"])
	switch {
	case cmp.Or(s.partition["State"], "UP") != "UP":
		return "its partition takes no jobs at present"
	case strings.HasSuffix(s.config["SelectType"], "linear") || s.partition["OverSubscribe"] == "EXCLUSIVE":
		return "its partition gives every job whole nodes"
	case strings.Contains(allocation, "CR_SOCKET"):
		return "its partition gives every job whole sockets"
	case exceeds(s.partition["MaxTime"]) && !liftsPartitionTime:
		return "its time limit is longer than its partition now allows"
	case slices.ContainsFunc(s.qos, func(qos record) bool { return exceeds(qos["MaxWall"]) }):
		return "its time limit is longer than its QOS now allows"
	}
	return ""
}

// restartMargin allows for Slurm's requeue delay, and for a short wait in the queue.
const restartMargin = 30 * time.Minute

// obstacleOnNodes checks the job's own nodes, the only ones that are sure to have room for it.
func (s restartFacts) obstacleOnNodes(j job.Job) string {
	for _, node := range s.nodes {
		if closedNode().MatchString(node["State"]) {
			return "its node takes no new jobs"
		}
	}
	now := j.Start.Add(j.Elapsed.Value.Duration())
	isBeforeEnd := func(t time.Time) bool {
		return j.TimeLimit <= 0 || t.Before(now.Add(restartMargin+j.TimeLimit.Duration()))
	}
	for _, r := range reservations(s.reservations, j, member{}, nil) {
		isOnItsNodes := slices.ContainsFunc(j.Nodes, func(node string) bool { return slices.Contains(r.Nodes, node) })
		switch {
		case r.Name == j.Reservation:
			if isBeforeEnd(r.End) {
				return "a new run would not end within its reservation"
			}
		case isOnItsNodes && r.End.After(now) && isBeforeEnd(r.Start):
			return "a new run would have to wait for the end of the reservation " + r.Name
		}
	}
	return ""
}

var closedNode = text.Pattern(`DRAIN|DOWN|FAIL|REBOOT`)

const tresPerTaskVariable = "SLURM_TRES_PER_TASK"

// keepsTRESPerTask reports whether a changed job's environment would still give its old cores
// for each task. From 23.11 sbatch exports them, and only some releases renew them.
func keepsTRESPerTask(version string, env map[string]string) bool {
	isRenewed := releaseBetween(version, "24.11.1", "25.05.0") || releaseBetween(version, "25.11.2", "99")
	if env == nil {
		return !isRenewed && releaseBetween(version, "23.11.0", "99")
	}
	return !isRenewed && strings.Contains(env[tresPerTaskVariable], "cpu")
}

// releaseBetween is true from the first version on, and before the second.
func releaseBetween(version, from, until string) bool {
	numbers := func(version string) (parts []int) {
		version, _, _ = strings.Cut(version, "-")
		for part := range strings.SplitSeq(version, ".") {
			parts = append(parts, number(part))
		}
		return parts
	}
	return slices.Compare(numbers(version), numbers(from)) >= 0 && slices.Compare(numbers(version), numbers(until)) < 0
}
