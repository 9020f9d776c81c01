package service

import (
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice/emit"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// WorkloadRuns is a workload with its runs, for its page.
type WorkloadRuns struct {
	Evaluated
	// Since begins the period that its totals cover, and is zero where that is all of its history.
	Since time.Time
	// History has its last maxRuns that started, of any age, oldest first.
	History []Ranked
	// Config is the engine's settings for it, or "".
	Config string
}

// HasCompleted says that some run has.
func (w WorkloadRuns) HasCompleted() bool { return w.States[job.Completed] > 0 }

// maxRuns is as many as a chart can tell apart.
const maxRuns = 60

// WorkloadOf returns the workload that a job belongs to.
func (s Session) WorkloadOf(ctx context.Context, id string) (w WorkloadRuns, err error) {
	s, attempts, err := s.locate(ctx, id)
	if err != nil {
		return w, err
	}
	j := attempts.current()
	h, err := s.history(ctx, j.User)
	if err != nil {
		return w, err
	}
	history := h.with(attempts)
	hasJob := func(g *workload.Group) bool {
		return slices.ContainsFunc(g.Jobs, func(other *job.Job) bool { return other.Attempt() == j.Attempt() && job.SameCluster(other, &j) })
	}
	groups := workload.List(history, time.Time{})
	at := slices.IndexFunc(groups, hasJob)
	if at < 0 {
		return w, ErrNotFound
	}
	whole := groups[at]
	// The totals are those of the first page, where that lists it.
	since := time.Now().AddDate(0, 0, -Days)
	counted := *whole
	counted.Jobs = slices.DeleteFunc(slices.Clone(whole.Jobs), func(j *job.Job) bool { return !j.End.IsZero() && j.End.Before(since) })
	if len(counted.Jobs) > 0 {
		w.Since = since
	} else {
		counted = *whole
	}
	rows, err := s.evaluate(ctx, []*workload.Group{&counted}, history, "")
	if err != nil {
		return w, err
	}
	w.Evaluated = rows[0]
	started := slices.DeleteFunc(whole.Jobs, func(j *job.Job) bool { return j.Start.IsZero() })
	slices.SortStableFunc(started, func(a, b *job.Job) int { return a.Start.Compare(b.Start) })
	for _, run := range started[max(len(started)-maxRuns, 0):] {
		w.History = append(w.History, s.ranked([]job.Job{*run})...)
	}
	if w.Rule != nil {
		w.Config, err = emit.File(whole.Pipeline.Engine, []emit.Rule{*w.Rule})
	}
	return w, err
}
