package service

import (
	"cmp"
	"context"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
	"jobcoach/store"
)

// periodOf reads a period, for which "" is the last month with a job of the user, or of anyone.
func periodOf(ctx context.Context, db store.History, written, user string) (report.Period, error) {
	if written != "" {
		period, err := report.ParsePeriod(written, time.Now())
		if err != nil {
			return period, invalid("%v", err)
		}
		return period, nil
	}
	month, err := history.LastMonth(ctx, db, user)
	return report.MonthPeriod(cmp.Or(month, report.MonthOf(time.Now()))), err
}

// Month returns a user's report.
func (s Session) Month(ctx context.Context, user, month, risk string) (m report.Month, err error) {
	if user, err = s.Owner(ctx, user); err != nil {
		return m, err
	}
	if s, err = s.resolve(ctx); err != nil {
		return m, err
	}
	setting := report.Setting{Now: time.Now()}
	if setting.Policy, err = s.policy(ctx, risk); err != nil {
		return m, err
	}
	if setting.Period, err = periodOf(ctx, s.pastOfAll(), month, user); err != nil {
		return m, err
	}
	if setting.Prior, err = s.Store.Prior(ctx); err != nil {
		return m, err
	}
	h, err := s.history(ctx, user)
	if err != nil {
		return m, err
	}
	setting.History = h.all()
	// The totals need every job of the months shown, which may be more than the history holds.
	if h.askedScheduler || len(h.Ended) >= workload.MaxHistory {
		since := setting.Period.Since()
		if h, err = s.readJobs(ctx, store.JobQuery{User: user, Since: since}, since); err != nil {
			return m, err
		}
	}
	s.noteIfEmpty(h, user)
	if month == "" && len(h.Ended) > 0 {
		setting.Period = report.MonthPeriod(history.MonthOf(h.Ended[len(h.Ended)-1]))
	}
	// The scheduler gets one wait for all the scripts.
	limited, cancel := s.limit(ctx, schedulerTimeout, !h.askedScheduler)
	defer cancel()
	setting.Scripts = s.scripts(limited)
	if len(s.members) > 1 {
		setting.PolicyOn = func(cluster string) advice.Policy {
			policy, err := s.ofCluster(ctx, cluster).policy(ctx, risk)
			s.warn(err)
			return policy
		}
	}
	m = report.ForUser(user, h.Ended, setting)
	m.OnCluster = s.reportedName()
	var used qosInUse
	used.add(h.Ended)
	m.Allocations = s.allocations(ctx, scheduler.AllocationQuery{User: user}, used)
	return m, nil
}
