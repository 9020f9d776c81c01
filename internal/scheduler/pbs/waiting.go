package pbs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

var _ scheduler.WaitingChanger = (*Cluster)(nil)

// Waiting lists the queued jobs, and each array once.
func (c *Cluster) Waiting(ctx context.Context) (scheduler.Listing, error) {
	all, err := c.qstat(ctx, false, false)
	if err != nil {
		return scheduler.Listing{}, err
	}
	ids, err := c.selected(ctx)
	if err != nil {
		return scheduler.Listing{}, err
	}
	records, problems := c.verified(ctx, all, among(ids))
	listing := scheduler.Listing{Problems: problems}
	for _, b := range records {
		countQueuedTasks(b)
		if j := c.waitingJob(b); j.State == job.Pending && j.User != "" {
			listing.Jobs = append(listing.Jobs, j)
		}
	}
	return listing, nil
}

// waitingJob takes -r n for the owner's keep, as it is for a running job.
func (c *Cluster) waitingJob(b block) job.Job {
	j := c.job(b)
	if j.NoRerun {
		j.Answer = job.Keep
	}
	return j
}

// WaitingUnder returns a whole array for any of its tasks, since only that can be altered.
func (c *Cluster) WaitingUnder(ctx context.Context, id string) ([]scheduler.Waiting, error) {
	b, tasks, err := c.waitingRecord(ctx, id)
	if err != nil {
		return nil, err
	}
	w := scheduler.Waiting{Job: c.waitingJob(b), Targets: []string{b.heading}, Count: max(tasks, 1)}
	w.Request.Shape, _ = c.shape(b.attributes) // WaitingDetail names an uneven one.
	w.Request.TimeLimit = w.Job.TimeLimit
	w.Impossible = strings.HasPrefix(b.attributes["comment"], "Can Never Run")
	return []scheduler.Waiting{w}, nil
}

// WaitingDetail adds the queue's minimums, which the server does not hold an operator to.
func (c *Cluster) WaitingDetail(ctx context.Context, w scheduler.Waiting) (job.Detail, error) {
	j := w.Job
	d := job.Detail{Scheduler: string(c.dialect), Shape: w.Request.Shape, RanksFollowCores: c.dialect == directive.Torque}
	b, err := c.record(ctx, j.ID)
	if err != nil || j.Interactive {
		return d, err
	}
	env, isWhole := c.environment(b)
	if isWhole {
		d.Env = env
	}
	d.Dir = env["PBS_O_WORKDIR"]
	d.Script = c.script(ctx, j)
	if d.Script == "" && !b.isForged() {
		d.Script = c.submittedScript(ctx, j, b, d.Dir)
	}
	out, err := c.runCached(ctx, "qstat", "-Q", "-f")
	if err != nil {
		return d, err
	}
	queue := attributesOf(blocks(out.Stdout, "Queue:"), j.Queue)
	c.addMinimums(queue, &d)
	d.Obstacle = c.obstacleToChange(b, queue, d)
	return d, nil
}

func (c *Cluster) obstacleToChange(b block, queue map[string]string, d job.Detail) string {
	a := b.attributes
	switch {
	case b.isForged():
		return errForged.Error()
	case d.Shape.Nodes == 0:
		return errUneven.Error()
	case c.dialect == directive.Torque && strings.Contains(b.heading, "["):
		return "Torque's arrays are not changed"
	case strings.Contains(a["Resource_List.place"], "excl") || strings.EqualFold(a["node_exclusive"], "true"):
		return "it asks for whole nodes"
	case hasAttribute(b, func(name string) bool { return strings.HasPrefix(name, "req_information") }):
		return "Torque would keep its old layout of cores"
	case a["Resource_List.min_walltime"] != "":
		return "it is not known how long it may run"
	case queue == nil:
		return "its queue's settings could not be read"
	case strings.EqualFold(queue["queue_type"], "route"):
		return "it has yet to be routed to a queue, which its size may choose"
	case number(queue["resources_min.mpiprocs"]) > 1:
		return "its queue has a minimum of MPI processes"
	}
	return ""
}

// submittedScript is for the owner, whom PBS does not show a waiting job's script. The
// file that qsub was given is that script, unless it has been written since.
func (c *Cluster) submittedScript(ctx context.Context, j job.Job, b block, dir string) string {
	args := strings.Fields(cmp.Or(b.attributes["Submit_arguments"], b.attributes["submit_args"]))
	if len(args) == 0 || dir == "" || c.nameOf(ctx, fmt.Sprint(os.Getuid())) != j.User {
		return ""
	}
	path := args[len(args)-1]
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	info, err := os.Stat(path)
	if err != nil || info.ModTime().Unix() > j.Submit.Unix() {
		return ""
	}
	source, _ := script.ReadRegularFile(path) // An unreadable script is an unknown one.
	return string(source)
}

// SetRequest is one qalter, which the server refuses whole for a job that has started. On an array it holds for every later start.
func (c *Cluster) SetRequest(ctx context.Context, w scheduler.Waiting, to job.Request) error {
	if to.Nodes == 0 {
		return errUneven
	}
	resources := c.resources(to.Shape)
	if seconds := int(to.TimeLimit); seconds > 0 && to.TimeLimit != w.Request.TimeLimit {
		resources += fmt.Sprintf(",walltime=%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return c.control(ctx, w.Job, "qalter", "-l", resources)
}

// KeepWaiting marks an array in its name, since an array has to stay rerunnable.
func (c *Cluster) KeepWaiting(ctx context.Context, w scheduler.Waiting, _ string) error {
	if !w.Job.IsInArray() {
		return c.control(ctx, w.Job, "qalter", "-r", "n")
	}
	return c.rename(ctx, w.Job, w.Job.Name+keptArraySuffix)
}

const keptArraySuffix = ".jobcoach-keep"

// readKeptArray takes the mark out of the name of an array or its task.
func readKeptArray(j *job.Job) {
	if name, isKept := strings.CutSuffix(j.Name, keptArraySuffix); isKept && j.IsInArray() {
		j.Name, j.Answer = name, job.Keep
	}
}
