package service

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// MostLatest is how many finished jobs Latest reads.
const MostLatest = 500

// Latest returns the caller's last jobs, newest first, with those that wait or run before the rest.
func (v Session) Latest(ctx context.Context) ([]job.Job, error) {
	ended, err := v.past(ctx, store.JobQuery{User: v.caller.User, Last: MostLatest})
	if err != nil {
		return nil, err
	}
	running, err := v.running(ctx, v.caller.User)
	if err != nil {
		return nil, err
	}
	// The store knows no waiting job, and hears of others only at the monitor's next pass.
	briefly, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	listing, err := v.Live.Jobs(briefly, scheduler.Query{User: v.caller.User, Since: time.Now().Add(-time.Hour)})
	if err != nil && len(ended)+len(running) == 0 && !errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%w: %w", ErrScheduler, err)
	}
	jobs := slices.Concat(ended, stillRunning(running, ended), listing.Jobs)
	seen := map[string]bool{}
	slices.Reverse(jobs)
	jobs = slices.DeleteFunc(jobs, func(j job.Job) bool {
		isRepeat := seen[j.Attempt()]
		seen[j.Attempt()] = true
		return isRepeat || j.User != v.caller.User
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
func (v Session) LastStop(ctx context.Context) (job.Alert, error) {
	log, err := v.Store.Log(ctx, store.LogQuery{Since: time.Now().AddDate(0, 0, -Days)})
	for _, a := range slices.Backward(log) {
		if a.Job.User == v.caller.User && (a.Action == job.Resize || a.Action == job.Cancel) {
			return a, err
		}
	}
	return job.Alert{}, err
}
