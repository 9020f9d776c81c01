package history

import (
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
	"jobcoach/store"
)

const (
	// maxScoredUsers bounds the work. They are those whose jobs ended last.
	maxScoredUsers = 300
	// Below these a cluster's score is left out, since it is then little more than each user's own.
	minScoredUsers = 10
	minScoredJobs  = 1000
)

const calibrations store.Bucket[predict.Calibration] = "calibrations"

const calibrationKey = "cluster"

// Calibrate scores the predictor on the cluster, as of its last job, so that a file and a store of the same jobs agree.
func Calibrate(ctx context.Context, db store.History) (predict.Calibration, error) {
	var lastJobs []job.Job
	err := db.VisitJobs(ctx, store.JobQuery{Last: 1}, func(user string, jobs []job.Job) error {
		if user != "" {
			lastJobs = append(lastJobs, job.Job{User: user, End: jobs[0].End})
		}
		return nil
	})
	if err != nil || len(lastJobs) < minScoredUsers {
		return predict.Calibration{}, err
	}
	slices.SortStableFunc(lastJobs, func(a, b job.Job) int { return b.End.Compare(a.End) })
	asOf := lastJobs[0].End.Add(24 * time.Hour)
	var score predict.Calibration
	for _, last := range lastJobs[:min(len(lastJobs), maxScoredUsers)] {
		err := db.VisitJobs(ctx, store.JobQuery{User: last.User, Last: predict.MaxJobs}, func(_ string, jobs []job.Job) error {
			score.AddUser(jobs, asOf)
			return ctx.Err()
		})
		if err != nil {
			return predict.Calibration{}, err
		}
	}
	if score.Jobs < minScoredJobs {
		return predict.Calibration{}, nil
	}
	return score, nil
}

// RenewCalibration adds the cluster's present score to a batch.
func RenewCalibration(ctx context.Context, db store.History, b *store.Batch) error {
	score, err := Calibrate(ctx, db)
	if err == nil {
		calibrations.Put(b, calibrationKey, score)
	}
	return err
}

// Calibration returns the score as it was last renewed.
func Calibration(ctx context.Context, db store.Buckets) (predict.Calibration, error) {
	return calibrations.Get(ctx, db, calibrationKey)
}
