package monitor

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// timed is a cluster that tells the site's true time.
type timed struct {
	*cluster
	now  *time.Time
	down error
}

func (c *timed) ReadClock(context.Context) error    { return c.down }
func (c *timed) TimeAt(time.Time) (time.Time, bool) { return *c.now, c.down == nil }

func TestJumpsOfOurClockChangeNothing(t *testing.T) {
	story := func(offsets ...time.Duration) []string {
		s := newSite(t, "mode: enforce")
		s.Observer = &timed{cluster: &s.cluster, now: &s.now}
		s.start("1", 16, 2)
		for i := range 24 {
			s.tick()
			require.NoError(t, s.Pass(t.Context(), s.now.Add(offsets[i%len(offsets)])))
		}
		return s.story()
	}
	steady := story(0)
	require.Len(t, steady, 2, "a warning and a stop")
	assert.Equal(t, steady, story(0, time.Hour, -3*day, 40*time.Minute, 9*day))
}

func TestWithoutTheSchedulersTimeOnlyMailGoes(t *testing.T) {
	s := newSite(t, "mode: enforce")
	s.start("1", 16, 2)
	s.mailDown = true
	s.runFor(35)
	s.Observer, s.mailDown = &timed{cluster: &s.cluster, now: &s.now, down: errInjected}, false
	s.fault = func(call string, _ bool) error {
		t.Errorf("a pass was made, and called %s", call)
		return nil
	}
	require.ErrorIs(t, s.Pass(t.Context(), s.now), errInjected)
	assert.False(t, s.KnowsTime())
	assert.Len(t, s.mails, 1)
}

func TestPassesGoOnWhenTheClockIsSetBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		when, err := parseSchedule("*/5 * * * *")
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 22*time.Minute)
		defer cancel()
		begun, passes := time.Now(), 0
		onSchedule(ctx, when, func() time.Time {
			if time.Since(begun) > 7*time.Minute {
				return time.Now().Add(-day)
			}
			return time.Now()
		}, func() { passes++ })
		assert.Equal(t, 4, passes)
	})
}
