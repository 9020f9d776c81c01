package service

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// fakeScheduler lists the same jobs whatever is asked, and cannot give a script.
type fakeScheduler struct {
	Live
	jobs    []job.Job
	queries []scheduler.Query
}

func (f *fakeScheduler) Jobs(_ context.Context, q scheduler.Query) (scheduler.Listing, error) {
	f.queries = append(f.queries, q)
	return scheduler.Listing{Jobs: slices.Clone(f.jobs)}, nil
}

func (*fakeScheduler) Detail(context.Context, job.Job) (job.Detail, error) {
	return job.Detail{}, errors.New("the database is down")
}

// newLocal has alice's job 1 in the store; the scheduler adds 2, which ended, and 3, which waits.
func newLocal(t *testing.T) (s *Service, live *fakeScheduler, warnings *[]error) {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	now := time.Now().Truncate(time.Second)
	stored := jobtest.Run(1, now.AddDate(0, 0, -3))
	_, err = db.AddJobs(t.Context(), []job.Job{stored}, nil)
	require.NoError(t, err)
	live = &fakeScheduler{jobs: []job.Job{stored, jobtest.Run(2, now.AddDate(0, 0, -1)), {ID: "3", User: "alice", State: job.Pending}}}
	warnings = new([]error)
	return &Service{Site: func() *site.Site { return nil },
		Store: db, Live: live, Warn: func(err error) { *warnings = append(*warnings, err) },
		Local: &Local{User: "alice", UID: 1001, AddWork: func([]job.Job) {}},
	}, live, warnings
}

func idsOf(jobs []job.Job) (ids []string) {
	for _, j := range jobs {
		ids = append(ids, j.ID)
	}
	return ids
}

func TestTheHistoryAddsTheSchedulersJobsInOneCall(t *testing.T) {
	s, live, _ := newLocal(t)
	h, err := s.ForCommand().history(t.Context(), "alice")
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "2"}, idsOf(h.Ended))
	assert.Equal(t, []string{"3"}, idsOf(h.Open))
	require.Len(t, live.queries, 1)
	assert.Equal(t, "1001", live.queries[0].User)
}

func TestAStoreThatIsKeptUpStandsAlone(t *testing.T) {
	s, live, _ := newLocal(t)
	s.Local.StoreIsKeptUp = true
	var b store.Batch
	store.RunningJobs.Put(&b, "alice", []job.Job{{ID: "4", User: "alice", State: job.Running}})
	require.NoError(t, s.Store.Apply(t.Context(), b))

	h, err := s.ForCommand().history(t.Context(), "alice")
	require.NoError(t, err)
	assert.Equal(t, []string{"1"}, idsOf(h.Ended))
	assert.Equal(t, []string{"4"}, idsOf(h.Open))
	assert.Empty(t, live.queries)
}

func TestAFailedLookUpOfAScriptIsReported(t *testing.T) {
	s, _, warnings := newLocal(t)
	_, err := s.ForCommand().JobDetails(t.Context(), "2")
	require.NoError(t, err)
	require.Len(t, *warnings, 2, "one for the job, and one for its history")
	for _, warning := range *warnings {
		assert.ErrorContains(t, warning, "script of job 2: the database is down")
	}
}
