package pbs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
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
	if err := c.control(ctx, j, "qhold", "-h", "o"); err != nil {
		return err
	}
	// Torque's qrerun would revive a job that has just completed.
	if now, err := c.Status(ctx, j); err != nil || now.State != job.Running || !now.Start.Equal(j.Start) {
		return err
	}
	return c.control(ctx, j, "qrerun")
}

// Reshape changes a held job's request.
func (c *Cluster) Reshape(ctx context.Context, j job.Job, to job.Shape, _ job.SavedOutput) error {
	if to.Nodes == 0 {
		return errUneven
	}
	return c.control(ctx, j, "qalter", "-l", c.resources(to))
}

// Release first takes the owner's consent out of the name, which scripts read.
func (c *Cluster) Release(ctx context.Context, j job.Job) error {
	var renameErr error
	if j.Answer == job.Consent {
		renameErr = c.control(ctx, j, "qalter", "-N", j.Name)
	}
	return errors.Join(renameErr, c.control(ctx, j, "qrls", "-h", "o"))
}

// Cancel ends a job for good.
func (c *Cluster) Cancel(ctx context.Context, j job.Job) error { return c.control(ctx, j, "qdel") }

// Answer keeps a job by making it not rerunnable, which the server then enforces.
func (c *Cluster) Answer(ctx context.Context, j job.Job, answer job.Answer, _ string) error {
	switch {
	case j.Array() != "" && answer == job.Keep:
		return nil // its tasks are never restarted
	case j.Array() != "":
		return errors.New("one task of an array cannot be resized")
	case answer == job.Keep:
		return c.control(ctx, j, "qalter", "-r", "n", "-N", j.Name)
	}
	return c.control(ctx, j, "qalter", "-r", "y", "-N", fmt.Sprintf("%s.jobcoach-resize-%d", j.Name, j.Start.Unix()))
}

func (c *Cluster) control(ctx context.Context, j job.Job, name string, args ...string) error {
	if err := checkIDs(j.ID); err != nil {
		return err
	}
	_, err := c.run(ctx, name, append(args, j.ID)...)
	return err
}
