package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/text"
)

// Import loads the jobs of files or, if none is named, those of the scheduler since a time.
// The counts hold also after Fail has been called.
func (a *App) Import(ctx context.Context, files []string, since time.Time, owner string) (importer.Counts, error) {
	db, err := a.OpenStore(ctx)
	if err != nil {
		return importer.Counts{}, err
	}
	im := &importer.Importer{Store: db, Warn: a.Warn, Fail: a.Fail, Progress: a.Progress}
	if keep := a.Settings.Monitor.KeepHistory; keep > 0 {
		im.KeepSince = time.Now().Add(-keep)
	}
	var touched []string
	if len(files) == 0 {
		touched, err = a.importFromSchedulers(ctx, im, since, owner)
	} else {
		touched, err = a.importFiles(ctx, im, db, files, owner)
	}
	if err = cmp.Or(err, a.renewPriors(ctx, im, db, touched)); err != nil {
		a.Fail(err)
	}
	if im.Expired > 0 {
		a.Warn(fmt.Errorf("the monitor will delete %s from before %s; raise or remove monitor.keep_history to keep them",
			text.Count(im.Expired, "job"), im.KeepSince.Format(time.DateOnly)))
	}
	return im.Counts, nil
}

// maxReplayed jobs take about 2 GiB.
const maxReplayed = 5_000_000

// ReadBacktest reads files as one history, all of it if first is 0.
func (a *App) ReadBacktest(files []string, first int) (*predict.Replay, error) {
	var replay predict.Replay
	enough := errors.New("enough")
	read := 0
	add := importer.WithoutRepeats(func(j job.Job) error { replay.Add(j); return nil })
	for _, path := range files {
		_, err := a.File(path).Each(func(j job.Job) error {
			read++
			switch {
			case first > 0 && read > first:
				return enough
			case read > maxReplayed:
				return fmt.Errorf("%s: the history passes the limit of %d jobs; use --first", importer.NameOf(path), maxReplayed)
			}
			return add(j)
		})
		if errors.Is(err, enough) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return &replay, nil
}
