package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// OwnJobs is the caller's history, for those who find a job in it by a description.
type OwnJobs struct {
	// Jobs are in the order in which they ended, and then those that run or wait.
	Jobs []*job.Job
	// Since is set where older jobs were not read.
	Since time.Time
}

// OwnJobs reads one cluster's, since the assistant goes on to ask by their ids. A scheduler is asked for
// the days that advice rests on, or from an earlier time that is given.
func (s Session) OwnJobs(ctx context.Context, from time.Time) (own OwnJobs, _ error) {
	s, err := s.one(ctx)
	if err != nil {
		return own, err
	}
	since := time.Now().AddDate(0, 0, -schedulerHistoryDays)
	var h History
	if from.IsZero() || from.After(since) {
		h, err = s.history(ctx, s.caller.User)
	} else {
		since = from
		h, err = s.readJobs(ctx, store.JobQuery{User: s.caller.User, Last: workload.MaxHistory}, since)
	}
	if err != nil {
		return own, err
	}
	// The store knows no waiting job, and hears of others only at the monitor's next pass.
	limited, cancel := context.WithTimeout(ctx, schedulerTimeout)
	defer cancel()
	listing, err := s.ask(limited, scheduler.Query{User: s.caller.User, Since: time.Now().Add(-time.Hour), JustEnded: true})
	if s.unlessAbsent(err) != nil && len(h.Ended)+len(h.Open) == 0 {
		return own, schedulerError(err)
	}
	own.Jobs = withListed(h, slices.DeleteFunc(listing.Jobs, func(j job.Job) bool { return j.User != s.caller.User }))
	switch {
	case len(h.Ended) >= workload.MaxHistory:
		own.Since = h.Ended[0].End
	case h.askedScheduler && (len(h.Ended) == 0 || h.Ended[0].End.After(since)):
		own.Since = since
	}
	return own, nil
}

// withListed adds the scheduler's newer word on the last jobs. It copies few records, since there may be very many.
func withListed(h History, listed []job.Job) []*job.Job {
	const overlap = 2 * time.Hour
	recent := len(h.Ended)
	for recent > 0 && time.Since(h.Ended[recent-1].End) < overlap {
		recent--
	}
	last := merge(slices.Concat(h.Ended[recent:], h.Open), listed)
	slices.SortStableFunc(last, func(a, b job.Job) int { return cmp.Or(toCome(a)-toCome(b), a.End.Compare(b.End)) })
	return append(workload.Pointers(h.Ended[:recent]), workload.Pointers(last)...)
}

// Evaluate returns some workloads of the caller's with their recommendations, the costliest first.
func (s Session) Evaluate(ctx context.Context, groups []*workload.Group, own OwnJobs) ([]Evaluated, error) {
	s, err := s.one(ctx)
	if err != nil {
		return nil, err
	}
	return s.evaluate(ctx, groups, own.Jobs, "")
}

// Jobs are those that its totals cover.
func (e Evaluated) Jobs() []*job.Job { return e.group.Jobs }

// ReadFailures adds what their logs show to the first maxDiagnosed jobs that failed, where the store lacks that.
func (s Session) ReadFailures(ctx context.Context, jobs []*job.Job) {
	if s, err := s.one(ctx); err == nil {
		s.addFailuresTo(ctx, jobs)
	}
}

// OwnAlerts returns what the monitor mailed or did about the caller's jobs, the last first.
func (s Session) OwnAlerts(ctx context.Context) ([]job.Alert, error) {
	s, err := s.one(ctx)
	if err != nil {
		return nil, err
	}
	log, err := store.ReadLog(ctx, s.Store, store.LogQuery{Since: time.Now().AddDate(0, 0, -AlertDays)})
	log = slices.DeleteFunc(log, func(a job.Alert) bool { return a.Job.User != s.caller.User || a.Kind == "" || a.Action == job.NoAction })
	slices.Reverse(log)
	return log, err
}

// AlertDays is how far back OwnAlerts looks.
const AlertDays = 90

// HasLog is false where the monitor's decisions cannot be read.
func (s Session) HasLog() bool { return s.File == nil && s.StoreErr == nil }

// IsAdmin reports whether the caller may see everyone's jobs.
func (s Session) IsAdmin() bool { return s.isAdmin() }
