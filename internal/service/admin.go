package service

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/service/history"
	"jobcoach/store"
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

func (a Admin) survey(ctx context.Context, written string) (report.Cluster, []report.UserProfile, error) {
	// Surveys so take at most a fiftieth of the time, and a small cluster's are always fresh.
	const rest = 50
	c := &a.surveys
	c.Lock()
	defer c.Unlock()
	if c.asked != written || time.Since(c.at) > rest*c.took {
		began := time.Now()
		month, err := a.monthOf(ctx, written, "")
		if err != nil {
			return report.Cluster{}, nil, err
		}
		survey, err := history.Survey(ctx, a.Store, month, began)
		if err != nil {
			return report.Cluster{}, nil, err
		}
		c.asked, c.at, c.took, c.cluster, c.profiles = written, time.Now(), time.Since(began), survey.Cluster(), survey.Profiles()
	}
	return c.cluster, c.profiles, nil
}

// Cluster returns the cluster's report on a month.
func (a Admin) Cluster(ctx context.Context, month string) (report.Cluster, error) {
	cluster, _, err := a.survey(ctx, month)
	return cluster, err
}

// Profiles returns the month's users, the most idle core-hours first.
func (a Admin) Profiles(ctx context.Context) ([]report.UserProfile, error) {
	_, profiles, err := a.survey(ctx, "")
	return profiles, err
}

// Nodes asks the scheduler, and adds the agents' word.
func (a Admin) Nodes(ctx context.Context) (Nodes, error) {
	health, err := a.Store.Nodes(ctx)
	if err != nil {
		return Nodes{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*patience)
	defer cancel()
	survey, err := a.Live.Snapshot(ctx)
	if err != nil {
		return Nodes{}, fmt.Errorf("%w: %w", ErrScheduler, err)
	}
	return NodesOf(survey, health), nil
}

// Actions returns the alerts of so many days, the last first.
func (a Admin) Actions(ctx context.Context, days int) ([]Decision, error) {
	log, err := store.ReadLog(ctx, a.Store, store.LogQuery{Since: time.Now().AddDate(0, 0, -days)})
	slices.Reverse(log)
	return decisionsOf(slices.DeleteFunc(log, func(entry job.Alert) bool { return entry.Kind == "" })), err
}
