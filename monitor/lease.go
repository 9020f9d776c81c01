package monitor

import (
	"context"
	"errors"
	"time"

	"github.com/robfig/cron/v3"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// holdingKey has the naming of the cluster whose lease is held.
type holdingKey struct{}

func namingOf(ctx context.Context) job.Naming {
	naming, _ := ctx.Value(holdingKey{}).(job.Naming)
	return naming
}

// hold takes the store's lease, unless ctx has it, and binds the context to it.
func (m *Monitor) hold(ctx context.Context) (_ context.Context, release func(), err error) {
	if ctx.Value(holdingKey{}) != nil {
		return ctx, func() {}, nil
	}
	// Redis may have been down when the command began, and was then not known to lose its data.
	if !m.risksKnown {
		if err := store.RequireDurable(ctx, m.Store); err != nil {
			return nil, nil, err
		}
	}
	var naming job.Naming
	if m.Identify != nil {
		if naming, err = m.Identify(ctx); err != nil {
			return nil, nil, err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lease, err := m.Store.Lock(waiting)
	if err != nil {
		return nil, nil, err
	}
	m.warnOfRisks(ctx)
	return context.WithValue(lease.Bind(ctx), holdingKey{}, naming), lease.Release, nil
}

// warnOfRisks logs them once, as soon as the store answers.
func (m *Monitor) warnOfRisks(ctx context.Context) {
	if m.risksKnown {
		return
	}
	risks, err := m.Store.Risks(ctx)
	if err != nil || store.FirstRefusal(risks) != nil {
		return // hold reports either.
	}
	m.risksKnown = true
	for _, risk := range risks {
		m.Logger.Warn("the store may lose data", logging.WholeError(risk))
	}
}

// ticks holds the time of the last scheduled pass, whichever replica made it.
const ticks store.Bucket[time.Time] = "ticks"

const lastTick = "last"

// tick makes a scheduled pass, unless another replica is making it or has made it. A second
// one would count as another sample of each job.
func (m *Monitor) tick(ctx context.Context, when cron.Schedule, moment time.Time) error {
	now, err := m.readClock(ctx, moment)
	if err != nil {
		return err
	}
	// Whole seconds make passes ten minutes apart count as ten minutes apart.
	now = now.Truncate(time.Second)
	ctx, release, err := m.hold(ctx)
	if errors.Is(err, store.ErrLeased) {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	last, err := ticks.Get(ctx, m.Store, lastTick)
	if err != nil {
		return err
	}
	// A time far ahead is from a wrong clock, and must not stop the passes until then.
	const maxAhead = 5 * time.Minute
	if !last.Equal(m.ticked) && when.Next(last.In(now.Location())).After(now) && last.Sub(now) < maxAhead {
		return nil
	}
	var b store.Batch
	ticks.Put(&b, lastTick, now)
	// A store that takes no writes is the pass's to report: it may have a job to release.
	if m.Store.Apply(ctx, b) == nil {
		m.ticked = now
	}
	return m.passAt(ctx, now)
}

// leasedController changes jobs only while the lease is held.
type leasedController struct{ scheduler.Controller }

func (g leasedController) SaveOutput(ctx context.Context, j job.Job, earlier job.SavedOutput) (saved job.SavedOutput, err error) {
	err = store.WithLease(ctx, func(ctx context.Context) error {
		saved, err = g.Controller.SaveOutput(ctx, j, earlier)
		return err
	})
	return saved, err
}

func (g leasedController) Stop(ctx context.Context, j job.Job) error {
	return store.WithLease(ctx, func(ctx context.Context) error { return g.Controller.Stop(ctx, j) })
}

func (g leasedController) Reshape(ctx context.Context, j job.Job, to job.Shape, output job.SavedOutput) error {
	return store.WithLease(ctx, func(ctx context.Context) error { return g.Controller.Reshape(ctx, j, to, output) })
}

func (g leasedController) Release(ctx context.Context, j job.Job) error {
	return store.WithLease(ctx, func(ctx context.Context) error { return g.Controller.Release(ctx, j) })
}

func (g leasedController) Cancel(ctx context.Context, j job.Job) error {
	return store.WithLease(ctx, func(ctx context.Context) error { return g.Controller.Cancel(ctx, j) })
}

// lateStops holds the restarts whose stop may have reached the scheduler after the lease
// ran out. No scheduler takes a fencing token, so such a stop can hold a job whose
// journal the next holder has closed.
const lateStops store.Bucket[store.Restart] = "late-stops"

// reportLateStop is the one write that needs no lease.
func (p *pass) reportLateStop(ctx context.Context, r store.Restart) {
	var b store.Batch
	lateStops.Put(&b, r.Alert.Job.Attempt(), r)
	if err := p.Store.Apply(store.Lease{}.Bind(ctx), b); err != nil {
		p.Logger.Error("it was sent a stop as the lease ran out; if it stays held, release it", logging.Job(r.Alert.Job), logging.Error(err))
	}
}

// reopenLateStops follows such jobs once more, which releases one that is held.
func (p *pass) reopenLateStops(ctx context.Context) {
	late, err := lateStops.All(ctx, p.Store)
	if err != nil {
		p.Logger.Error("reading the late stops", logging.Error(err))
		return
	}
	for key, r := range late {
		if _, isOpen := p.stored.Restarts[key]; !isOpen {
			p.moveTo(r, confirming)
		}
		lateStops.Delete(&p.batch, key)
	}
}
