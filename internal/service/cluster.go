package service

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/service/history"
	"jobcoach/internal/service/importer"
	"jobcoach/store"
)

// clusterCache holds the last report, which takes seconds on a large cluster.
type clusterCache struct {
	sync.Mutex
	asked    string
	at       time.Time
	took     time.Duration
	cluster  report.Cluster
	profiles []report.UserProfile
}

func (s Session) clusterReport(ctx context.Context, month string) (report.Cluster, []report.UserProfile, error) {
	if err := s.requireAdmin(); err != nil {
		return report.Cluster{}, nil, err
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return report.Cluster{}, nil, err
	}
	asked := month + " " + strings.Join(s.choice.Named, ",")
	// Reports so take at most a fiftieth of the time, and a small cluster's are always fresh.
	const rest = 50
	c := &s.clusterReports
	c.Lock()
	defer c.Unlock()
	if c.asked != asked || time.Since(c.at) > rest*c.took {
		began := time.Now()
		builder, err := s.buildCluster(ctx, month)
		if err != nil {
			return report.Cluster{}, nil, err
		}
		c.asked = asked
		c.at = time.Now()
		c.took = c.at.Sub(began)
		c.cluster = builder.Cluster()
		c.cluster.OnCluster = s.reportedName()
		c.profiles = builder.Profiles()
	}
	return c.cluster, c.profiles, nil
}

// buildCluster asks the scheduler only where no job is stored, and then stores nothing.
func (s Session) buildCluster(ctx context.Context, written string) (*report.ClusterBuilder, error) {
	if err := s.loadFile(ctx, s.caller.User); err != nil {
		return nil, err
	}
	period, err := periodOf(ctx, s.pastOfAll(), written, "")
	if err != nil {
		return nil, err
	}
	if s.Local != nil && s.Live != nil {
		last, err := history.LastMonth(ctx, s.pastOfAll(), "")
		if err != nil {
			return nil, err
		}
		if last.IsZero() {
			return s.buildClusterFromScheduler(ctx, written, period.Since())
		}
	}
	log, err := s.readLog(ctx, store.LogQuery{Since: period.From})
	if err != nil {
		return nil, err
	}
	return history.ClusterBuilderFrom(ctx, s.pastOfAll(), log, s.Thresholds(), period, time.Now())
}

func (s Session) buildClusterFromScheduler(ctx context.Context, written string, since time.Time) (*report.ClusterBuilder, error) {
	scratch, err := s.Local.NewScratch(ctx)
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	im := &importer.Importer{Store: scratch, Warn: s.warn, Progress: s.Local.Progress}
	for _, m := range s.members {
		if m.live == nil {
			continue
		}
		if s.only(ctx, m).hidesOthers(ctx) {
			return nil, kindError{ErrForbidden, errors.New(othersAreHidden + ", so a report on the cluster is for its admins; leave out --all for your own")}
		}
		im.Naming = m.naming
		if err := s.unlessAbsent(im.AddFromScheduler(ctx, m.live, since, "", 0)); err != nil {
			return nil, err
		}
	}
	period, err := periodOf(ctx, scratch, written, "")
	if err != nil {
		return nil, err
	}
	return history.ClusterBuilderFrom(ctx, scratch, nil, s.Thresholds(), period, time.Now())
}

// Cluster returns the cluster's report on a month, or another period.
func (s Session) Cluster(ctx context.Context, month string) (report.Cluster, error) {
	cluster, _, err := s.clusterReport(ctx, month)
	return cluster, err
}

// Profiles returns the month's users, the most idle core-hours first.
func (s Session) Profiles(ctx context.Context) ([]report.UserProfile, error) {
	_, profiles, err := s.clusterReport(ctx, "")
	return profiles, err
}
