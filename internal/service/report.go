package service

import (
	"cmp"
	"context"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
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

// widen returns the history for advice, and every job since a time, which may be more than that holds.
func (s Session) widen(ctx context.Context, h History, user string, since time.Time) (forAdvice []job.Job, all History, err error) {
	isCut := len(h.Ended) >= workload.MaxHistory
	q := store.JobQuery{User: user, Since: since}
	switch {
	case h.askedScheduler || isCut && len(s.members) > 1:
		all, err = s.readJobs(ctx, q, since)
		return h.Ended, all, err
	case !isCut || !h.Ended[0].End.After(since):
		return h.Ended, h, nil
	}
	// The longer list ends with the shorter one, so they need not both be held.
	all, err = s.readJobs(ctx, q, since)
	return all.Ended[max(len(all.Ended)-workload.MaxHistory, 0):], all, err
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
	setting.Open = h.Open
	if setting.History, h, err = s.widen(ctx, h, user, setting.Period.Since()); err != nil {
		return m, err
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
