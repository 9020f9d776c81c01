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

// reading pairs the controller's time with our own when it was read. The zero value
// stands for a controller that is up, but does not give its time.
type reading struct{ told, moment time.Time }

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
func (c *Cluster) askTime(ctx context.Context) (_ reading, answered bool) {
	out, _ := c.run(ctx, "sdiag", nil)
	now := time.Now()
	match := sdiagTime().FindStringSubmatch(out.Stdout)
	if match == nil {
		return reading{}, false
	}
	// sdiag gives whole seconds, so our own clock is the finer one where they agree.
	told := moment(match[1]).Add(time.Second / 2)
	if told.Sub(now).Abs() < 3*time.Second/2 {
		told = now.Round(0)
	}
	return reading{told, now}, true
}

// TimeAt counts from the last reading by the monotonic clock, which nobody sets.
func (c *Cluster) TimeAt(moment time.Time) (time.Time, bool) {
	r := c.clock.Load()
	if r == nil || r.told.IsZero() {
		return moment, r != nil
	}
	return r.told.Add(moment.Sub(r.moment)).In(moment.Location()), true
}
