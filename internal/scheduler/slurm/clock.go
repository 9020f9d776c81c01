package slurm

import (
	"context"
	"errors"
	"os/exec"
	"time"

	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
)

var _ scheduler.Timekeeper = (*Cluster)(nil)

// clockReading pairs the controller's time with our own when it was read. The zero value
// stands for a controller that is up, but does not give its time.
type clockReading struct{ remote, local time.Time }

// ReadClock keeps the last reading while the controller is down.
func (c *Cluster) ReadClock(ctx context.Context) error {
	r, answered := c.askTime(ctx)
	if !answered {
		if c.clock.Load() != nil {
			return nil
		}
		if _, err := c.Nodes(ctx); err != nil && !errors.Is(err, exec.ErrNotFound) {
			return err
		}
		// The controller may have come back just now. If not, sdiag is missing or refused.
		r, _ = c.askTime(ctx)
	}
	c.clock.Store(&r)
	return nil
}

var sdiagTime = text.Pattern(`sdiag output at .*\((\d+)\)`)

// askTime uses sdiag, since the other commands take the present time from our own clock.
func (c *Cluster) askTime(ctx context.Context) (_ clockReading, answered bool) {
	out, _ := c.run(ctx, "sdiag", nil)
	now := time.Now()
	match := sdiagTime().FindStringSubmatch(out.Stdout)
	if match == nil {
		return clockReading{}, false
	}
	// sdiag gives whole seconds, so our own clock is the finer one where they agree.
	remote := parseTime(match[1]).Add(time.Second / 2)
	if remote.Sub(now).Abs() < 3*time.Second/2 {
		remote = now.Round(0)
	}
	return clockReading{remote, now}, true
}

// TimeAt counts from the last reading by the monotonic clock, which nobody sets.
func (c *Cluster) TimeAt(localTime time.Time) (time.Time, bool) {
	r := c.clock.Load()
	if r == nil || r.remote.IsZero() {
		return localTime, r != nil
	}
	return r.remote.Add(localTime.Sub(r.local)).In(localTime.Location()), true
}
