package scheduler

import (
	"context"

	"jobcoach/internal/job"
)

// DryRun is a Controller that only pretends, so that a dry run and a replay
// go through the same restart code as production.
type DryRun struct {
	stopped map[string]Status
}

// Status shows a job as running until it is stopped, and forgets it once it
// has been seen released.
func (r *DryRun) Status(_ context.Context, j job.Job) (Status, error) {
	status, ok := r.stopped[j.Attempt()]
	switch {
	case !ok:
		return Status{Job: j}, nil
	case status.State == "":
		delete(r.stopped, j.Attempt())
		return Status{}, ErrUnknownJob
	case !status.Held:
		r.stopped[j.Attempt()] = Status{}
	}
	return status, nil
}

// SaveOutput has no files to save.
func (r *DryRun) SaveOutput(context.Context, job.Job, job.SavedOutput) (job.SavedOutput, error) {
	return job.SavedOutput{}, nil
}

// Stop shows the job as held from now on.
func (r *DryRun) Stop(_ context.Context, j job.Job) error {
	if r.stopped == nil {
		r.stopped = map[string]Status{}
	}
	status := Status{Job: j, Held: true, HeldByStop: true}
	status.State = job.Pending
	status.Restarts++
	r.stopped[j.Attempt()] = status
	return nil
}

// Reshape accepts any shape.
func (r *DryRun) Reshape(_ context.Context, j job.Job, to job.Shape, _ job.SavedOutput) error {
	status := r.stopped[j.Attempt()]
	status.Shape = to
	r.stopped[j.Attempt()] = status
	return nil
}

// Release lifts the pretended hold.
func (r *DryRun) Release(_ context.Context, j job.Job) error {
	status := r.stopped[j.Attempt()]
	status.Held, status.HeldByStop = false, false
	r.stopped[j.Attempt()] = status
	return nil
}

// Cancel does nothing.
func (r *DryRun) Cancel(context.Context, job.Job) error { return nil }
