package service

import (
	"context"
	"sync"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/service/history"
	"jobcoach/internal/service/importer"
)

// surveyCache holds the last month surveyed, which takes seconds on a large cluster.
type surveyCache struct {
	sync.Mutex
	asked    string
	at       time.Time
	took     time.Duration
	cluster  report.Cluster
	profiles []report.UserProfile
}

func (s Session) survey(ctx context.Context, month string) (report.Cluster, []report.UserProfile, error) {
	if err := s.requireAdmin(); err != nil {
		return report.Cluster{}, nil, err
	}
	// Surveys so take at most a fiftieth of the time, and a small cluster's are always fresh.
	const rest = 50
	c := &s.surveys
	c.Lock()
	defer c.Unlock()
	if c.asked != month || time.Since(c.at) > rest*c.took {
		began := time.Now()
		survey, err := s.newSurvey(ctx, month)
		if err != nil {
			return report.Cluster{}, nil, err
		}
		c.asked = month
		c.at = time.Now()
		c.took = c.at.Sub(began)
		c.cluster = survey.Cluster()
		c.profiles = survey.Profiles()
	}
	return c.cluster, c.profiles, nil
}

// newSurvey asks the scheduler only where no job is stored, and then stores nothing.
func (s Session) newSurvey(ctx context.Context, written string) (*report.ClusterBuilder, error) {
	if err := s.loadFile(ctx, s.caller.User); err != nil {
		return nil, err
	}
	month, err := monthOf(ctx, s.Store, written, "")
	if err != nil {
		return nil, err
	}
	if s.Local != nil && s.Live != nil {
		last, err := history.LastMonth(ctx, s.Store, "")
		if err != nil {
			return nil, err
		}
		if last.IsZero() {
			return s.surveyScheduler(ctx, written, report.Since(month))
		}
	}
	return history.Survey(ctx, s.Store, s.Thresholds(), month, time.Now())
}

func (s Session) surveyScheduler(ctx context.Context, written string, since time.Time) (*report.ClusterBuilder, error) {
	scratch, err := s.Local.NewScratch(ctx)
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	im := &importer.Importer{Store: scratch, Warn: s.warn, Progress: s.Local.Progress}
	if err := s.unlessAbsent(im.AddFromScheduler(ctx, s.Live, since, "", 0)); err != nil {
		return nil, err
	}
	month, err := monthOf(ctx, scratch, written, "")
	if err != nil {
		return nil, err
	}
	return history.Survey(ctx, scratch, s.Thresholds(), month, time.Now())
}

// Cluster returns the cluster's report on a month.
func (s Session) Cluster(ctx context.Context, month string) (report.Cluster, error) {
	cluster, _, err := s.survey(ctx, month)
	return cluster, err
}

// Profiles returns the month's users, the most idle core-hours first.
func (s Session) Profiles(ctx context.Context) ([]report.UserProfile, error) {
	_, profiles, err := s.survey(ctx, "")
	return profiles, err
}
