package importer

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// AddFile returns only the store's errors: after a bad file the next is still read.
func (im *Importer) AddFile(ctx context.Context, file *File, owner string) error {
	var storeErr error
	before := im.Added + im.Known
	addedBefore := im.Added
	unowned := 0
	im.undated = 0
	skipped, err := file.Each(func(j job.Job) error {
		if j.User == "" && owner == "" {
			unowned++
		}
		j.User = cmp.Or(j.User, owner)
		if owner == "" || j.User == owner {
			storeErr = im.Add(ctx, j)
		}
		return storeErr
	})
	im.Skipped += skipped + im.undated
	storeErr = cmp.Or(storeErr, im.flush(ctx, nil))
	if storeErr != nil {
		return storeErr
	}
	if err != nil {
		im.Fail(err)
	}
	if im.undated > 0 {
		report := im.Warn
		if im.Added+im.Known == before {
			report = im.Fail
		}
		report(fmt.Errorf("%s: skipped %s: %w", file.Name(), text.Count(im.undated, "job"), ErrUndated))
	}
	if unowned > 0 && im.Added > addedBefore {
		im.Warn(fmt.Errorf("%s: it names no owner of %s, which only the cluster's report will count; import them again with --user, or with a User column",
			file.Name(), text.Count(unowned, "job")))
	}
	return nil
}

// AddFromScheduler goes backwards a period at a time, so that its time for scripts is spent on the jobs that matter most.
func (im *Importer) AddFromScheduler(ctx context.Context, live scheduler.History, since time.Time, owner string, forScripts time.Duration) error {
	const maxScripts = 1000
	scriptsCtx, cancel := context.WithTimeout(ctx, forScripts)
	defer cancel()
	meter := &progress{out: im.Progress, due: time.Now().Add(time.Second)}
	defer meter.erase()
	for until := time.Now().Add(time.Minute); until.After(since); {
		from := since
		if step := until.Add(-live.LongestQuery()); step.After(since) {
			from = step
		}
		listing, err := live.Jobs(ctx, scheduler.Query{User: owner, Since: from, Until: until, Ended: true})
		if err != nil {
			return err
		}
		for _, problem := range listing.Problems {
			meter.erase()
			im.Warn(problem)
		}
		im.Skipped += len(listing.Problems)
		for _, j := range listing.Jobs {
			if store.IsStorable(j) && !j.End.Before(from) && j.End.Before(until) {
				im.batch = append(im.batch, j)
			}
		}
		scripts, err := history.AddScripts(scriptsCtx, live, im.batch, maxScripts)
		if err != nil {
			meter.erase()
			im.Warn(err)
		}
		if err := im.flush(ctx, scripts); err != nil {
			return err
		}
		meter.show(fmt.Sprintf("Read back to %s: %s", from.Format(time.DateOnly), text.Count(im.Added+im.Known, "job")))
		until = from
	}
	return nil
}

// PriorStore is what RenewPrior reads and writes.
type PriorStore interface {
	history.Store
	store.Writer
}

// RenewPrior also renews the predictor's score. It reads half a year of everyone's jobs, so a small import leaves a fresh one alone.
func (im *Importer) RenewPrior(ctx context.Context, db PriorStore, policy advice.Policy) error {
	const many, fresh = 100_000, 7 * 24 * time.Hour
	prior, err := db.Prior(ctx)
	isFresh := time.Since(prior.At) < fresh && len(prior.Rates) > 0
	if err != nil || im.Added == 0 || im.Added < many && isFresh {
		return err
	}
	month, err := history.LastMonth(ctx, db, "")
	if err != nil {
		return err
	}
	builder, err := history.ClusterBuilder(ctx, db, policy, month, time.Now())
	if err != nil {
		return err
	}
	prior = builder.Prior()
	b := store.Batch{Prior: &prior}
	if err := history.RenewCalibration(ctx, db, &b); err != nil {
		return err
	}
	return db.Apply(ctx, b)
}
