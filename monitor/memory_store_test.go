package monitor

import (
	"context"
	"maps"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// memoryStore is quick enough for thousands of simulations. Its writes go through
// the cluster's fault hook.
type memoryStore struct {
	store.Store
	through func(name string, effect func()) error
	state   store.State
	outbox  map[string]store.Message
	log     []job.Alert
	// deliveries is the one bucket that is kept.
	deliveries map[string]any
	// forgetsJournal is the fault that the simulation must notice.
	forgetsJournal bool
}

func newMemoryStore(through func(string, func()) error) *memoryStore {
	return &memoryStore{through: through, outbox: map[string]store.Message{}, deliveries: map[string]any{}, state: store.State{
		Watches: map[string]store.Watch{}, Marks: map[string]store.Mark{},
		Restarts: map[string]store.Restart{}, Waiting: map[string]job.Alert{},
	}}
}

func (*memoryStore) Lock(context.Context) (store.Lease, error) { return store.Lease{}, nil }

func (*memoryStore) Risks(context.Context) ([]error, error) { return nil, nil }

func (*memoryStore) DeleteJobsBefore(context.Context, time.Time, store.ClusterFilter) error {
	return nil
}

func (*memoryStore) Refused(context.Context) ([]store.Message, error) { return nil, nil }

func (*memoryStore) Records(context.Context, string) (map[string][]byte, error) { return nil, nil }

func (*memoryStore) Timelines(context.Context, []string) (map[string][]job.Timeline, error) {
	return map[string][]job.Timeline{}, nil
}

func (*memoryStore) AddJobs(context.Context, []job.Job, map[string]string) (int, error) {
	return 0, nil
}

func (*memoryStore) VisitJobs(context.Context, store.JobQuery, func(string, []job.Job) error) error {
	return nil
}

func (*memoryStore) Script(context.Context, string) (string, error) { return "", nil }

func (*memoryStore) Record(context.Context, string, string) ([]byte, error) { return nil, nil }

func (m *memoryStore) Load(context.Context) (store.State, error) {
	return store.State{
		Watches: maps.Clone(m.state.Watches), Marks: maps.Clone(m.state.Marks),
		Restarts: maps.Clone(m.state.Restarts), Waiting: maps.Clone(m.state.Waiting),
	}, nil
}

func (m *memoryStore) Outbox(context.Context) (messages []store.Message, _ error) {
	for _, id := range slices.Sorted(maps.Keys(m.outbox)) {
		messages = append(messages, m.outbox[id])
	}
	return messages, nil
}

func (m *memoryStore) Apply(_ context.Context, b store.Batch) error {
	return m.through("store", func() {
		if !m.forgetsJournal {
			change(m.state.Restarts, b.Restarts)
		}
		change(m.state.Watches, b.Watches)
		change(m.state.Marks, b.Marks)
		change(m.state.Waiting, b.Waiting)
		change(m.outbox, b.Outbox)
		if bucket := b.Buckets[string(store.Deliveries)]; bucket != nil {
			change(m.deliveries, bucket.Records)
		}
		m.log = append(m.log, b.Log...)
	})
}

func change[T any](records map[string]T, changes store.Changes[T]) {
	for key, record := range changes {
		if record == nil {
			delete(records, key)
		} else {
			records[key] = *record
		}
	}
}
