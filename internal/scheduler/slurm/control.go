package slurm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
)

// These are the reasons for which a job waits.
var (
	badSizeReason  = text.Pattern(`^(badconstraints|partitionconfig|partitionnodelimit|qosmin\w+|maxmemperlimit|(qos|assoc)maxmem(ory)?pernode)$`)
	longWaitReason = text.Pattern(`reserved for maintenance|unavailablenodes` +
		`|^partition(down|inactive|timelimit)$|walldurationperjoblimit$|^reservation|grp(cpu|billing)minutes`)
)

// Status reads the job afresh from the controller.
func (c *Cluster) Status(ctx context.Context, j job.Job) (scheduler.Status, error) {
	row, err := c.queueRow(ctx, j.ID)
	if err != nil {
		return scheduler.Status{}, err
	}
	s := scheduler.Status{Job: queuedJob(row), Shape: shape(row)}
	reason := strings.ToLower(strings.ReplaceAll(row["Reason"], "_", " "))
	s.Settling = s.State == "completing"
	s.Impossible = s.State == job.Pending && badSizeReason().MatchString(reason)
	s.Delayed = s.State == job.Pending && longWaitReason().MatchString(reason)
	if s.State == "requeue_hold" {
		s.State = job.Pending
	}
	s.Held = s.State == job.Pending && row["PriorityLong"] == "0" && !s.Impossible
	s.HeldByStop = s.Held && (strings.Contains(reason, "requeued in held state") || reason == "jobholdmaxrequeue")
	s.LaunchFailed = s.Held && reason == "launch failed requeued held"
	if s.State == job.Failed {
		s.Terminated, err = c.wasTerminated(ctx, j.ID)
	}
	return s, err
}

func (c *Cluster) wasTerminated(ctx context.Context, id string) (bool, error) {
	// These are wait statuses: of SIGTERM and SIGKILL, and of a shell whose child died of them.
	statuses := []int{15, 9, (128 + 15) << 8, (128 + 9) << 8}
	status, _, err := c.queueField(ctx, id, "exit_code")
	return slices.Contains(statuses, number(status)), err
}

// Stop requeues the job and holds it. Without "Incomplete", Slurm would revive
// a job that has just ended; and an array task's serial number may stand for
// the whole array, so the id is used.
func (c *Cluster) Stop(ctx context.Context, j job.Job) error {
	if j.State == job.Failed {
		return c.control(ctx, j, "requeuehold", j.ID)
	}
	return c.control(ctx, j, "requeuehold", "Incomplete", j.ID)
}

// Reshape sets every field that affects cores: Slurm accepts any one of them
// alone, and then ignores it.
func (c *Cluster) Reshape(ctx context.Context, j job.Job, to job.Shape, output job.SavedOutput) error {
	perNode := max(to.TasksPerNode, 1)
	if to.Nodes == 1 {
		perNode = to.Tasks
	}
	args := []string{
		"update", "JobId=" + j.ID,
		fmt.Sprintf("NumNodes=%d-%[1]d", to.Nodes), fmt.Sprint("NumTasks=", to.Tasks),
		fmt.Sprint("CPUsPerTask=", to.CoresPerTask), fmt.Sprint("NumCPUs=", to.Cores()),
		fmt.Sprint("MinCPUsNode=", perNode*to.CoresPerTask),
	}
	if to.TasksPerNode > 0 {
		args = append(args, fmt.Sprint("TasksPerNode=", to.TasksPerNode))
	}
	args = append(args, memoryArgs(to)...)
	if output.Redirect != "" {
		// On its own, so that a refused size cannot cost the old output.
		if err := c.control(ctx, j, "update", "JobId="+j.ID, "StdOut="+strings.ReplaceAll(output.Redirect, "%", "%%")); err != nil {
			return err
		}
	}
	return c.control(ctx, j, args...)
}

func memoryArgs(to job.Shape) []string {
	switch {
	case to.MemPerNode > 0:
		return []string{fmt.Sprint("MinMemoryNode=", to.MemPerNode.In(job.MiB))}
	case to.MemPerCore > 0:
		return []string{fmt.Sprint("MinMemoryCPU=", to.MemPerCore.In(job.MiB))}
	}
	return nil
}

// Release leaves StartTime alone: lifting the requeue delay can lose the job.
func (c *Cluster) Release(ctx context.Context, j job.Job) error {
	return c.control(ctx, j, "release", j.ID)
}

// Cancel ends a job for good.
func (c *Cluster) Cancel(ctx context.Context, j job.Job) error {
	if err := checkIDs(j.ID); err != nil {
		return err
	}
	_, err := c.run(ctx, "scancel", []string{j.ID})
	return err
}

func (c *Cluster) control(ctx context.Context, j job.Job, args ...string) error {
	if err := checkIDs(j.ID); err != nil {
		return err
	}
	_, err := c.run(ctx, "scontrol", args)
	return err
}
