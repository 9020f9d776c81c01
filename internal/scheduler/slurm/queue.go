package slurm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

var queueFields = strings.Fields(`JobID JobArrayID UserName Account Partition QOS Reservation State Reason
	SubmitTime StartTime TimeUsed TimeLimit NumCPUs NumTasks cpus-per-task NTPerNode MinMemory tres-alloc
	Sockets tres-per-job tres-per-node tres-per-socket tres-per-task
	NodeList BatchFlag Requeue RestartCnt PriorityLong Comment Name`)

// detailFields are needed of one job at a time.
var detailFields = strings.Fields(`HetJobID OverSubscribe cpus-per-tres BatchHost WorkDir STDOUT STDERR
	ReqNodes Deadline MinTime BurstBuffer`)

// queue asks the controller. The format goes through the environment, where
// other users cannot read the delimiter.
func (c *Cluster) queue(ctx context.Context, fields []string, args ...string) ([]record, []error, error) {
	delimiter := c.delimiter()
	format := strings.Join(fields, ":"+delimiter+",") + ":" + delimiter
	out, err := c.run(ctx, "squeue", append([]string{"--noheader", "--all", "--noconvert"}, args...), "SQUEUE_FORMAT2="+format)
	if strings.Contains(out.Stderr, "Invalid job id") {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	rows, problems := records("squeue", out.Stdout, delimiter, fields)
	return rows, problems, nil
}

func (c *Cluster) queuedJobs(ctx context.Context, args ...string) (scheduler.Listing, error) {
	rows, problems, err := c.queue(ctx, queueFields, args...)
	listing := scheduler.Listing{Problems: problems}
	for _, row := range rows {
		j := queuedJob(row)
		if len(j.Nodes) > 0 {
			j = c.measuring(ctx).describe(j)
		}
		listing.Jobs = append(listing.Jobs, j)
	}
	return listing, err
}

// Running lists every running job with one call.
func (c *Cluster) Running(ctx context.Context) (scheduler.Listing, error) {
	return c.queuedJobs(ctx, ownJobsOnly, "--states=RUNNING")
}

// Stuck lists held jobs, and those whose dependency can never be met.
func (c *Cluster) Stuck(ctx context.Context) (scheduler.Listing, error) {
	listing, err := c.queuedJobs(ctx, ownJobsOnly, "--states=PENDING")
	listing.Jobs = slices.DeleteFunc(listing.Jobs, func(j job.Job) bool { return !j.Stuck })
	for i, j := range listing.Jobs {
		listing.Jobs[i].ID, _, _ = strings.Cut(j.ID, "_[") // the waiting part of an array
	}
	return listing, err
}

// Nodes reads every node's size and load with one call.
func (c *Cluster) Nodes(ctx context.Context) (map[string]scheduler.Node, error) {
	out, err := c.run(ctx, "sinfo", []string{"--all", "--Node", "--noheader", "--noconvert", "--format=%N|%c|%m|%O|"})
	rows, _ := records("sinfo", out.Stdout, "|", []string{"Name", "Cores", "Memory", "Load"})
	nodes := make(map[string]scheduler.Node, len(rows))
	for _, row := range rows {
		load, loadErr := strconv.ParseFloat(row["Load"], 64)
		nodes[row["Name"]] = scheduler.Node{
			Cores: number(row["Cores"]), Mem: size(row["Memory"], job.MiB), Load: job.Maybe[float64]{Value: load, Known: loadErr == nil},
		}
	}
	return nodes, err
}

// queueRow returns one job, in whatever state the controller remembers it.
func (c *Cluster) queueRow(ctx context.Context, id string) (record, error) {
	if err := checkIDs(id); err != nil {
		return nil, err
	}
	rows, problems, err := c.queue(ctx, slices.Concat(queueFields, detailFields),
		"--states=all", "--array", "--jobs="+id)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if row["JobArrayID"] == id {
			return row, nil
		}
	}
	if len(problems) > 0 {
		return nil, problems[0]
	}
	return nil, fmt.Errorf("job %s: %w", id, scheduler.ErrUnknownJob)
}

// queueField returns a field that queueRow does not ask for, since few jobs need it.
func (c *Cluster) queueField(ctx context.Context, id, field string) (value string, found bool, err error) {
	rows, _, err := c.queue(ctx, []string{"JobArrayID", field}, "--states=all", "--array", "--jobs="+id)
	for _, row := range rows {
		if row["JobArrayID"] == id {
			return row[field], true, err
		}
	}
	return "", false, err
}

func queuedJob(row record) job.Job {
	allocated := tres(row["tres-alloc"])
	j := job.Job{
		ID: row["JobArrayID"], Serial: int64(number(row["JobID"])), User: row["UserName"], Name: row["Name"],
		State: state(row["State"]), Account: name(row["Account"]), Queue: row["Partition"], QOS: name(row["QOS"]),
		Reservation: name(row["Reservation"]), Nodes: nodeNames(row["NodeList"]),
		Cores: number(row["NumCPUs"]), GPUs: allocated.gpus(), Mem: size(allocated.get("mem"), job.MiB),
		Submit: parseTime(row["SubmitTime"]), TimeLimit: duration(row["TimeLimit"]).Value,
		Interactive: row["BatchFlag"] == "0", NoRerun: row["Requeue"] == "0", Restarts: number(row["RestartCnt"]),
	}
	j.Work = pipelineWork(row, j.Name)
	j.GPUType = allocated.gpuType()
	j.Billing = amount(allocated.get("billing"))
	if row["TimeLimit"] == "UNLIMITED" {
		j.TimeLimit = job.Unlimited
	}
	if asked := shape(row).Cores(); asked < j.Cores {
		j.CoresAsked = asked
	}
	// A waiting job's start time is only a forecast.
	if j.State != job.Pending {
		j.Start = parseTime(row["StartTime"])
		j.Elapsed = duration(row["TimeUsed"])
		j.Answer, j.AnsweredBy = answerIn(row["Comment"], j)
	} else {
		j.Waiting = row["Reason"]
		j.Stuck = row["PriorityLong"] == "0" || j.Waiting == "DependencyNeverSatisfied"
	}
	return queuedGPURequest(row).addTo(j)
}

func shape(row record) job.Shape {
	// NumNodes is stale in a job that was requeued and then changed.
	resources := tres(row["tres-alloc"])
	s := job.Shape{
		Nodes: max(number(resources.get("node")), 1), Tasks: number(row["NumTasks"]),
		TasksPerNode: number(row["NTPerNode"]), CoresPerTask: max(number(row["cpus-per-task"]), 1),
	}
	if s.Tasks == 0 {
		s.Tasks = s.Nodes * max(s.TasksPerNode, 1)
	}
	// squeue does not say whether MinMemory is per node or per core.
	if each := size(row["MinMemory"], job.MiB); each*job.Bytes(s.Nodes) == size(resources.get("mem"), job.MiB) {
		s.MemPerNode = each
	} else {
		s.MemPerCore = each
	}
	return s
}
