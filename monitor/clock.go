package monitor

import (
	"context"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"jobcoach/internal/scheduler"
)

// Now is the time that the monitor and its mail go by: the scheduler's, where that has a
// clock. By our own, a jump would cut deadlines short, and hide the jobs that end.
func (m *Monitor) Now() time.Time {
	now, _ := m.timeAt(time.Now())
	return now
}

// KnowsTime is false while Now is only our own clock's guess at the scheduler's.
func (m *Monitor) KnowsTime() bool {
	_, known := m.timeAt(time.Now())
	return known
}

func (m *Monitor) timeAt(moment time.Time) (time.Time, bool) {
	if keeper, ok := m.Observer.(scheduler.Timekeeper); ok {
		return keeper.TimeAt(moment)
	}
	return moment, true
}

// readClock returns the time for a pass that begins at the moment. Without one there can
// be no pass, but the mail still goes.
func (m *Monitor) readClock(ctx context.Context, moment time.Time) (time.Time, error) {
	if keeper, ok := m.Observer.(scheduler.Timekeeper); ok {
		if err := keeper.ReadClock(ctx); err != nil {
			if m.Deliver != nil {
				m.send(ctx, m.Deliver)
			}
			return time.Time{}, fmt.Errorf("reaching the scheduler: %w", err)
		}
	}
	now, _ := m.timeAt(moment)
	return now, nil
}

// onSchedule leaves out the ticks that fall while work is busy. It waits for a span, not
// for a time of day, or a clock that was set back would stop the passes until it caught up.
func onSchedule(ctx context.Context, when cron.Schedule, wall func() time.Time, work func()) {
	for last, began := wall(), time.Now(); ctx.Err() == nil; work() {
		next := when.Next(last)
		for !next.IsZero() && next.Sub(last) < time.Since(began) {
			next = when.Next(next)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(next.Sub(last) - time.Since(began)):
			last = wall()
			began = time.Now()
		}
	}
}
