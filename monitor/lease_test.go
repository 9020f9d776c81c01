package monitor

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/redistest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func siteOnRedis(t *testing.T, options ...string) (*site, *redistest.Server) {
	s, server := newSite(t, strictEnforce), redistest.Start(t, options...)
	db, err := backend.Open(t.Context(), server.URL)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	s.Store = db
	return s, server
}

func TestAMonitorPausedAfterAnyCallChangesNothingMore(t *testing.T) {
	for point, paused := 1, true; paused; point++ {
		t.Run(fmt.Sprint(point), func(t *testing.T) {
			paused = false
			s, server := siteOnRedis(t)
			j, calls := s.start("1", 16, 2), 0
			s.runFor(20)
			s.fault = func(call string, done bool) error {
				if paused {
					assert.NotContains(t, []string{"save", "stop", "reshape", "release"}, call)
				} else if done {
					calls++
					if calls == point {
						paused = true
						server.ExpireLease()
					}
				}
				return nil
			}
			s.tick()
			err := s.Pass(t.Context(), s.now)
			if paused {
				require.ErrorIs(t, err, store.ErrLeaseLost)
				assert.Empty(t, s.mails)
			}
			s.fault = nil
			s.runFor(20)
			assert.Equal(t, []any{1, 2, job.Running}, []any{j.stops, j.Cores, j.State})
			assert.Len(t, s.mails, 1)
			assert.Empty(t, s.journal())
			assert.Empty(t, s.problems)
		})
	}
}

func TestAStopThatArrivesAfterTheRestartLeavesNoJobHeld(t *testing.T) {
	s, server := siteOnRedis(t)
	j := s.start("1", 16, 2)
	s.runFor(20)
	s.fault = func(call string, _ bool) error {
		if call == "stop" {
			s.fault = nil
			server.ExpireLease()
			s.runFor(20)
			require.Empty(t, s.journal())
		}
		return nil
	}
	s.tick()
	require.ErrorIs(t, s.Pass(t.Context(), s.now), store.ErrLeaseLost)
	require.True(t, j.Held)
	s.runFor(15)
	assert.Equal(t, []any{2, 2, job.Running}, []any{j.stops, j.Cores, j.State})
	assert.Empty(t, s.journal())
	assert.Len(t, s.mails, 1)
}

func TestAShortOutageOfRedisLeavesNoJobHeld(t *testing.T) {
	s, server := siteOnRedis(t)
	j := s.start("1", 16, 2)
	s.runFor(20)
	s.fault = func(call string, _ bool) error {
		if call == "stop" {
			server.Kill()
		}
		return nil
	}
	s.tick()
	require.ErrorContains(t, s.Pass(t.Context(), s.now), server.URL)
	assert.Equal(t, []any{1, 2, false}, []any{j.stops, j.Cores, j.Held})
}

func TestReplicasMakeOnePassForEachTick(t *testing.T) {
	type tick struct{ replica, second int }
	for spec, c := range map[config.Schedule]struct{ ticks, want []tick }{
		"* * * * *": {[]tick{{0, 0}, {1, 0}, {1, 60}, {0, 61}, {0, 120}, {1, 118}}, []tick{{0, 0}, {1, 60}, {0, 120}}},
		// The first is late once, and then dies.
		"@every 1m": {[]tick{{0, 1}, {1, 25}, {0, 60}, {1, 85}, {1, 145}, {1, 205}}, []tick{{0, 1}, {0, 60}, {1, 145}, {1, 205}}},
		// The first one's clock is a day ahead.
		"*/1 * * * *": {[]tick{{0, 86400}, {1, 60}}, []tick{{0, 86400}, {1, 60}}},
	} {
		s := newSite(t, "")
		when, err := parseSchedule(spec)
		require.NoError(t, err)
		replicas := []Monitor{*s.Monitor, *s.Monitor}
		var passes []tick
		for _, at := range c.ticks {
			m := &replicas[at.replica]
			m.Deliver = func(context.Context) error { passes = append(passes, at); return nil }
			require.NoError(t, m.tick(t.Context(), when, s.now.Add(time.Duration(at.second)*time.Second)))
		}
		assert.Equal(t, c.want, passes, spec)
	}
}

func TestAReplicaWithoutTheLeaseIsQuiet(t *testing.T) {
	s, _ := siteOnRedis(t)
	lease, err := s.Store.Lock(t.Context())
	require.NoError(t, err)
	defer lease.Release()
	when, err := parseSchedule(s.Config.Schedule)
	require.NoError(t, err)
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, s.Monitor.tick(impatient, when, s.now))
	require.ErrorIs(t, s.Pass(impatient, s.now), store.ErrLocked, "a pass by hand says why it was not made")
}

func TestRisksAreToldOnceWhenRedisFirstAnswers(t *testing.T) {
	s, server := siteOnRedis(t, "--appendfsync", "everysec")
	server.Kill()
	s.warnOfRisks(t.Context())
	server.Restart()
	s.runFor(15)
	require.Len(t, s.problems, 1)
	assert.ErrorContains(t, s.problems[0], "set appendfsync always")
}

func TestNoPassIsMadeOnARedisThatLosesItsData(t *testing.T) {
	s, server := siteOnRedis(t, "--appendonly", "no")
	require.ErrorIs(t, s.Pass(t.Context(), s.now), store.ErrNotDurable)
	server.Do("CONFIG", "SET", "appendonly", "yes")
	require.NoError(t, s.Pass(t.Context(), s.now))
}

func TestAStoppedJobIsReleasedThoughRedisIsFull(t *testing.T) {
	s, server := siteOnRedis(t)
	j := s.start("1", 16, 2)
	s.runFor(20)
	s.fault = func(call string, done bool) error {
		if call == "stop" && done {
			server.ExpireLease()
			server.Do("CONFIG", "SET", "maxmemory", 1)
		}
		return nil
	}
	s.tick()
	require.ErrorIs(t, s.Pass(t.Context(), s.now), store.ErrLeaseLost)
	require.True(t, j.Held)

	s.fault = nil
	s.runFor(20)
	assert.Equal(t, []any{1, 2, job.Running}, []any{j.stops, j.Cores, j.State})
	assert.Empty(t, s.journal())
	assert.Len(t, s.mails, 1)
}
