package service

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

var measures = map[api.Resource]measure.Figure{api.Cores: job.Job.Load, api.Memory: measure.PeakMemory}

// Mean averages the use of a job and of its owner's jobs just before it.
func (s Session) Mean(ctx context.Context, id string, of api.Resource) (api.Mean, error) {
	figure, known := measures[of]
	if !known {
		return api.Mean{}, invalid("a mean is of %s or %s", api.Cores, api.Memory)
	}
	s, attempts, err := s.locate(ctx, id)
	if err != nil {
		return api.Mean{}, err
	}
	from := slices.MaxFunc(attempts, measure.CompareIDs)
	jobs, err := s.jobsDownFrom(ctx, from)
	if err != nil {
		return api.Mean{}, err
	}
	// Of a recycled id, the walk takes the job of its own time.
	const longestWalk = 366 * 24 * time.Hour
	jobs = slices.DeleteFunc(jobs, func(j job.Job) bool {
		return !j.Submit.IsZero() && !from.Submit.IsZero() && from.Submit.Sub(j.Submit).Abs() > longestWalk
	})
	mean, taken := measure.RecentMean(from, jobs, figure)
	return api.Mean{Job: from.ID, User: from.User, Value: mean, Jobs: taken}, nil
}

// jobsDownFrom returns every job that the walk down the ids could take.
func (s Session) jobsDownFrom(ctx context.Context, from job.Job) (jobs []job.Job, err error) {
	below := max(from.Serial-measure.LongestWalk, 0)
	isNear := func(j job.Job) bool { return j.Serial > below && j.Serial <= from.Serial && job.SameCluster(&j, &from) }
	if s.File != nil {
		jobs, _, err = s.searchFile(isNear)
		return jobs, err
	}
	// A store has no index of serial numbers.
	err = s.past().VisitJobs(ctx, store.JobQuery{User: from.User, Last: workload.MaxHistory}, func(_ string, stored []job.Job) error {
		jobs = append(jobs, slices.DeleteFunc(stored, func(j job.Job) bool { return !isNear(j) })...)
		return nil
	})
	var query scheduler.Query
	for serial := from.Serial; serial > below; serial-- {
		query.IDs = append(query.IDs, strconv.FormatInt(serial, 10))
	}
	// PBS knows an array only with its brackets.
	if strings.Contains(from.ID, "[") && len(query.IDs) > 0 {
		query.IDs[0] += "[]"
	}
	if err != nil || len(query.IDs) == 0 || !s.isHere(from) {
		return jobs, err
	}
	ctx, cancel := s.limit(ctx, schedulerTimeout, len(jobs) > 0)
	defer cancel()
	listing, err := s.ask(ctx, query)
	err = s.unlessAbsent(err)
	if err != nil && len(jobs) == 0 {
		return nil, schedulerError(err)
	}
	s.warn(err)
	return merge(jobs, listing.Jobs), nil
}
