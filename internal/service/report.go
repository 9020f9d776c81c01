package service

import (
	"cmp"
	"context"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/service/history"
	"jobcoach/store"
)

// monthOf reads a month, for which "" is the last with a job of the user, or of anyone.
func monthOf(ctx context.Context, db store.History, written, user string) (time.Time, error) {
	if written != "" {
		month, err := report.ParseMonth(written)
		if err != nil {
			return month, invalid("%v", err)
		}
		return month, nil
	}
	month, err := history.LastMonth(ctx, db, user)
	return cmp.Or(month, report.MonthOf(time.Now())), err
}

// Month returns a user's report.
func (s Session) Month(ctx context.Context, user, month, risk string) (m report.Month, err error) {
	if user, err = s.Owner(ctx, user); err != nil {
		return m, err
	}
	setting := report.Setting{Now: time.Now()}
	if setting.Risk, err = s.riskOf(risk); err != nil {
		return m, err
	}
	if setting.Month, err = monthOf(ctx, s.Store, month, user); err != nil {
		return m, err
	}
	if setting.Prior, err = s.Store.Prior(ctx); err != nil {
		return m, err
	}
	// The totals need every job of the months shown, which may be more than history holds.
	since := report.Since(setting.Month)
	h, err := s.readJobs(ctx, store.JobQuery{User: user, Since: since}, since)
	if err != nil {
		return m, err
	}
	s.noteIfEmpty(h, user)
	if month == "" && len(h.Ended) > 0 {
		setting.Month = history.MonthOf(h.Ended[len(h.Ended)-1])
	}
	// The scheduler gets one wait for all the scripts.
	limited, cancel := s.limit(ctx, schedulerTimeout, !h.askedScheduler)
	defer cancel()
	setting.Detail = func(j job.Job) job.Detail { return s.script(limited, j) }
	return report.ForUser(user, h.Ended, setting), nil
}
