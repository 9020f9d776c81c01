package pbs

import (
	"context"
	"errors"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

// Status reads the job afresh from the server.
func (c *Cluster) Status(ctx context.Context, j job.Job) (scheduler.Status, error) {
	b, err := c.record(ctx, j.ID)
	if err != nil {
		return scheduler.Status{}, err
	}
	s := scheduler.Status{Job: c.job(b), Settling: b.attributes["job_state"] == "E"}
	s.Shape, _ = c.shape(b.attributes)
	s.HeldByStop = strings.Contains(b.attributes["Hold_Types"], "o")
	s.Held = s.HeldByStop
	s.Impossible = s.State == job.Pending && strings.HasPrefix(b.attributes["comment"], "Can Never Run")
	return s, nil
}

// SaveOutput has nothing to do: a rerun adds to the job's log.
func (c *Cluster) SaveOutput(context.Context, job.Job, job.SavedOutput) (job.SavedOutput, error) {
	return job.SavedOutput{Appended: true}, nil
}

// Stop holds first, or the job would start again at once, unchanged. It never
// forces a job that is not rerunnable.
func (c *Cluster) Stop(ctx context.Context, j job.Job) error {
	if j.Array() != "" {
		return errors.New("one task of an array cannot be held")
	}
	b, err := c.record(ctx, j.ID)
	if err != nil || !isSameRun(c.job(b), j) {
		return err
	}
	if strings.Trim(b.attributes["Hold_Types"], "no") != "" {
		return errors.New("someone has put a hold on it, so it would not start again")
	}
	now, err := c.hold(ctx, j)
	// Torque's qrerun would revive a job that has just completed.
	if err != nil || !isSameRun(now.Job, j) {
		return err
	}
	return c.control(ctx, j, "qrerun")
}

func isSameRun(now, j job.Job) bool { return now.State == job.Running && now.Start.Equal(j.Start) }

// hold prefers qalter under PBS, whose qhold checkpoints a running job on any node that is set up for it.
func (c *Cluster) hold(ctx context.Context, j job.Job) (scheduler.Status, error) {
	if c.dialect == directive.PBS {
		_ = c.control(ctx, j, "qalter", "-h", "o") // The record says whether it took.
		now, err := c.Status(ctx, j)
		if err != nil || now.HeldByStop || !isSameRun(now.Job, j) {
			return now, err
		}
	}
	if err := c.control(ctx, j, "qhold", "-h", "o"); err != nil {
		return scheduler.Status{}, err
	}
	return c.Status(ctx, j)
}

// Reshape changes a held job's request.
func (c *Cluster) Reshape(ctx context.Context, j job.Job, to job.Shape, _ job.SavedOutput) error {
	if to.Nodes == 0 {
		return errUneven
	}
	return c.control(ctx, j, "qalter", "-l", c.resources(to))
}

// Release first takes an answer out of the name, which scripts read.
func (c *Cluster) Release(ctx context.Context, j job.Job) error {
	isMarked := j.Answer != ""
	if b, err := c.record(ctx, j.ID); err == nil {
		isMarked = answerMark().MatchString(b.attributes["Job_Name"])
	}
	var renameErr error
	if isMarked {
		renameErr = c.rename(ctx, j, j.Name)
	}
	return errors.Join(renameErr, c.control(ctx, j, "qrls", "-h", "o"))
}

// Cancel ends a job for good.
func (c *Cluster) Cancel(ctx context.Context, j job.Job) error { return c.control(ctx, j, "qdel") }

func (c *Cluster) control(ctx context.Context, j job.Job, name string, args ...string) error {
	if err := checkIDs(j.ID); err != nil {
		return err
	}
	_, err := c.run(ctx, name, append(args, j.ID)...)
	return err
}
