// Package importer reads saved histories, and loads finished jobs into a store.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// Counts counts what an import has read.
type Counts struct {
	Added int `json:"added"`
	Known int `json:"already_stored"`
	// Unfinished jobs are left for a later import.
	Unfinished int `json:"unfinished"`
	Skipped    int `json:"skipped"`
}

// Importer writes jobs in batches, each whole or not at all.
type Importer struct {
	Counts
	Store store.HistoryWriter
	// Warn hears of what was left out, and Fail of a file that could not be used.
	Warn, Fail func(error)
	// Progress is a terminal, or nil.
	Progress io.Writer
	// Naming is for the jobs that name no cluster, and Only leaves out other clusters' jobs.
	Naming job.Naming
	Only   store.ClusterFilter
	// Expired counts the jobs that ended before KeepSince, which the monitor will delete.
	KeepSince time.Time
	Expired   int

	batch []job.Job
	// writing delivers the outcome of the batch before, which is written while this one is read.
	writing chan written
	// undated counts the jobs that have ended, with nothing to say when.
	undated int
}

// Add queues a job, or counts why it cannot be stored.
func (im *Importer) Add(ctx context.Context, j job.Job) error {
	const batchSize = 40_000
	switch {
	case j.Cluster != "" && !im.Only.Takes(j.Cluster):
	case store.IsStorable(j):
		im.batch = append(im.batch, j)
	case j.State.Ended():
		im.undated++
	default:
		im.Unfinished++
	}
	if len(im.batch) < batchSize {
		return nil
	}
	return im.start(ctx, nil)
}

type written struct {
	jobs, added int
	err         error
}

func (im *Importer) start(ctx context.Context, scripts map[string]string) error {
	if err := im.wait(); err != nil {
		return err
	}
	for i := range im.batch {
		if im.batch[i].End.Before(im.KeepSince) {
			im.Expired++
		}
	}
	im.Naming.Apply(im.batch)
	batch := im.batch
	done := make(chan written, 1)
	im.batch = make([]job.Job, 0, len(batch))
	im.writing = done
	go func() {
		added, err := im.Store.AddJobs(ctx, batch, scripts)
		done <- written{len(batch), added, err}
	}()
	return nil
}

func (im *Importer) wait() error {
	if im.writing == nil {
		return nil
	}
	w := <-im.writing
	im.writing = nil
	if w.err == nil {
		im.Added += w.added
		im.Known += w.jobs - w.added
	}
	return w.err
}

// flush returns once all is written.
func (im *Importer) flush(ctx context.Context, scripts map[string]string) error {
	if err := im.start(ctx, scripts); err != nil {
		return err
	}
	return im.wait()
}

// ErrUndated is why jobs that have ended cannot be stored.
var ErrUndated = errors.New("it does not say when they ran; a sacct dump needs two of the columns Start, End and Elapsed")

// CheckDated refuses a file of which no job could be placed in time.
func (im *Importer) CheckDated(name string) error {
	if im.undated > 0 && im.Added+im.Known == 0 {
		return fmt.Errorf("%s: its jobs cannot be used: %w", name, ErrUndated)
	}
	return nil
}

// Flush returns once all that was added is written.
func (im *Importer) Flush(ctx context.Context) error { return im.flush(ctx, nil) }
