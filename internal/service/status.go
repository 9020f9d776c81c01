package service

import (
	"cmp"
	"context"
	"slices"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/store"
)

// MonitorStatus is how one cluster's monitor last fared.
type MonitorStatus struct {
	// Cluster is "" at a site with one.
	Cluster string
	// IsOwn is true of the cluster that this service runs on.
	IsOwn bool
	metrics.Status
}

// Monitors returns the status of each chosen cluster's, to an admin.
func (s Session) Monitors(ctx context.Context) ([]MonitorStatus, error) {
	if err := cmp.Or(s.requireAdmin(), s.StoreErr); err != nil {
		return nil, err
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return nil, err
	}
	return gather(ctx, s, func(s Session) ([]MonitorStatus, error) {
		status, err := metrics.Health(ctx, s.Store)
		return []MonitorStatus{{s.shownName(), s.current.isOwn, status}}, err
	})
}

// Trial is what mode enforce would have done, where mode observe only logged it.
type Trial struct {
	Mails, Warnings, Changes, Cancels int
	Restarts                          report.Restarts
	// Latest are the last that would have touched a job, the last first.
	Latest []api.Decision
}

// Trial adds up the monitor's log of so many days.
func (s Session) Trial(ctx context.Context, days int) (Trial, error) {
	const maxListed = 10
	s, log, err := s.recentLog(ctx, days, store.LogQuery{})
	counts := map[job.Action]int{}
	var latest []job.Alert
	for _, a := range slices.Backward(log) {
		counts[a.Would]++
		if len(latest) < maxListed && slices.Contains([]job.Action{job.Resize, job.Change, job.Cancel}, a.Would) {
			latest = append(latest, a)
		}
	}
	return Trial{
		Mails: counts[job.Mail], Warnings: counts[job.Warn], Changes: counts[job.Change], Cancels: counts[job.Cancel],
		Restarts: report.Summarise(log).WouldRestart, Latest: s.decisionsOf(latest),
	}, err
}
