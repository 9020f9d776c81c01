package service

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/store"
)

// member is one cluster, as far as this process can reach it.
type member struct {
	store.Cluster
	store store.Store
	// live is nil where only the store tells of it.
	live   Live
	naming job.Naming
	// isOwn says that the service's scheduler and site are this cluster's.
	isOwn, hasMonitor bool
	// isNamed leaves out the jobs of clusters without a monitor, which the first one otherwise shows.
	isNamed bool
}

func (s Session) newMember(listed store.Clusters, own job.Naming, name string) member {
	m := member{isOwn: name == own.Cluster, naming: job.Naming{Cluster: name}}
	m.Cluster, m.hasMonitor = listed.Find(name)
	hasFirst := slices.ContainsFunc(listed, func(c store.Cluster) bool { return c.IsFirst })
	if m.isOwn && !hasFirst && !m.hasMonitor || s.File != nil {
		m.IsFirst = true
	}
	if m.isOwn {
		m.live, m.naming = s.Service.Live, own
	}
	m.store = store.ForCluster(s.Service.Store, m.Cluster)
	return m
}

// takes is for a member that was named.
func (m member) takes(jobsCluster string) bool {
	return jobsCluster == m.Name || jobsCluster == "" && m.IsFirst
}

// isElsewhere is true of a stored job that this cluster's scheduler does not know, whatever its id.
func (m member) isElsewhere(j job.Job) bool {
	return m.Name != "" && j.Cluster != "" && j.Cluster != m.Name
}

// with makes a member the current one.
func (s Session) with(ctx context.Context, m member) Session {
	s.current = m
	s.Store, s.Live = m.store, m.live
	s.Scheduler, s.Site = s.Service.Scheduler, s.Service.Site
	if m.isOwn || s.File != nil {
		return s
	}
	// Without it, advice goes by no limits, which is safer than by another cluster's.
	described, err := store.Descriptions.Get(ctx, m.store, store.DescriptionKey)
	s.warn(err)
	s.Scheduler = cmp.Or(described.Limits.Scheduler, s.Scheduler)
	s.Site = sync.OnceValue(func() *site.Site {
		there := site.Site{Limits: described.Limits, Additions: s.Service.Site().Additions}
		if registry, ok := m.live.(scheduler.Registry); ok && len(there.Limits.Queues) == 0 {
			limited, cancel := context.WithTimeout(ctx, schedulerTimeout)
			defer cancel()
			there.Limits, _ = registry.Limits(limited)
		}
		return &there
	})
	return s
}

// only makes a member the whole scope.
func (s Session) only(ctx context.Context, m member) Session {
	s.members = []member{m}
	if m.Name == s.current.Name {
		return s
	}
	return s.with(ctx, m)
}

// ofCluster returns the session for the jobs that name a cluster.
func (s Session) ofCluster(ctx context.Context, name string) Session {
	at := slices.IndexFunc(s.members, func(m member) bool { return m.takes(name) })
	if at < 0 {
		return s
	}
	return s.only(ctx, s.members[at])
}

// past is the current cluster's history.
func (s Session) past() store.History {
	if !s.current.isNamed {
		return s.Store
	}
	return store.FilterHistory(s.Store, s.current.takes)
}

// ask lists jobs of the current cluster's scheduler, or none if that is out of reach.
func (s Session) ask(ctx context.Context, q scheduler.Query) (scheduler.Listing, error) {
	if s.Live == nil {
		return scheduler.Listing{}, nil
	}
	listing, err := s.Live.Jobs(ctx, q)
	s.current.naming.Apply(listing.Jobs)
	return listing, err
}

// hidesOthers reports whether the scheduler keeps other users' jobs from a command.
func (s Session) hidesOthers(ctx context.Context) bool {
	private, ok := s.Live.(scheduler.Private)
	return ok && s.Local != nil && private.HidesJobs(ctx)
}

const othersAreHidden = "the scheduler shows you only your own jobs (PrivateData)"

// OwnStore returns the part of the store that the service's own cluster has.
func (s *Service) OwnStore(ctx context.Context) (store.Store, error) {
	session, err := s.For(auth.Caller{}).resolve(ctx)
	return session.Store, err
}

// AgentsStore returns the part that an agent's report goes to. The agent may not know its cluster.
func (s *Service) AgentsStore(ctx context.Context, cluster string) (store.Store, error) {
	session, err := s.For(auth.Caller{}).On(api.ClusterChoice{Home: cluster}).resolve(ctx)
	switch {
	case err != nil:
		return nil, err
	case cluster == "" && len(session.members) > 1:
		return nil, invalid("this server has several clusters, and the report names none; upgrade the agent, or set cluster in its settings")
	case !session.current.isOwn && !session.current.hasMonitor:
		return nil, invalid("no monitor of the cluster %s uses this server's store; start one, or set cluster in the agent's settings", cluster)
	}
	return session.Store, nil
}
