package history

import (
	"context"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// Store has the past jobs, and the monitor's log.
type Store interface {
	store.History
	store.LogReader
}

// ClusterBuilder reads every user's jobs for the cluster's report on a month.
func ClusterBuilder(ctx context.Context, db Store, policy advice.Policy, month, now time.Time) (*report.ClusterBuilder, error) {
	log, err := store.ReadLog(ctx, db, store.LogQuery{Since: month})
	if err != nil {
		return nil, err
	}
	return ClusterBuilderFrom(ctx, db, log, policy, report.MonthPeriod(month), now)
}

// ClusterBuilderFrom takes the log since the start of the period.
func ClusterBuilderFrom(ctx context.Context, db store.History, log []job.Alert, policy advice.Policy, period report.Period, now time.Time) (*report.ClusterBuilder, error) {
	builder := report.NewPeriodBuilder(policy, period, now, log)
	return builder, db.VisitJobs(ctx, store.JobQuery{Since: period.Since()}, func(user string, jobs []job.Job) error {
		builder.Add(user, jobs)
		return nil
	})
}

// LastMonth returns the last local month in which a job of a user ran, or of anyone
// for "". It is zero if there is none.
func LastMonth(ctx context.Context, db store.History, user string) (month time.Time, err error) {
	err = db.VisitJobs(ctx, store.JobQuery{User: user, Last: 1}, func(_ string, jobs []job.Job) error {
		if ran := MonthOf(jobs[0]); ran.After(month) {
			month = ran
		}
		return nil
	})
	return month, err
}

// MonthOf is the local month of a job's last second.
func MonthOf(j job.Job) time.Time { return report.MonthOf(j.End.Add(-time.Second).Local()) }
