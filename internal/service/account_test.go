package service

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// accountTree has optics below physics, on the cluster elm.
type accountTree struct {
	Live
	err error
}

func (a accountTree) Accounts(context.Context) (scheduler.Accounts, error) {
	return scheduler.Accounts{
		Own: "elm", Parents: map[string]map[string]string{"elm": {"root": "", "physics": "root", "optics": "physics", "biology": "root"}},
		Coordinators: map[string][]string{"physics": {"paula"}, "optics": {"otto"}},
	}, a.err
}

func (accountTree) Allocations(context.Context, scheduler.AllocationQuery) ([]job.Allocation, error) {
	return nil, nil
}

func TestWhoSeesWhichJobsOfAnAccount(t *testing.T) {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	owners := [][3]string{{"alice", "physics", "elm"}, {"alice", "biology", "elm"}, {"bob", "optics", "elm"}, {"carol", "biology", "elm"}, {"dave", "physics", "oak"}}
	_, err = db.AddJobs(t.Context(), jobtest.Daily(len(owners), func(i int, j *job.Job) { j.User, j.Account, j.Cluster = owners[i][0], owners[i][1], owners[i][2] }), nil)
	require.NoError(t, err)
	s := &Service{
		Store: db, Live: accountTree{}, Site: func() *site.Site { return &site.Site{} }, Accounts: map[string]config.Account{"physics": {Leaders: []string{"lea"}}},
		Own: func(context.Context) job.Naming { return job.Naming{Cluster: "elm"} },
	}
	jobsSeen := func(caller auth.Caller, account string) (map[string]int, error) {
		r, err := s.For(caller).Account(t.Context(), account, "")
		seen := map[string]int{}
		for _, u := range r.Users {
			seen[u.Name] = u.Jobs
		}
		return seen, err
	}
	for _, c := range []struct {
		why, user, account string
		want               map[string]int
	}{
		{"a coordinator's rights end with that accounting's clusters", "paula", "Physics", map[string]int{"alice": 1, "bob": 1}},
		{"and reach down", "paula", "optics", map[string]int{"bob": 1}},
		{"the settings hold for every cluster", "lea", "physics", map[string]int{"alice": 1, "bob": 1, "dave": 1}},
		{"and reach down too", "lea", "optics", map[string]int{"bob": 1}},
		{"not up", "otto", "physics", nil},
		{"nor to the top", "paula", "root", nil},
		{"nor sideways", "paula", "biology", nil},
		{"a member is no leader", "alice", "physics", nil},
		{"nor is told what exists", "alice", "nosuch", nil},
	} {
		seen, err := jobsSeen(auth.Caller{User: c.user}, c.account)
		if c.want == nil {
			assert.ErrorIs(t, err, ErrForbidden, c.why)
			assert.Empty(t, seen, c.why)
		} else if assert.NoError(t, err, c.why) {
			assert.Equal(t, c.want, seen, c.why)
		}
	}
	_, err = jobsSeen(auth.Caller{User: "root", Admin: true}, "nosuch")
	assert.ErrorIs(t, err, ErrNotFound)
	_, err = jobsSeen(auth.Caller{User: "root", Admin: true}, "physics,biology")
	assert.ErrorIs(t, err, ErrInvalid)

	partial, err := s.For(auth.Caller{User: "paula"}).Account(t.Context(), "physics", "")
	require.NoError(t, err)
	assert.True(t, partial.ClustersLeftOut)

	s.Live = accountTree{err: errors.New("slurmdbd is down")}
	_, err = jobsSeen(auth.Caller{User: "paula"}, "physics")
	assert.ErrorIs(t, err, ErrScheduler)
	r, err := s.For(auth.Caller{User: "lea"}).Account(t.Context(), "physics", "")
	require.NoError(t, err)
	assert.True(t, r.SubAccountsUnknown)
}

func TestAnAccountsReportIsOfItsOwnLastMonth(t *testing.T) {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	accounts := []string{"physics", "biology"}
	_, err = db.AddJobs(t.Context(), jobtest.Daily(len(accounts), func(i int, j *job.Job) {
		j.Account = accounts[i]
		j.Start = time.Date(2026, time.Month(3+i), 10, 9, 0, 0, 0, time.Local)
		j.Submit, j.End = j.Start, j.Start.Add(time.Hour)
	}), nil)
	require.NoError(t, err)
	s := &Service{Store: db, Site: func() *site.Site { return &site.Site{} }}
	admin := s.For(auth.Caller{User: "root", Admin: true})
	r, err := admin.Account(t.Context(), "physics", "")
	require.NoError(t, err)
	assert.Equal(t, "The account physics in March 2026", r.Page().Title)
	assert.Equal(t, 1, r.Usage.Jobs)
	r, err = admin.Account(t.Context(), "physics", "2026-04")
	require.NoError(t, err)
	assert.Zero(t, r.Usage.Jobs)
}
