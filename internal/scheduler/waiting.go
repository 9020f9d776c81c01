package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Waiting is a job that has not started, or all the waiting tasks of an array that ask for the same.
type Waiting struct {
	// Job is the first of them.
	Job job.Job
	// Targets name them all in the scheduler's commands. There are several only for a very long list.
	Targets []string
	Count   int
	Request job.Request
	// Original is the request that they were submitted with, where the scheduler has a note of it.
	Original job.Maybe[job.Request]
	// UID is the owner's number, where a change needs it.
	UID string
	// Comment is the owner's own, which a change has to keep.
	Comment string
	// Impossible says that it can never start with this request.
	Impossible bool
}

// WaitingReader reads the jobs that have not started.
type WaitingReader interface {
	// Waiting lists everyone's. An array's tasks may be listed as one.
	Waiting(ctx context.Context) (Listing, error)
	// WaitingUnder returns what waits under the id of a job, a task or an array, the largest part first.
	// It returns ErrUnknownJob if nothing does.
	WaitingUnder(ctx context.Context, id string) ([]Waiting, error)
	// WaitingDetail returns the script, and all that a change depends on.
	WaitingDetail(ctx context.Context, w Waiting) (job.Detail, error)
}

// WaitingChanger changes jobs that have not started. Each call may be repeated, and none changes a running job.
type WaitingChanger interface {
	WaitingReader
	// SetRequest notes w.Original on the job too, where the scheduler has a place for that.
	SetRequest(ctx context.Context, w Waiting, to job.Request) error
	// KeepWaiting records that the owner wants the request left as it is.
	KeepWaiting(ctx context.Context, w Waiting, by string) error
}

// MayNeverStart is true of the listed jobs that may be Impossible, and so are worth a closer look.
func MayNeverStart(j job.Job) bool { return j.Stuck || neverWords().MatchString(j.Waiting) }

var neverWords = text.Pattern(`^(Can Never Run|Bad|Partition(Config|Node)|QOSMin)|MaxMem`)

// ErrStarted says that all of the jobs started before they could be changed.
var ErrStarted = errors.New("it has started meanwhile")

// Change gives waiting jobs a request, and reads it back. Schedulers apply a refused change in part,
// and accept some that can never start, so it then writes the old request back.
func Change(ctx context.Context, c WaitingChanger, w Waiting, to job.Request) error {
	changing := w
	if !w.Original.Known {
		changing.Original = job.Some(w.Request)
	}
	if changing.Original.Value.Same(to) {
		changing.Original = job.Maybe[job.Request]{}
	}
	id := w.Job.ID
	if w.Count > 1 {
		id = w.Job.Submission()
	}
	before, err := c.WaitingUnder(ctx, id)
	if errors.Is(err, ErrUnknownJob) {
		return ErrStarted
	} else if err != nil {
		return err
	}
	// An error may only say that one task has started, so the jobs' own records decide.
	refusal := c.SetRequest(ctx, changing, to)
	after, err := c.WaitingUnder(ctx, id)
	switch {
	case errors.Is(err, ErrUnknownJob) && refusal != nil:
		return ErrStarted
	case errors.Is(err, ErrUnknownJob):
		return nil // The smaller request has let it start.
	case err != nil:
		return errors.Join(refusal, fmt.Errorf("reading its new request: %w", err))
	}
	wrong := slices.DeleteFunc(after, func(part Waiting) bool {
		isOtherPart := !part.Request.Same(w.Request) && slices.ContainsFunc(before, func(old Waiting) bool { return old.Request.Same(part.Request) })
		return isOtherPart || part.Request.Same(to) && (!part.Impossible || w.Impossible)
	})
	if len(wrong) == 0 {
		return nil
	}
	if refusal == nil {
		refusal = errors.New("the scheduler did not take the new request, or would never start it")
	}
	for _, part := range wrong {
		if part.Request.Same(w.Request) && part.Original.Known == w.Original.Known {
			continue
		}
		part.Original = w.Original
		if err := c.SetRequest(ctx, part, w.Request); err != nil {
			return errors.Join(refusal, fmt.Errorf("writing its old request back: %w", err))
		}
	}
	return refusal
}

// QueueLister lists everyone's jobs that wait or run, without asking the accounting.
type QueueLister interface {
	Waiting(ctx context.Context) (Listing, error)
	Running(ctx context.Context) (Listing, error)
}
