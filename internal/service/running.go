package service

import (
	"cmp"
	"context"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// running returns the last passes' running jobs of a user, or of all for "".
func (s Session) running(ctx context.Context, user string) ([]job.Job, error) {
	jobs, err := gather(ctx, s, func(s Session) ([]job.Job, error) { return s.runningHere(ctx, user) })
	slices.SortFunc(jobs, func(a, b job.Job) int { return newestFirst(a.Start, b.Start, a, b) })
	return jobs, err
}

func (s Session) runningHere(ctx context.Context, user string) (jobs []job.Job, err error) {
	if user != "" {
		jobs, err = store.RunningJobs.Get(ctx, s.Store, user)
	} else {
		var all map[string][]job.Job
		all, err = store.RunningJobs.All(ctx, s.Store)
		for _, own := range all {
			jobs = append(jobs, own...)
		}
	}
	s.current.naming.Apply(jobs)
	if s.current.isOwn || len(jobs) == 0 {
		return jobs, err
	}
	answers, answersErr := store.Answers.All(ctx, s.Store)
	for i := range jobs {
		if relayed, isAnswered := answers[jobs[i].Attempt()]; isAnswered {
			relayed.ApplyTo(&jobs[i])
		}
	}
	return jobs, cmp.Or(err, answersErr)
}

// attemptSet holds each attempt's clusters, of which "" may be any.
type attemptSet map[string][]string

func (set attemptSet) add(j *job.Job) { set[j.Attempt()] = append(set[j.Attempt()], j.Cluster) }

func (set attemptSet) has(j *job.Job) bool {
	return slices.ContainsFunc(set[j.Attempt()], func(name string) bool { return job.SameCluster(j, &job.Job{Cluster: name}) })
}

// stillRunning drops what an import has shown to be over since the last pass.
func stillRunning(running, ended []job.Job) []job.Job {
	if len(running) == 0 {
		return running
	}
	isListed := map[string]bool{}
	for i := range running {
		isListed[job.ShortID(running[i].ID)] = true
	}
	over := attemptSet{}
	for i := range ended {
		if isListed[job.ShortID(ended[i].ID)] {
			over.add(&ended[i])
		}
	}
	return slices.DeleteFunc(running, func(j job.Job) bool { return over.has(&j) })
}
