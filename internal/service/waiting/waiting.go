// Package waiting carries out an owner's resize or keep of jobs that have not started. The
// service does so for its own cluster, and a monitor for the answers that come through the store.
package waiting

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/resize"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// Outcome is what became of one job, or of an array's tasks that waited alike.
type Outcome struct {
	job.Resizing
	// Job is as it was before, under the array's id if there are several tasks.
	Job job.Job
	// Old and New are the requests that From and To sum up.
	Old, New job.Request
	// IsRefused says that the job should change, or may need to, and was left as it is.
	IsRefused bool
	isRestore bool
}

// Evaluate returns the recommendation for a waiting job, whose script is known.
type Evaluate func(j job.Job, d job.Detail) (advice.Recommendation, error)

// ErrNoScript is the one obstacle that a process with other rights may not have.
var ErrNoScript = errors.New("its script could not be read")

// Unchanged describes waiting jobs as they are.
func Unchanged(w scheduler.Waiting) Outcome {
	o := Outcome{Job: w.Job, Old: w.Request, New: w.Request}
	o.Count, o.From, o.To = w.Count, w.Request.Size(), w.Request.Size()
	o.IsArray = w.Count > 1 || strings.Contains(w.Job.ID, "[]")
	if w.Count > 1 && w.Job.Array() != "" {
		o.Job.ID = w.Job.Array()
	}
	return o
}

// With returns the outcome of a change to a request.
func (o Outcome) With(to job.Request) Outcome {
	o.New, o.To = to, to.Size()
	return o
}

// Journal returns the record of a change that someone asked for.
func (o Outcome) Journal(by string, now time.Time) store.WaitingChange {
	a := job.Alert{Advice: job.Advice{Kind: job.WaitingResize}, At: now, Job: o.Job, Action: job.Change, By: by, Resizing: o.Resizing}
	if o.isRestore {
		a.Kind, a.Action = job.WaitingRestored, job.Restore
		return store.WaitingChange{Alert: a, From: o.New, To: o.Old, Step: store.StepRestored, Seen: now}
	}
	if o.To.Cores != o.From.Cores {
		a.SuggestedCores = o.To.Cores
	}
	return store.WaitingChange{Alert: a, From: o.Old, To: o.New, Step: store.StepChanged, Seen: now}
}

func (o Outcome) refused(format string, args ...any) Outcome {
	o.IsRefused = true
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
	return o
}

// Resize gives waiting jobs as much of the recommended request as can be made in place.
func Resize(ctx context.Context, c scheduler.WaitingChanger, w scheduler.Waiting, evaluate Evaluate) (Outcome, error) {
	o := Unchanged(w)
	detail, err := c.WaitingDetail(ctx, w)
	if err != nil {
		return o, err
	}
	if detail.Script == "" && !w.Job.Interactive {
		return o, ErrNoScript
	}
	facts := resize.NewWaiting(w.Job, w.Request, detail)
	o.Job.Work = facts.Job.Work
	if obstacle := facts.Obstacle(); obstacle != nil {
		return o.refused("Its request is not changed in place, because %v.", obstacle), nil
	}
	r, err := evaluate(facts.Job, detail)
	if err != nil {
		return o, err
	}
	o.Runs, o.PeakCores = r.Runs, r.PeakCores
	if r.Runs == 0 {
		return o.refused("No run of this work has finished yet, so there is nothing to go by."), nil
	}
	if !r.HasChange() {
		o.Notes = append([]string{fmt.Sprintf("Going by %s of this work, there is nothing to change.", text.Count(r.Runs, "finished run"))}, r.Notes...)
		return o, nil
	}
	to, notes := facts.Recommended(&r)
	o.Notes = notes
	if to.Same(w.Request) {
		return o.refused("To ask for %s, change its script and submit it again; jobcoach predict %s shows the lines.", r.Recommended, w.Job.Submission()), nil
	}
	if err := scheduler.Change(ctx, c, w, to); err != nil {
		return o, err
	}
	return o.With(to), nil
}

// WithOriginal adds the request that a job was submitted with from the journal, where the scheduler has no note of it.
func WithOriginal(w scheduler.Waiting, c store.WaitingChange) scheduler.Waiting {
	if !w.Original.Known && c.Step == store.StepChanged && w.Job.Restarts == 0 && w.Request.Same(c.To) {
		w.Original = job.Some(c.From)
	}
	return w
}

// Keep marks waiting jobs as not to be changed, and gives those that were their old request back.
func Keep(ctx context.Context, c scheduler.WaitingChanger, w scheduler.Waiting, by string) (Outcome, error) {
	o := Unchanged(w)
	if err := c.KeepWaiting(ctx, w, by); err != nil || !w.Original.Known {
		return o, err
	}
	to := w.Original.Value
	// Only an admin can raise a time limit, and a server is not to do that for its users.
	if to.TimeLimit != w.Request.TimeLimit {
		o.Notes = append(o.Notes, fmt.Sprintf("Its time limit stays at %s, where it was %s. Under Slurm only an admin can raise that.", w.Request.TimeLimit, to.TimeLimit))
	}
	to.TimeLimit = w.Request.TimeLimit
	if to.Same(w.Request) {
		return o, nil
	}
	// The change writes the comment too, which has the keep by now.
	marked, err := c.WaitingUnder(ctx, o.Job.ID)
	if err != nil {
		return o, err
	}
	for _, part := range marked {
		if part.Request.Same(w.Request) && (part.Original == w.Original || !part.Original.Known) {
			part.Original = w.Original
			err = errors.Join(err, scheduler.Change(ctx, c, part, to))
		}
	}
	if err != nil {
		return o, fmt.Errorf("putting its old request back: %w", err)
	}
	o.isRestore = true
	return o.With(to), nil
}
