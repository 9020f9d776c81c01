// Package index finds, sorts and adds up past jobs without reading their records. It keeps
// a small row for each in memory, and follows the store's log of changes.
package index

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// Amounts are the figures of a job that depend on a site's policy.
type Amounts struct {
	Waste, Cost float64
	Memory      job.Bytes
}

// Measure works them out. When Version changes, every job is read again.
type Measure struct {
	Version string
	Of      func(*job.Job) Amounts
}

// Index is safe for concurrent use. It reads a user's jobs when they are first needed.
type Index struct {
	feed  store.HistoryFeed
	names *dictionary
	// polling guards cursor.
	polling *semaphore.Weighted
	cursor  string

	// mu guards the rest, and is never held while the store is read.
	mu      sync.Mutex
	measure Measure
	users   map[string]*shard
	// stale is what has changed, and is not being read yet.
	stale store.ChangedJobs
}

// shard is one user's jobs. Reading them holds up no other user's search.
type shard struct {
	loading   *semaphore.Weighted
	isLoading bool
	// blocks are in the order in which their jobs ended. The list is replaced, and never changed.
	blocks []*block
}

// New reads nothing yet.
func New(feed store.HistoryFeed) *Index {
	return &Index{feed: feed, names: newDictionary(), polling: semaphore.NewWeighted(1), users: map[string]*shard{}, stale: store.ChangedJobs{}}
}

// Snapshot returns a user's jobs, or everyone's for "", with all that was written before the call.
func (x *Index) Snapshot(ctx context.Context, user string, measure Measure) (*Snapshot, error) {
	if err := x.poll(ctx, measure); err != nil {
		return nil, err
	}
	for _, name := range x.outdated(user) {
		if err := x.load(ctx, name); err != nil {
			return nil, err
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	snapshot := &Snapshot{feed: x.feed, names: x.names, past: map[string][]*block{}}
	x.eachShard(user, func(name string, s *shard) {
		if len(s.blocks) > 0 {
			snapshot.past[name] = s.blocks
		}
	})
	return snapshot, nil
}

// eachShard needs mu.
func (x *Index) eachShard(user string, visit func(string, *shard)) {
	if user == "" {
		for name, s := range x.users {
			visit(name, s)
		}
	} else if s := x.users[user]; s != nil {
		visit(user, s)
	}
}

// poll only notes what has changed.
func (x *Index) poll(ctx context.Context, measure Measure) error {
	if err := x.polling.Acquire(ctx, 1); err != nil {
		return err
	}
	defer x.polling.Release(1)
	changes, err := x.feed.ChangesSince(ctx, x.cursor)
	if err != nil {
		return err
	}
	x.cursor = changes.Cursor
	x.mu.Lock()
	defer x.mu.Unlock()
	if changes.IsReset || measure.Version != x.measure.Version {
		for user := range x.users {
			x.stale.Add(user, store.AnyEnd)
		}
	}
	x.measure = measure
	for user, ended := range changes.Users {
		if x.users[user] == nil {
			x.users[user] = &shard{loading: semaphore.NewWeighted(1)}
		}
		x.stale.Add(user, ended)
	}
	return nil
}

func (x *Index) outdated(user string) (users []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.eachShard(user, func(name string, s *shard) {
		if _, isStale := x.stale[name]; isStale || s.isLoading {
			users = append(users, name)
		}
	})
	return users
}

// load reads what has changed of one user's jobs, unless another caller has done so meanwhile.
func (x *Index) load(ctx context.Context, user string) error {
	x.mu.Lock()
	s := x.users[user]
	x.mu.Unlock()
	if err := s.loading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.loading.Release(1)

	x.mu.Lock()
	changed, isStale := x.stale[user]
	delete(x.stale, user)
	s.isLoading = isStale
	b := newBuilder(user, x.names, x.measure)
	x.mu.Unlock()
	if !isStale {
		return nil
	}
	blocks, err := b.replace(s.blocks, changed, func() error { return x.feed.ScanJobs(ctx, user, changed, b.addJob) })

	x.mu.Lock()
	defer x.mu.Unlock()
	s.isLoading = false
	if err != nil {
		x.stale.Add(user, changed)
		return err
	}
	s.blocks = blocks
	return nil
}
