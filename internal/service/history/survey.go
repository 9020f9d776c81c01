package history

import (
	"context"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// Survey reads every user's jobs for the cluster's report on a month.
func Survey(ctx context.Context, kept store.Store, month, now time.Time) (*report.Survey, error) {
	log, err := store.ReadLog(ctx, kept, store.Query{Since: month})
	if err != nil {
		return nil, err
	}
	survey := report.NewSurvey(month, now, log)
	return survey, kept.Past(ctx, store.Period{Since: report.Since(month)}, func(user string, jobs []job.Job) error {
		survey.Add(user, jobs)
		return nil
	})
}

// LastMonth returns the last local month in which a job of a user ran, or of anyone
// for "". It is zero if there is none.
func LastMonth(ctx context.Context, kept store.History, user string) (month time.Time, err error) {
	err = kept.Past(ctx, store.Period{User: user, Last: 1}, func(_ string, jobs []job.Job) error {
		if ran := MonthOf(jobs[0]); ran.After(month) {
			month = ran
		}
		return nil
	})
	return month, err
}

// MonthOf is the local month of a job's last second.
func MonthOf(j job.Job) time.Time { return report.MonthOf(j.End.Add(-time.Second).Local()) }
