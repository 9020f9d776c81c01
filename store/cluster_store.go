package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/agent"
	"jobcoach/internal/job"
)

// Member says whose part of a store is meant. It is asked at each use, since the
// scheduler or the store may be down when a server starts.
type Member interface {
	Cluster(ctx context.Context) (Cluster, error)
}

// Cluster implements Member.
func (c Cluster) Cluster(context.Context) (Cluster, error) { return c, nil }

// clusterStore embeds no Store, so that a new method cannot reach other clusters by oversight.
type clusterStore struct {
	Health
	Claims
	all    Store
	member Member
}

// ForCluster returns one cluster's part of a store, with a lease of its own. Through it
// no other cluster's record can be read, changed or dropped. Users' tokens and choices are shared.
func ForCluster(db Store, member Member) Store { return clusterStore{db, db, db, member} }

// as runs work for the store's cluster.
func as[T any](ctx context.Context, s clusterStore, work func(Cluster) (T, error)) (none T, _ error) {
	c, err := s.member.Cluster(ctx)
	if err != nil {
		return none, err
	}
	return work(c)
}

func (s clusterStore) Close() error { return s.all.Close() }

func (s clusterStore) Lock(ctx context.Context) (Lease, error) {
	return as(ctx, s, func(c Cluster) (Lease, error) {
		if c.IsFirst {
			return s.all.Lock(ctx)
		}
		return s.all.LockNamed(ctx, c.Name)
	})
}

func (s clusterStore) LockNamed(ctx context.Context, name string) (Lease, error) {
	return s.all.LockNamed(ctx, name)
}

func (s clusterStore) Load(ctx context.Context) (State, error) {
	return as(ctx, s, func(c Cluster) (State, error) {
		all, err := s.all.Load(ctx)
		return State{ownRecords(c, all.Watches), ownRecords(c, all.Marks), ownRecords(c, all.Restarts), ownRecords(c, all.Waiting)}, err
	})
}

func (s clusterStore) Apply(ctx context.Context, b Batch) error {
	c, err := s.member.Cluster(ctx)
	if err != nil {
		return err
	}
	return s.all.Apply(ctx, c.storedBatch(b))
}

func (s clusterStore) Record(ctx context.Context, bucket, key string) ([]byte, error) {
	return as(ctx, s, func(c Cluster) ([]byte, error) { return s.all.Record(ctx, c.bucket(bucket), key) })
}

func (s clusterStore) TakeRecord(ctx context.Context, bucket, key string) ([]byte, error) {
	return as(ctx, s, func(c Cluster) ([]byte, error) { return s.all.TakeRecord(ctx, c.bucket(bucket), key) })
}

func (s clusterStore) Records(ctx context.Context, bucket string) (map[string][]byte, error) {
	return as(ctx, s, func(c Cluster) (map[string][]byte, error) { return s.all.Records(ctx, c.bucket(bucket)) })
}

func (s clusterStore) Log(ctx context.Context, q LogQuery) ([]job.Alert, error) {
	return as(ctx, s, func(c Cluster) ([]job.Alert, error) {
		clusters, listErr := ReadClusters(ctx, s.all)
		log, err := s.all.Log(ctx, q)
		log = slices.DeleteFunc(log, func(a job.Alert) bool { return !clusters.Owns(c, a.Job.Cluster) })
		for i := range log {
			log[i].Job.Cluster = cmp.Or(log[i].Job.Cluster, c.Name)
		}
		return log, cmp.Or(listErr, err)
	})
}

func (s clusterStore) Outbox(ctx context.Context) ([]Message, error) {
	return s.mail(ctx, s.all.Outbox)
}

func (s clusterStore) Refused(ctx context.Context) ([]Message, error) {
	return s.mail(ctx, s.all.Refused)
}

func (s clusterStore) mail(ctx context.Context, read func(context.Context) ([]Message, error)) ([]Message, error) {
	return as(ctx, s, func(c Cluster) ([]Message, error) {
		clusters, listErr := ReadClusters(ctx, s.all)
		messages, err := read(ctx)
		messages = slices.DeleteFunc(messages, func(m Message) bool { return !c.ownsMessage(m) })
		for i := range messages {
			messages[i].Origin = ""
			if len(clusters) > 1 {
				messages[i].Origin = c.Name
			}
		}
		return messages, cmp.Or(listErr, err)
	})
}

func (s clusterStore) Timelines(ctx context.Context, jobs []string) (map[string][]job.Timeline, error) {
	return as(ctx, s, func(c Cluster) (map[string][]job.Timeline, error) {
		keys := make([]string, len(jobs))
		for i, id := range jobs {
			keys[i] = c.key(id)
		}
		all, err := s.all.Timelines(ctx, keys)
		own := ownRecords(c, all)
		for id, timelines := range own {
			for i := range timelines {
				timelines[i].Job = id
			}
		}
		return own, err
	})
}

func (s clusterStore) Nodes(ctx context.Context) (map[string]agent.Health, error) {
	return as(ctx, s, func(c Cluster) (map[string]agent.Health, error) {
		all, err := s.all.Nodes(ctx)
		return ownRecords(c, all), err
	})
}

func (s clusterStore) Prior(ctx context.Context) (profile.Prior, error) {
	return as(ctx, s, func(c Cluster) (profile.Prior, error) {
		if c.IsFirst {
			return s.all.Prior(ctx)
		}
		return priors.Get(ctx, s.all, c.Name)
	})
}

// Script is shared, since a script goes by its text.
func (s clusterStore) Script(ctx context.Context, id string) (string, error) {
	return s.all.Script(ctx, id)
}

// owned is nil where the cluster has the whole history.
func (s clusterStore) owned(ctx context.Context) (ClusterFilter, error) {
	return as(ctx, s, func(c Cluster) (ClusterFilter, error) {
		clusters, err := ReadClusters(ctx, s.all)
		hasOthers := slices.ContainsFunc(clusters, func(other Cluster) bool { return other.Name != c.Name })
		if c.IsFirst && !hasOthers {
			return nil, err
		}
		return func(name string) bool { return clusters.Owns(c, name) }, err
	})
}

func (s clusterStore) VisitJobs(ctx context.Context, q JobQuery, visit func(string, []job.Job) error) error {
	owned, err := s.owned(ctx)
	if err != nil {
		return err
	}
	return FilterHistory(s.all, owned).VisitJobs(ctx, q, visit)
}

func (s clusterStore) Attempts(ctx context.Context, id string) ([]job.Job, error) {
	owned, err := s.owned(ctx)
	if err != nil {
		return nil, err
	}
	return FilterHistory(s.all, owned).Attempts(ctx, id)
}

func (s clusterStore) AddJobs(ctx context.Context, jobs []job.Job, scripts map[string]string) (int, error) {
	return as(ctx, s, func(c Cluster) (int, error) {
		named := slices.Clone(jobs)
		for i := range named {
			named[i].Cluster = cmp.Or(named[i].Cluster, c.Name)
		}
		return s.all.AddJobs(ctx, named, scripts)
	})
}

func (s clusterStore) DeleteJobsBefore(ctx context.Context, before time.Time, only ClusterFilter) error {
	owned, err := s.owned(ctx)
	if err != nil {
		return err
	}
	if owned == nil {
		return s.all.DeleteJobsBefore(ctx, before, only)
	}
	return s.all.DeleteJobsBefore(ctx, before, func(name string) bool { return owned(name) && only.Takes(name) })
}
