package cli

import (
	"context"
	"fmt"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// imported counts what an import has read.
type imported struct {
	Added int `json:"added"`
	Known int `json:"already_stored"`
	// Unfinished jobs are left for a later import.
	Unfinished int `json:"unfinished"`
	Skipped    int `json:"skipped"`
}

// loader writes jobs in batches, each whole or not at all.
type loader struct {
	imported
	db    store.Store
	batch []job.Job
	// writing delivers the outcome of the batch before, which is written while this one is read.
	writing chan written
	// undated counts the jobs that have ended, with nothing to say when.
	undated int
	// expired counts the jobs that ended before keepSince, which the monitor will delete.
	keepSince time.Time
	expired   int
}

func (l *loader) add(ctx context.Context, j job.Job) error {
	const batchSize = 40_000
	switch {
	case store.IsStorable(j):
		l.batch = append(l.batch, j)
	case j.State.Ended():
		l.undated++
	default:
		l.Unfinished++
	}
	if len(l.batch) < batchSize {
		return nil
	}
	return l.start(ctx, nil)
}

type written struct {
	jobs, added int
	err         error
}

func (l *loader) start(ctx context.Context, scripts map[string]string) error {
	if err := l.wait(); err != nil {
		return err
	}
	for i := range l.batch {
		if l.batch[i].End.Before(l.keepSince) {
			l.expired++
		}
	}
	batch := l.batch
	done := make(chan written, 1)
	l.batch = make([]job.Job, 0, len(batch))
	l.writing = done
	go func() {
		added, err := l.db.AddJobs(ctx, batch, scripts)
		done <- written{len(batch), added, err}
	}()
	return nil
}

func (l *loader) wait() error {
	if l.writing == nil {
		return nil
	}
	w := <-l.writing
	l.writing = nil
	if w.err == nil {
		l.Added, l.Known = l.Added+w.added, l.Known+w.jobs-w.added
	}
	return w.err
}

// flush returns once all is written.
func (l *loader) flush(ctx context.Context, scripts map[string]string) error {
	if err := l.start(ctx, scripts); err != nil {
		return err
	}
	return l.wait()
}

const undatedCause = "it does not say when they ran; a sacct dump needs two of the columns Start, End and Elapsed"

// check refuses a file of which no job could be placed in time.
func (l *loader) check(name string) error {
	if l.undated > 0 && l.Added+l.Known == 0 {
		return fmt.Errorf("%s: its jobs cannot be used: %s", name, undatedCause)
	}
	return nil
}
