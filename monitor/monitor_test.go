package monitor

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
)

func TestScheduledPassesNeverOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, `schedule: "* * * * *"`)
		var starts []time.Duration
		begun := time.Now()
		s.fault = func(call string, done bool) error {
			if call == "running" && !done {
				starts = append(starts, time.Since(begun))
				time.Sleep(150 * time.Second)
			}
			return nil
		}
		ctx, cancel := context.WithTimeout(t.Context(), 450*time.Second)
		defer cancel()
		require.NoError(t, s.Run(ctx))
		assert.Equal(t, []time.Duration{time.Minute, 4 * time.Minute, 7 * time.Minute}, starts)
		assert.Equal(t, 570*time.Second, time.Since(begun), "the last pass is finished")
	})
}

func TestLongestGap(t *testing.T) {
	for schedule, want := range map[config.Schedule]time.Duration{
		"": 5 * time.Minute, "@every 90s": 90 * time.Second, "0 8-17 * * 1-5": 63 * time.Hour, "never": 0,
	} {
		assert.Equal(t, want, LongestGap(config.Monitor{Schedule: schedule}, time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)), schedule)
	}
}
