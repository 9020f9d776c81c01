package monitor

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
