package service

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// scope is what a session's choice of clusters comes to. Each question begins by working it out.
type scope struct {
	// members are the clusters that are asked, and current is the one whose turn it is.
	members []member
	current member
	// home is the one that an id means where none is named, or "".
	home string
	// several says that answers must name their cluster.
	several bool
	// filter picks the members' past jobs.
	filter store.ClusterFilter
}

// On returns the session for a choice of clusters.
func (s Session) On(choice api.ClusterChoice) Session {
	chosen := s.For(s.caller)
	chosen.isCommand = s.isCommand
	chosen.choice = choice
	return chosen
}

// Clusters lists those that have a monitor.
func (s *Service) Clusters(ctx context.Context) ([]string, error) {
	listed, err := store.ReadClusters(ctx, s.Store)
	return listed.Names(), err
}

// resolve returns the session with its scope, and the home cluster or the first as the current one.
func (s Session) resolve(ctx context.Context) (Session, error) {
	if s.members != nil {
		return s, nil
	}
	listed, err := store.ReadClusters(ctx, s.Service.Store)
	if err != nil {
		return s, err
	}
	own := s.ownCluster(ctx, listed)
	s.home = s.choice.Home
	if s.Local != nil {
		s.home = own.Cluster
	}
	if len(s.choice.Named) == 0 || s.File != nil && slices.Contains(s.choice.Named, api.AllClusters) {
		s.members = s.everyMember(listed, own)
		s.several = len(s.members) > 1
	} else {
		if s.members, err = s.namedMembers(ctx, listed, own); err != nil {
			return s, err
		}
		s.several = len(listed) > 1 || len(s.members) > 1 || s.members[0].Name != own.Cluster
		if !slices.Contains(s.choice.Named, api.AllClusters) {
			members := s.members
			s.filter = func(name string) bool {
				return slices.ContainsFunc(members, func(m member) bool { return m.takes(name) })
			}
		}
	}
	at := slices.IndexFunc(s.members, func(m member) bool { return m.Name == cmp.Or(s.home, own.Cluster) })
	return s.with(ctx, s.members[max(at, 0)]), nil
}

// ownCluster asks the scheduler for its name only where that can matter.
func (s Session) ownCluster(ctx context.Context, listed store.Clusters) (own job.Naming) {
	isLiveAlone := s.StoreErr != nil && len(s.choice.Named) == 0 && s.choice.Home == ""
	if s.Own != nil && s.Service.Live != nil && !isLiveAlone {
		own = s.Own(ctx)
	}
	switch {
	case own.Cluster != "":
	case len(listed) == 0:
		own.Cluster = s.choice.Home
	case len(listed) == 1:
		own.Cluster = listed[0].Name
	}
	return own
}

func (s Session) everyMember(listed store.Clusters, own job.Naming) (members []member) {
	names := listed.Names()
	for _, name := range []string{own.Cluster, s.choice.Home} {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		members = append(members, s.newMember(listed, own, name))
	}
	return members
}

func (s Session) namedMembers(ctx context.Context, listed store.Clusters, own job.Naming) (members []member, _ error) {
	var peers []string
	var peersErr error
	if s.Peers != nil && !slices.Equal(s.choice.Named, []string{own.Cluster}) {
		peers, peersErr = s.Peers.PeerNames(ctx)
	}
	known := slices.DeleteFunc(slices.Concat(listed.Names(), peers, []string{own.Cluster}), func(name string) bool { return name == "" })
	slices.Sort(known)
	known = slices.Compact(known)
	names := s.choice.Named
	isAll := slices.Contains(names, api.AllClusters)
	if isAll && len(known) == 0 {
		return s.everyMember(listed, own), nil
	} else if isAll {
		names = known
	}
	for _, name := range names {
		m := s.newMember(listed, own, spellingOf(name, known))
		m.isNamed = !isAll
		// While slurmdbd is down, the peer's own error says so.
		mayBePeer := slices.Contains(peers, m.Name) || peersErr != nil && !errors.Is(peersErr, exec.ErrNotFound)
		if m.live == nil && mayBePeer {
			m.live = s.Peers.Peer(m.Name)
		}
		if err := s.checkKnown(ctx, m, known); err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	return members, nil
}

// spellingOf ignores case, as Slurm does.
func spellingOf(name string, known []string) string {
	if at := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(name, other) }); at >= 0 && !slices.Contains(known, name) {
		return known[at]
	}
	return name
}

// checkKnown refuses a cluster of which nothing is known: an empty answer would hide a typing error.
func (s Session) checkKnown(ctx context.Context, m member, known []string) error {
	if m.live != nil || m.hasMonitor || s.File != nil {
		return nil
	}
	errFound := errors.New("found")
	err := s.with(ctx, m).past().VisitJobs(ctx, store.JobQuery{User: s.everyone(), Last: 1}, func(string, []job.Job) error { return errFound })
	switch {
	case errors.Is(err, errFound):
		return nil
	case err != nil:
		return err
	case len(known) == 0:
		return notFound("no cluster %s is known here", m.Name)
	}
	return notFound("no cluster %s is known here, only %s", m.Name, strings.Join(known, ", "))
}

// one is resolve for a question about a single cluster.
func (s Session) one(ctx context.Context) (Session, error) {
	s, err := s.resolve(ctx)
	if err != nil {
		return s, err
	}
	if len(s.choice.Named) > 0 && len(s.members) > 1 {
		return s, invalid("this is about one cluster; choose from %s", strings.Join(namesOf(s.members), ", "))
	}
	return s.only(ctx, s.current), s.checkKnown(ctx, s.current, nil)
}

// candidates are the clusters that an id may be of.
func (s Session) candidates() []member {
	if len(s.choice.Named) == 0 && s.home != "" {
		return []member{s.current}
	}
	return s.members
}

func namesOf(members []member) (names []string) {
	for _, m := range members {
		names = append(names, m.Name)
	}
	return names
}

// shownName is the current cluster's name where answers give it, and else "".
func (s Session) shownName() string {
	if !s.several {
		return ""
	}
	return s.current.Name
}

// reportedName is what a report is limited to, or "".
func (s Session) reportedName() string {
	if !s.several || s.filter == nil {
		return ""
	}
	return strings.Join(namesOf(s.members), ", ")
}

// pastOfAll is the history of all the members.
func (s Session) pastOfAll() store.History { return store.FilterHistory(s.Service.Store, s.filter) }

// gather joins what each member gives.
func gather[T any](ctx context.Context, s Session, read func(Session) ([]T, error)) (all []T, _ error) {
	if len(s.members) <= 1 {
		return read(s)
	}
	var errs []error
	for _, m := range s.members {
		part, err := read(s.only(ctx, m))
		all = append(all, part...)
		errs = append(errs, err)
	}
	return all, errors.Join(errs...)
}
