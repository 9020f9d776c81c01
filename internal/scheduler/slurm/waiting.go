package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

var _ scheduler.WaitingChanger = (*Cluster)(nil)

var waitingFields = slices.Concat(queueFields, []string{"NumNodes", "UserID"})

// Waiting lists every pending job with one call.
func (c *Cluster) Waiting(ctx context.Context) (scheduler.Listing, error) {
	return c.queuedJobs(ctx, ownJobsOnly, "--states=PENDING")
}

// WaitingUnder reads each task, since squeue would list tasks of different sizes as one.
func (c *Cluster) WaitingUnder(ctx context.Context, id string) ([]scheduler.Waiting, error) {
	rows, err := c.waitingRows(ctx, id, waitingFields)
	if err != nil {
		return nil, err
	}
	type likeness struct {
		request                 job.Request
		comment, partition, qos string
		isStuck                 bool
	}
	var order []likeness
	alike := map[likeness][]record{}
	for _, row := range rows {
		key := likeness{waitingRequest(row), row["Comment"], row["Partition"], row["QOS"], row["PriorityLong"] == "0"}
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], row)
	}
	parts := make([]scheduler.Waiting, len(order))
	for i, key := range order {
		first := alike[key][0]
		parts[i] = scheduler.Waiting{
			Job: queuedJob(first), UID: first["UserID"], Targets: targetsOf(alike[key]), Count: len(alike[key]), Request: key.request,
			Original: originalIn(key.comment), Comment: name(key.comment), Impossible: badSizeReason().MatchString(strings.ToLower(first["Reason"])),
		}
	}
	slices.SortStableFunc(parts, func(a, b scheduler.Waiting) int { return cmp.Compare(b.Count, a.Count) })
	return parts, nil
}

func waitingRequest(row record) job.Request {
	r := job.Request{Shape: shape(row), TimeLimit: duration(row["TimeLimit"]).Value}
	if row["TimeLimit"] == "UNLIMITED" {
		r.TimeLimit = job.Unlimited
	}
	// Only NumNodes tells how many nodes a count of tasks needs, but a restart leaves it stale.
	if number(row["RestartCnt"]) == 0 {
		r.Nodes = max(r.Nodes, number(row["NumNodes"]))
	}
	return r
}

// targetsOf lists the tasks: the array's own id would also reach those that run.
func targetsOf(rows []record) (targets []string) {
	array, _, isTask := strings.Cut(rows[0]["JobArrayID"], "_")
	if !isTask || len(rows) == 1 {
		return []string{rows[0]["JobArrayID"]}
	}
	tasks := make([]int, len(rows))
	for i, row := range rows {
		tasks[i] = number(strings.TrimPrefix(row["JobArrayID"], array+"_"))
	}
	// One argument may have 128 KiB.
	const maxSpans = 5000
	for spans := range slices.Chunk(strings.Split(ranges(tasks), ","), maxSpans) {
		targets = append(targets, fmt.Sprintf("%s_[%s]", array, strings.Join(spans, ",")))
	}
	return targets
}

// WaitingDetail needs no more than the owner's rights.
func (c *Cluster) WaitingDetail(ctx context.Context, w scheduler.Waiting) (job.Detail, error) {
	j := w.Job
	d := job.Detail{Scheduler: "slurm", Shape: w.Request.Shape}
	if j.Interactive {
		return d, nil
	}
	row, err := c.queueRow(ctx, j.ID)
	if err != nil {
		return d, err
	}
	config, err := c.config(ctx)
	if err != nil {
		return d, err
	}
	d.Script, d.Dir = c.script(ctx, j), row["WorkDir"]
	c.addWaitingEnvironment(ctx, j, config, &d)
	if keepsTRESPerTask(config["SLURM_VERSION"], d.Env) {
		d.StaleVariable = tresPerTaskVariable
	}
	d.Obstacle = c.obstacleToChange(ctx, row, w, d.Script)
	d.MinNodes = len(nodeNames(row["ReqNodes"]))
	allQOS := c.listed(ctx, []string{"Name", "MinTRES"}, "qos")
	for queue := range strings.SplitSeq(j.Queue, ",") {
		partitions, err := c.show(ctx, "partition", queue)
		if err != nil || len(partitions) == 0 {
			return d, errors.Join(fmt.Errorf("the limits of partition %s could not be read", queue), err)
		}
		addPartitionLimits(partitions[0], config, &d)
		for _, qos := range allQOS {
			if qos["Name"] == j.QOS || qos["Name"] == partitions[0]["QoS"] {
				addMinimums(tres(qos["MinTRES"]), &d)
			}
		}
	}
	return d, nil
}

// addWaitingEnvironment asks for another task where accounting has no record of this one yet. The whole
// array would bring the environment once for each task that has run.
func (c *Cluster) addWaitingEnvironment(ctx context.Context, j job.Job, config record, d *job.Detail) {
	if !strings.Contains(config["AccountingStoreFlags"], "job_env") {
		return
	}
	stored, _ := c.stored(ctx, j, "--env-vars") // What is not shown stays unknown.
	if _, task, isTask := strings.Cut(j.ID, "_"); stored == "" && isTask && number(task) > 0 {
		stored, _ = c.stored(ctx, job.Job{ID: fmt.Sprint(j.Array(), "_", number(task)-1)}, "--env-vars")
	}
	if stored == "" && j.IsInArray() {
		stored, _ = c.stored(ctx, job.Job{ID: j.Submission()}, "--env-vars", "--state=PENDING", "--starttime=now")
	}
	d.Env = variablesIn(stored)
}

func (c *Cluster) obstacleToChange(ctx context.Context, row record, w scheduler.Waiting, script string) string {
	r := w.Request
	switch {
	case strings.HasPrefix(script, scrontabHeader):
		return "it is a scrontab job"
	case number(row["HetJobID"]) > 0:
		return "it is part of a heterogeneous job"
	case c.exclusivityOf(ctx, row).takesWholeNodes():
		return "it asks for whole nodes"
	case name(row["cpus-per-tres"]) != "":
		return "its cores follow from its GPUs"
	case r.Mem() == 0 && w.Job.Mem > 0:
		return "its memory follows from its GPUs or its node"
	case duration(row["MinTime"]).Value > 0:
		return "it has --time-min, so it is not known how long it may run"
	case r.Nodes > 1 && r.MemPerNode > 0 && r.TasksPerNode == 0 && c.leavesNodesOpen(ctx, w.Job.ID):
		return "it has its memory by the node, and fewer cores would take fewer nodes"
	}
	return ""
}

func addPartitionLimits(partition, config record, d *job.Detail) {
	if givesWholeNodes(partition, config) {
		d.Obstacle = cmp.Or(d.Obstacle, "its partition gives every job whole nodes")
	}
	if strings.Contains(strings.ToUpper(config["SelectTypeParameters"]+partition["SelectTypeParameters"]), "CR_SOCKET") {
		d.Obstacle = cmp.Or(d.Obstacle, "its partition gives every job whole sockets")
	}
	if perCore, _ := memorySetting("MaxMem", partition, config); perCore > 0 {
		d.MaxMemPerCore = min(cmp.Or(d.MaxMemPerCore, perCore), perCore)
	}
	d.MinNodes = max(d.MinNodes, number(partition["MinNodes"]))
}

func addMinimums(least tres, d *job.Detail) {
	d.MinCores = max(d.MinCores, number(least.get("cpu")))
	d.MinNodes = max(d.MinNodes, number(least.get("node")))
	if least.get("billing") != "" {
		d.Obstacle = cmp.Or(d.Obstacle, "its QOS has a minimum billing, which a smaller job may not reach")
	}
}

// SetRequest always names CPUsPerTask. Slurm refuses that for a task that has just started, and does
// so before it comes to the time limit and the memory, which it would lower for a running job too. A time limit is only ever lowered.
func (c *Cluster) SetRequest(ctx context.Context, w scheduler.Waiting, to job.Request) error {
	perNode := max(to.TasksPerNode, 1)
	args := []string{fmt.Sprint("CPUsPerTask=", to.CoresPerTask), fmt.Sprint("NumCPUs=", to.Cores()), fmt.Sprint("MinCPUsNode=", perNode*to.CoresPerTask)}
	if from := w.Request; to.Tasks != from.Tasks || to.Nodes != from.Nodes {
		args = append(args, fmt.Sprintf("NumNodes=%d-%[1]d", to.Nodes), fmt.Sprint("NumTasks=", to.Tasks))
	}
	if to.TasksPerNode != w.Request.TasksPerNode {
		args = append(args, fmt.Sprint("TasksPerNode=", to.TasksPerNode))
	}
	args = append(args, memoryArgs(to.Shape)...)
	if to.TimeLimit > 0 && (to.TimeLimit < w.Request.TimeLimit || w.Request.TimeLimit == job.Unlimited) {
		args = append(args, fmt.Sprint("TimeLimit=", minutes(to.TimeLimit)))
	}
	return c.updateWaiting(ctx, w, append(args, "Comment="+withOriginal(w.Comment, w.Original))...)
}

func minutes(limit job.Seconds) int { return job.CeilDiv(int(limit), 60) }

// KeepWaiting names the time of submission, since the job has no start yet.
func (c *Cluster) KeepWaiting(ctx context.Context, w scheduler.Waiting, by string) error {
	return c.updateWaiting(ctx, w, "Comment="+withAnswer(w.Comment, w.Job, job.Keep, w.Job.Submit, by))
}

// updateWaiting acts with the owner's rights. An operator's own update would free the jobs from
// their account's and QOS's limits, and could raise a time limit.
func (c *Cluster) updateWaiting(ctx context.Context, w scheduler.Waiting, fields ...string) error {
	var asOwner []string
	if w.UID != strconv.Itoa(c.uid()) {
		asOwner = []string{"--uid=" + w.UID}
	}
	var errs []error
	for _, target := range w.Targets {
		errs = append(errs, c.control(ctx, w.Job, slices.Concat(asOwner, []string{"update", "JobId=" + target}, fields)...))
	}
	return errors.Join(errs...)
}
