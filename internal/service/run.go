package service

import (
	"context"
	"slices"
	"time"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
)

// Run is one attempt of a job, for its page.
type Run struct {
	api.JobDetails
	// Runs are all the attempts that started, oldest first. It is nil for a job that ran once.
	Runs []job.Job
	// IsEarlier says that the job ran again after this, or waits to.
	IsEarlier bool
	// WaitsAgain says that the job waits for another run.
	WaitsAgain bool
	// Stop is the monitor's decision that ended it, or nil.
	Stop *api.Decision
	// Restart is the advice that the job was last restarted with. Its script still needs that change.
	Restart *job.Advice
}

func startedAt(j job.Job, start time.Time) bool {
	return !start.IsZero() && j.Start.Unix() == start.Unix()
}

func (f found) hasRun(start time.Time) bool {
	return slices.ContainsFunc(f, func(j job.Job) bool { return startedAt(j, start) })
}

// RunOf returns the attempt that started at a time, or for the zero time the last.
func (s Session) RunOf(ctx context.Context, id string, start time.Time) (r Run, err error) {
	s.runStart = start
	s, attempts, err := s.locate(ctx, id)
	if err != nil {
		return r, err
	}
	last := attempts.current()
	log, err := s.decisions(ctx, last.ID, last)
	if err != nil {
		return r, err
	}
	runs := runsOf(last, attempts, log)
	shown := last
	if at := slices.IndexFunc(runs, func(j job.Job) bool { return startedAt(j, start) }); at >= 0 {
		shown = runs[at]
	} else if !start.IsZero() && !attempts.hasParts() {
		return r, notFound("job %s has no run that started at that time", id)
	}
	if r.JobDetails, err = s.detailsOf(ctx, id, shown, attempts); err != nil {
		return r, err
	}
	if r.Array == nil && attempts.hasParts() {
		r.Tasks = s.entriesOf(attempts)
	}
	r.IsEarlier = shown.Attempt() != last.Attempt()
	r.WaitsAgain = len(runs) > 0 && last.Start.IsZero()
	if len(runs) > 1 || r.WaitsAgain {
		r.Runs = runs
	}
	for _, a := range log {
		if a.Action == job.Resize && a.SuggestedCores > 0 {
			r.Restart = &a.Advice
		}
	}
	if r.Runs != nil && !shown.Start.IsZero() {
		log = slices.DeleteFunc(log, func(a job.Alert) bool { return !a.Job.Start.IsZero() && !startedAt(a.Job, shown.Start) })
		r.Decisions = s.decisionsOf(log)
	}
	if at := slices.IndexFunc(log, func(a job.Alert) bool { return isStop(a) && startedAt(a.Job, shown.Start) }); at >= 0 {
		r.Stop = &s.decisionsOf(log[at : at+1])[0]
	}
	return r, nil
}

func isStop(a job.Alert) bool { return a.Action == job.Resize || a.Action == job.Cancel }

// runsOf takes from the log what the scheduler has lost of a stopped run: PBS keeps no record of it, and Slurm may keep none of its use.
func runsOf(last job.Job, attempts found, log []job.Alert) (runs []job.Job) {
	for _, j := range attempts {
		if job.ShortID(j.ID) == job.ShortID(last.ID) && !j.Start.IsZero() {
			runs = append(runs, j)
		}
	}
	for _, a := range log {
		if !isStop(a) || job.ShortID(a.Job.ID) != job.ShortID(last.ID) {
			continue
		}
		seen := a.Job
		seen.State, seen.End = "requeued", a.At
		at := slices.IndexFunc(runs, func(j job.Job) bool { return startedAt(j, seen.Start) })
		if at < 0 {
			runs = append(runs, seen)
		} else if runs[at].CPU.Value == 0 && !isOpen(runs[at]) {
			seen.State, seen.End = runs[at].State, runs[at].End
			runs[at] = seen
		}
	}
	slices.SortStableFunc(runs, func(a, b job.Job) int { return a.Start.Compare(b.Start) })
	return runs
}
