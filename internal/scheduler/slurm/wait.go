package slurm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

var (
	waitFields = slices.Concat(queueFields, strings.Fields(`HetJobID OverSubscribe NumNodes EligibleTime Dependency Feature ReqNodes
		Licenses Contiguous cpus-per-tres`))
	neighbourFields = strings.Fields(`JobID JobArrayID State UserName Account Partition QOS Reservation Reason PriorityLong
		StartTime EndTime NumCPUs NumNodes SchedNodes`)
)

// Wait makes the same few calls, however many jobs there are.
func (c *Cluster) Wait(ctx context.Context, id string) (scheduler.Wait, error) {
	rows, err := c.waitingRows(ctx, id, waitFields)
	if err != nil {
		return scheduler.Wait{}, err
	}
	row := rows[0]
	w := waitOf(rows)
	// Whatever else is true of the cluster, such a job stays where it is.
	if w.Job.Stuck || w.Job.Waiting == "Dependency" || w.Job.Waiting == "BeginTime" {
		return w, nil
	}
	ctx, cancel := context.WithTimeout(ctx, scheduler.WaitTimeout)
	defer cancel()
	w.WholeNodes = c.exclusivityOf(ctx, row).needsOwnNodes()
	config, _ := c.config(ctx)
	limits := site.Limits{Queues: map[string]site.Queue{}, QOS: map[string]site.QOS{}}
	partitions, _ := c.show(ctx, "partition")
	for _, p := range partitions {
		limits.Queues[p["PartitionName"]] = queueLimits(p, config)
		if p["PartitionName"] == firstQueue(w.Job) && isExclusive(p) {
			w.WholeNodes = true
		}
	}
	w.WholeNodes = w.WholeNodes || config["SelectType"] == "select/linear"

	all, problems, err := c.queue(ctx, neighbourFields, "--states=RUNNING,PENDING")
	seesAll := err == nil && len(problems) == 0 && isShown(config, "jobs")
	running := slices.DeleteFunc(slices.Clone(all), func(other record) bool { return other["State"] != "RUNNING" })
	ahead := slices.DeleteFunc(all, func(other record) bool { return !mayStartFirst(other, row) })
	if seesAll {
		w.Ahead = job.Some(countReady(ahead, firstQueue(w.Job)))
	}
	w.Hosts = c.hostsFor(ctx, row, ahead)
	w.Spreads = w.Shape.Tasks > 1 && w.Shape.TasksPerNode == 0 && c.leavesNodesOpen(ctx, w.Job.ID)
	w.KeepsOldCores = keepsTRESPerTask(config["SLURM_VERSION"], nil)
	for what := range strings.SplitSeq(config["PrivateData"], ",") {
		// Even an operator's answer goes without these two, since it may be for a user.
		isAlwaysLeftOut := what == "jobs" || what == "reservations"
		if isAlwaysLeftOut || what != "none" && what != "" && c.hides(ctx, config, what) {
			w.Hidden = append(w.Hidden, what)
		}
	}
	if w.Job.Waiting == "Priority" {
		w.Priority = c.priorityOf(ctx, w.Job, config)
	}
	counts, _ := c.run(ctx, "scontrol", []string{"--all", "--oneliner", "show", "assoc_mgr", "flags=assoc,qos"})
	associations := keyedLines(counts.Stdout)
	if shown, err := c.show(ctx, "reservation"); err == nil {
		all := reservations(shown, w.Job, c.memberOf(ctx, w.Job, shown, associations), running)
		w.OpenReservations = slices.DeleteFunc(slices.Clone(all), func(r scheduler.Reservation) bool { return r.Closed })
		if isShown(config, "reservations") {
			w.Reservations = job.Some(all)
		}
	}
	w.Backfills = seesAll && w.Reservations.Known && config["SchedulerType"] == "sched/backfill"
	w.Queue = limits.Queues[firstQueue(w.Job)]
	isAccounting := strings.HasPrefix(w.Job.Waiting, "QOS") || strings.HasPrefix(w.Job.Waiting, "Assoc")
	if !isAccounting && !strings.Contains(config["AccountingStorageEnforce"], "limits") {
		return w, nil
	}
	// This comes last, since accounting may be slow.
	c.addQOS(ctx, limits.QOS, true)
	qos, known := limits.QOS[w.Job.QOS]
	w.QOS = limits.QOSFor(firstQueue(w.Job), w.Job.QOS)
	w.Factor = job.Maybe[float64]{Value: qos.WaitingFactor(), Known: known}
	// The basic priority plug-in does not count a running job's time down.
	l := capUsage{rows: associations, limits: limits, drains: config["PriorityType"] != "priority/basic"}
	if config["PriorityType"] != "" {
		l.running = running
	}
	w.Caps = l.capsOn(w.Job)
	w.Shared = sharedOn(w.Job, counts.Stdout, limits)
	return w, nil
}

var nodeRange = text.Pattern(`\bNumNodes=\d+(-?)`)

// leavesNodesOpen distinguishes -n 8 from -N 1 -n 8, which squeue prints alike. A second
// match would be the owner's text.
func (c *Cluster) leavesNodesOpen(ctx context.Context, id string) bool {
	out, _ := c.run(ctx, "scontrol", []string{"--all", "--oneliner", "show", "job", id})
	found := nodeRange().FindAllStringSubmatch(out.Stdout, 2)
	return len(found) == 1 && found[0][1] == ""
}

func isShown(config record, what string) bool {
	private, known := config["PrivateData"]
	return known && !strings.Contains(private, what)
}

// firstQueue is the partition that advice is given for, if a job names several.
func firstQueue(j job.Job) string {
	first, _, _ := strings.Cut(j.Queue, ",")
	return first
}

// waitingRows returns the pending job, or an array's pending tasks in order.
func (c *Cluster) waitingRows(ctx context.Context, id string, fields []string) ([]record, error) {
	if err := checkIDs(id); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, scheduler.WaitTimeout)
	defer cancel()
	rows, _, err := c.queue(ctx, fields, "--states=PENDING", "--array", "--jobs="+id)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row record) bool { return row["State"] != "PENDING" || checkIDs(row["JobArrayID"]) != nil })
	if len(rows) == 0 {
		return nil, fmt.Errorf("job %s: %w", id, scheduler.ErrUnknownJob)
	}
	slices.SortFunc(rows, func(a, b record) int { return compareNumerals(a["JobArrayID"], b["JobArrayID"]) })
	return rows, nil
}

func waitOf(rows []record) scheduler.Wait {
	row := rows[0]
	w := scheduler.Wait{
		Dialect: directive.Slurm, Job: queuedJob(row), Target: row["JobArrayID"], Shape: waitingRequest(row).Shape,
		Estimate: parseTime(row["StartTime"]), Dependency: name(row["Dependency"]),
	}
	if w.Job.Waiting == "BeginTime" {
		w.NotBefore = cmp.Or(parseTime(row["EligibleTime"]), w.Estimate)
	}
	// The parts of a heterogeneous job are released together, and have no one shape.
	if whole, _, isPart := strings.Cut(w.Target, "+"); isPart {
		w.Target = whole
		w.Shape = job.Shape{}
		w.Job.Cores = 0
	}
	if array := w.Job.Array(); array != "" {
		// The array's own id would also change the tasks that run.
		var tasks []int
		for _, task := range rows {
			if task["TimeLimit"] == row["TimeLimit"] && task["NumCPUs"] == row["NumCPUs"] && (task["PriorityLong"] == "0") == (row["PriorityLong"] == "0") {
				tasks = append(tasks, number(strings.TrimPrefix(task["JobArrayID"], array+"_")))
			}
		}
		w.Tasks = len(tasks)
		if w.Tasks > 1 {
			w.Target = fmt.Sprintf("%s_[%s]", array, ranges(tasks))
		}
	}
	return w
}

// ranges writes rising numbers as in "1-3,7".
func ranges(numbers []int) string {
	var spans []string
	for first, last := 0, 0; last < len(numbers); last++ {
		if last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			continue
		}
		span := fmt.Sprint(numbers[first])
		if last > first {
			span += fmt.Sprint("-", numbers[last])
		}
		spans = append(spans, span)
		first = last + 1
	}
	return strings.Join(spans, ",")
}

// mayStartFirst reports whether another waiting job may be served first. Priorities
// decide only within a partition.
func mayStartFirst(other, own record) bool {
	array := func(row record) string { id, _, _ := strings.Cut(row["JobArrayID"], "_"); return id }
	if other["State"] != "PENDING" || array(other) == array(own) {
		return false
	}
	return other["Partition"] != own["Partition"] ||
		cmp.Or(compareNumerals(other["PriorityLong"], own["PriorityLong"]), compareNumerals(array(own), array(other))) > 0
}

func countReady(ahead []record, partition string) (count int) {
	for _, row := range ahead {
		if slices.Contains(strings.Split(row["Partition"], ","), partition) && (row["Reason"] == "Priority" || row["Reason"] == "Resources") {
			count++
		}
	}
	return count
}
