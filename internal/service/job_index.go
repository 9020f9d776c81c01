package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"sync"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
	"jobcoach/store/index"
)

// listState is what all callers' lists share.
type listState struct {
	once  sync.Once
	index *index.Index
	// running and queues are by cluster.
	running  refreshed[index.OpenJobs]
	queues   refreshed[queuedJobs]
	accounts refreshed[*accountView]
}

func (s *Service) jobIndex() *index.Index {
	s.lists.once.Do(func() { s.lists.index = index.New(s.Store) })
	return s.lists.index
}

// listPolicy is the same for every caller and choice of clusters, since they share the index.
func (s *Service) listPolicy(ctx context.Context) advice.Policy {
	policy := advice.Policy{Monitor: &s.Monitor, Prices: &s.Prices, Site: s.Site()}
	// A store that cannot be read fails the list anyway.
	if names, _ := s.Clusters(ctx); len(names) > 1 {
		policy.SiteCluster = policy.Site.Limits.Cluster
		if policy.SiteCluster == "" {
			policy.Site = nil
		}
	}
	return policy
}

// measureOf has as its version all of a policy that can change while a server runs: the threads of each queue's cores.
func measureOf(policy advice.Policy) index.Measure {
	measure := index.Measure{Of: func(j *job.Job) index.Amounts {
		entry := profile.Labelled(policy, *j)
		return index.Amounts{Waste: policy.Waste(j), Cost: entry.Cost.Value, Memory: entry.MemPeak}
	}}
	if policy.Site == nil {
		return measure
	}
	for _, queue := range slices.Sorted(maps.Keys(policy.Site.Limits.Queues)) {
		if threads := policy.WithThreads(&job.Job{Queue: queue}).ThreadsPerCore; threads > 0 {
			measure.Version += fmt.Sprintln(policy.SiteCluster, queue, threads)
		}
	}
	return measure
}

// queuedJobs are everyone's, as a scheduler lists them: without their use.
type queuedJobs struct{ waiting, running index.OpenJobs }

// addOpenJobs takes running jobs from the last pass, which has their use, and those that have started since from the scheduler.
func (l *openedList) addOpenJobs(ctx context.Context, user string) error {
	for _, m := range l.session.members {
		s := l.session.only(ctx, m)
		running, err := s.runningForList(ctx, user, l.policy)
		if err != nil {
			return err
		}
		queued, err := s.lists.queues.get(ctx, m.Name, func(ctx context.Context) (queuedJobs, error) { return s.readQueue(ctx, l.policy) })
		if err != nil {
			l.notes = append(l.notes, "The scheduler"+onCluster(s.shownName())+" does not answer, so jobs that wait or have just started are missing.")
		}
		for _, open := range []index.OpenJobs{queued.waiting, running, queued.running} {
			l.snapshot.Add(open, user)
		}
	}
	return nil
}

// runningForList keeps everyone's for a moment where they are many, since decoding them takes longer than a search.
func (s Session) runningForList(ctx context.Context, user string, policy advice.Policy) (index.OpenJobs, error) {
	const many = 1000
	read := func(ctx context.Context) (index.OpenJobs, error) {
		jobs, err := s.runningHere(ctx, user)
		return s.jobIndex().Prepare(jobs, measureOf(policy)), err
	}
	if user != "" {
		return read(ctx)
	}
	running, err := s.lists.running.get(ctx, s.current.Name, read)
	if running.Len() < many {
		s.lists.running.forget(s.current.Name)
	}
	return running, err
}

func (s Session) readQueue(ctx context.Context, policy advice.Policy) (queuedJobs, error) {
	jobs, err := s.listQueue(ctx)
	if errors.Is(err, exec.ErrNotFound) {
		err = nil
	}
	s.current.naming.Apply(jobs)
	prepare := func(state job.State) index.OpenJobs {
		inState := slices.DeleteFunc(slices.Clone(jobs), func(j job.Job) bool { return j.State != state })
		return s.jobIndex().Prepare(slices.Clone(inState), measureOf(policy))
	}
	return queuedJobs{prepare(job.Pending), prepare(job.Running)}, err
}

// listQueue has, of another cluster, the waiting jobs that its monitor has stored.
func (s Session) listQueue(ctx context.Context) ([]job.Job, error) {
	if s.Live == nil {
		byUser, err := store.WaitingJobs.All(ctx, s.Store)
		return slices.Concat(slices.Collect(maps.Values(byUser))...), err
	}
	if reader, canList := s.Live.(scheduler.QueueLister); canList {
		waiting, waitingErr := reader.Waiting(ctx)
		running, runningErr := reader.Running(ctx)
		return slices.Concat(waiting.Jobs, running.Jobs), errors.Join(waitingErr, runningErr)
	}
	listing, err := s.Live.Jobs(ctx, scheduler.Query{Since: time.Now()})
	return listing.Jobs, err
}
