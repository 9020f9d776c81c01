package service

import (
	"context"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// MaxLatest is how many finished jobs Latest reads.
const MaxLatest = 500

// Latest returns the caller's last jobs, newest first, with those that wait or run before the rest.
// They are of one cluster, since the assistant goes on to ask by their ids.
func (s Session) Latest(ctx context.Context) ([]job.Job, error) {
	s, err := s.one(ctx)
	if err != nil {
		return nil, err
	}
	h, err := s.readJobs(ctx, store.JobQuery{User: s.caller.User, Last: MaxLatest}, time.Now().AddDate(0, 0, -Days))
	if err != nil {
		return nil, err
	}
	// The store knows no waiting job, and hears of others only at the monitor's next pass.
	limited, cancel := context.WithTimeout(ctx, schedulerTimeout)
	defer cancel()
	listing, err := s.ask(limited, scheduler.Query{User: s.caller.User, Since: time.Now().Add(-time.Hour)})
	if s.unlessAbsent(err) != nil && len(h.Ended)+len(h.Open) == 0 {
		return nil, schedulerError(err)
	}
	jobs := slices.Concat(h.Ended, h.Open, listing.Jobs)
	seen := attemptSet{}
	slices.Reverse(jobs)
	jobs = slices.DeleteFunc(jobs, func(j job.Job) bool {
		isRepeat := seen.has(&j)
		seen.add(&j)
		return isRepeat || j.User != s.caller.User
	})
	slices.SortStableFunc(jobs, func(a, b job.Job) int {
		if toCome(a) != toCome(b) {
			return toCome(b) - toCome(a)
		}
		return newestFirst(lastEvent(a), lastEvent(b), a, b)
	})
	return jobs, nil
}

func lastEvent(j job.Job) time.Time {
	return slices.MaxFunc([]time.Time{j.Submit, j.Start, j.End}, time.Time.Compare)
}

// LastStop returns the monitor's last stop of a job of the caller's within Days days, or a zero alert.
func (s Session) LastStop(ctx context.Context) (job.Alert, error) {
	s, err := s.one(ctx)
	if err != nil {
		return job.Alert{}, err
	}
	log, err := s.Store.Log(ctx, store.LogQuery{Since: time.Now().AddDate(0, 0, -Days)})
	for _, a := range slices.Backward(log) {
		if a.Job.User == s.caller.User && (a.Action == job.Resize || a.Action == job.Cancel) {
			return a, err
		}
	}
	return job.Alert{}, err
}
