// Package monitor compares jobs' use with their requests, mails their owners,
// and restarts grossly over-sized jobs at the right size.
//
// A pass gathers facts, has package decide decide on them, and acts.
//
// It is part of the jobcoach command, not a library: its types are internal.
package monitor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/metrics"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/rerun"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// Monitor makes passes over a cluster. A dry run, a replay and the demo are the
// same Monitor with other parts.
type Monitor struct {
	Config config.Monitor
	// Advice returns the rest of the policy that advice follows, whose thresholds come from Config. It may be nil.
	Advice     func() advice.Policy
	Store      store.Store
	Observer   scheduler.Observer
	Controller scheduler.Controller
	// Prometheus adds the use that a site's exporters have seen, as far as it can. It may be nil.
	Prometheus func(ctx context.Context, jobs []job.Job, now time.Time) error
	// Identify finds out which cluster this is, before its lease is taken. It may be nil.
	Identify func(ctx context.Context) (job.Naming, error)
	// Deliver empties the outbox, and Record keeps what a pass saw. Either may be nil.
	Deliver func(ctx context.Context) error
	Record  func(at time.Time, jobs []job.Job, scripts map[string]string) error
	// Held is set where Deliver keeps some mail back, to be worded beside the passes.
	Held HeldMail
	// MailQueued signals mail that was put into the outbox between scheduled passes. It may be nil.
	MailQueued <-chan struct{}
	// MailReady says whether Deliver could send now. It may be nil.
	MailReady func(ctx context.Context) error
	// Inspect judges a job's restart in a shape, and Frequency says
	// how often a user wants mail. Both look at users' files, and may be nil.
	Inspect   func(ctx context.Context, j job.Job, d job.Detail, to job.Shape) (rerun.Verdict, error)
	Frequency func(ctx context.Context, user string) string
	// ReadLogs sets the Failure of jobs that have ended. It may be nil.
	ReadLogs func(ctx context.Context, jobs []*job.Job)
	// WasChecked says whether a job's owner was shown its script's findings at submission. If it
	// is nil, no script is linted. DisabledRules are left out of that.
	WasChecked    func(ctx context.Context, j job.Job, script string) bool
	DisabledRules []string
	// HasAdmins says that there is someone to mail problems to.
	HasAdmins bool
	// AdminsOnly says that they get the users' mail in the users' place.
	AdminsOnly bool
	// OnAlert is called with each alert once it is stored.
	OnAlert func(job.Alert)
	// Logger gets each problem that a pass went on after.
	Logger *slog.Logger

	// sleep waits between checks of a job that is being stopped.
	sleep func(time.Duration)
	// recorded holds the attempts whose script is in the recording.
	recorded map[string]bool
	// ticked is this replica's last scheduled pass.
	ticked     time.Time
	risksKnown bool
	// sender is set while passes are made on a schedule.
	sender *sender
}

// lockTimeout lets a pass started by hand follow a scheduled one.
const lockTimeout = 30 * time.Second

// Run makes passes on the schedule until ctx ends, and finishes the last one.
func (m *Monitor) Run(ctx context.Context) error {
	when, err := parseSchedule(m.Config.Schedule)
	if err != nil {
		return err
	}
	m.Logger = logging.QuietOnShutdown(ctx, m.Logger)
	m.warnOfRisks(ctx)
	m.sender = newSender()
	var sending sync.WaitGroup
	if m.Deliver != nil {
		sending.Go(func() { m.runSender(ctx) })
	}
	onSchedule(ctx, when, time.Now, func() {
		moment := time.Now()
		m.sender.runPass(ctx, func(ctx context.Context) {
			if err := m.tick(ctx, when, moment); err != nil && ctx.Err() == nil {
				m.Logger.Error("the pass failed", logging.WholeError(err))
			}
		})
	})
	sending.Wait()
	m.sender = nil
	return nil
}

// Pass finishes any restart that was cut short, then gathers facts, decides and
// acts, and sends the mail that is due.
func (m *Monitor) Pass(ctx context.Context, moment time.Time) error {
	now, err := m.readClock(ctx, moment)
	if err != nil {
		return err
	}
	return m.passAt(ctx, now)
}

func (m *Monitor) passAt(ctx context.Context, now time.Time) error {
	return m.locked(ctx, now, func(ctx context.Context, p *pass) error {
		// Nothing may stop a restart half-way, not even a request to shut down.
		steady := context.WithoutCancel(ctx)
		exemptionsErr := p.readExemptions(ctx)
		p.relayAnswers(ctx)
		p.readChanges(ctx)
		p.relayWaitingAnswers(ctx)
		p.reopenLateStops(steady)
		if err := cmp.Or(p.advanceRestarts(steady), exemptionsErr); err != nil {
			return err
		}
		seen, observeErr := p.observe(ctx)
		p.readLogs(ctx, seen.finished)
		p.storeHistory(ctx, slices.Concat(seen.interrupted, seen.finished))
		p.snapshot(ctx, seen)
		p.judge(ctx, seen)
		if err := cmp.Or(ctx.Err(), p.commit(ctx)); err != nil {
			return err
		}
		if err := p.advanceChanges(steady); err != nil {
			return errors.Join(observeErr, err)
		}
		if err := p.startRestarts(steady); err != nil {
			return errors.Join(observeErr, err)
		}
		return errors.Join(observeErr, p.describe(ctx), p.reportMonth(ctx), p.cleanUp(ctx))
	})
}

// Flush sends the digests that are still waiting, as the end of a replay must.
func (m *Monitor) Flush(ctx context.Context, now time.Time) error {
	return m.locked(ctx, now, func(ctx context.Context, p *pass) error {
		p.scriptDeadline = time.Now().Add(p.measureFor())
		p.queueDigests(ctx, true)
		return p.commit(ctx)
	})
}

func (m *Monitor) locked(ctx context.Context, now time.Time, work func(context.Context, *pass) error) error {
	ctx, unlock, err := m.hold(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	stored, err := m.Store.Load(ctx)
	if err != nil {
		return err
	}
	err = work(ctx, &pass{
		Monitor: m, Config: m.Config, Controller: leasedController{m.Controller}, naming: namingOf(ctx),
		state:    state{now: now, site: &m.Config, stored: stored, queuedAdvice: map[string]bool{}},
		adviser:  adviser{details: map[string]job.Detail{}, results: map[resultKey]*evaluated{}},
		advanced: map[string]bool{}, stopped: map[string]bool{}, tried: map[string]bool{},
		reported: map[string]bool{}, frequencies: map[string]decide.Frequency{},
	})
	if m.Deliver != nil && !errors.Is(err, store.ErrLeaseLost) {
		m.send(ctx, m.Deliver)
	}
	return err
}

// pass is one round of the monitor.
type pass struct {
	*Monitor
	// Controller hides the monitor's own, which knows nothing of the lease.
	Controller leasedController
	// Config hides the monitor's too, and adds the users of exemptions, which are those in force.
	Config     config.Monitor
	exemptions map[string]store.Exemption
	state
	naming  job.Naming
	adviser adviser
	// relayed holds the answers that came through the store, by attempt.
	relayed map[string]store.RelayedAnswer
	// changes is the journal of waiting jobs, and adopted counts the owners' own that this pass has added.
	changes map[string]store.WaitingChange
	adopted int
	// stops are decided on, and not yet begun.
	stops []store.Restart
	// advanced and stopped hold the attempts that this pass has worked on, and
	// has sent a stop for.
	advanced, stopped map[string]bool
	// tried is for isFirstTry.
	tried map[string]bool
	// reported holds the topics that the admins have heard of in this pass.
	reported    map[string]bool
	frequencies map[string]decide.Frequency
	// tooManyIdle says that the measuring is in doubt.
	tooManyIdle bool
	// scriptDeadline bounds the time spent on scripts that only improve a mail.
	scriptDeadline time.Time
	// uncounted is what the pass saw, until the metrics have it.
	uncounted *metrics.Observation
}

// commit keeps the batch if it cannot be written, for the next try.
func (p *pass) commit(ctx context.Context) error {
	p.count(ctx)
	if err := p.Store.Apply(ctx, p.batch); err != nil {
		return err
	}
	for _, a := range p.batch.Log {
		if a.Kind != "" {
			a.Delivery = p.batch.Delivery(a)
			p.OnAlert(a)
		}
	}
	p.batch = store.Batch{}
	p.uncounted = nil
	return nil
}

func (p *pass) judge(ctx context.Context, seen observation) {
	p.deleteExpired()
	p.adviser.history = nil // An owner's answer may have read one before this pass's jobs were known.
	p.adviser.seen = slices.Concat(seen.finished, seen.measured, seen.unmeasured)
	p.batch.DeleteLogBefore = p.logKeptSince()
	p.scriptDeadline = time.Now().Add(p.measureFor())
	p.deleteOldDeliveries(ctx)
	p.reviewUnsent(ctx, seen)
	// Digests go first, so that what is raised now waits for the next one.
	p.queueDigests(ctx, false)
	p.judgeRunning(ctx, seen)
	ended := slices.DeleteFunc(slices.Clone(seen.finished), func(j job.Job) bool { return p.wasJudged(&j) })
	p.judgeFinished(ctx, seen)
	p.judgeWaiting(ctx, seen, ended)
	p.judgeStuck(ctx, seen.stuck)
	p.judgeScripts(ctx, seen)
}

func (p *pass) policyFor(j *job.Job) decide.Policy { return decide.PolicyFor(&p.Config, j) }
