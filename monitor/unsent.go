package monitor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// reviewUnsent looks at the mail that earlier passes queued and that has not gone. It notes
// which advice is on its way, and checks each warning against its job as it is now.
func (p *pass) reviewUnsent(ctx context.Context, seen observation) {
	waiting, waitingErr := p.Store.Outbox(ctx)
	refused, refusedErr := p.Store.Refused(ctx)
	if err := cmp.Or(waitingErr, refusedErr); err != nil {
		p.reportMailError(ctx, fmt.Errorf("reading the outbox: %w", err))
		return
	}
	for _, m := range waiting {
		p.markQueued(m)
	}
	warnings := slices.DeleteFunc(slices.Concat(waiting, refused), func(m store.Message) bool { return !m.IsWarning() })
	if len(warnings) == 0 || !seen.listed {
		return
	}
	measured := byAttempt(seen.measured)
	unmeasured := byAttempt(seen.unmeasured)
	for _, m := range warnings {
		if m.Alerts[0].Kind.IsAboutWaiting() {
			p.reviewWaitingWarning(m, seen.waiting)
			continue
		}
		attempt := m.Alerts[0].Job.Attempt()
		j, isMeasured := measured[attempt]
		if !isMeasured {
			j = unmeasured[attempt]
		}
		_, isCurrent := p.warningOf(m)
		state := decide.UnsentState{IsCurrent: isCurrent, IsKept: p.isKept(&j), Watch: p.watch(&j).Watch}
		reason := decide.WhyOutdated(m.Alerts[0], j, p.policyFor(&j), state, p.now)
		switch {
		case !reason.IsZero():
			p.withdraw(m, reason)
		case isMeasured && j.CPU.Known:
			p.renewWarning(m, j)
		}
	}
}

func byAttempt(jobs []job.Job) map[string]job.Job {
	indexed := make(map[string]job.Job, len(jobs))
	for _, j := range jobs {
		indexed[j.Attempt()] = j
	}
	return indexed
}

// renewWarning lets a warning go, with the job's present figures.
func (p *pass) renewWarning(m store.Message, j job.Job) {
	if m.State() == job.Refused || p.sender.isDelivering() {
		return
	}
	m.Checked = p.now
	m.Alerts = slices.Clone(m.Alerts)
	m.Alerts[0].Job = j
	p.batch.Outbox.Put(m.ID, m)
}

// withdraw has the job judged afresh.
func (p *pass) withdraw(m store.Message, reason job.Reason) {
	p.deleteWarning(m)
	if !p.sender.isDelivering() {
		p.batch.RemoveMessage(m, job.Delivery{State: job.Withdrawn, At: p.now, Error: m.LastError(), ReasonCode: reason.Code, Reason: reason.String()})
	}
}

// deleteOldDeliveries drops, once a day, the records of mail that is done with and whose
// entries have left the log.
func (p *pass) deleteOldDeliveries(ctx context.Context) {
	if !p.firstDeliveryCleanupToday() {
		return
	}
	all, err := store.Deliveries.All(ctx, p.Store)
	if err != nil {
		p.reportMailError(ctx, fmt.Errorf("dropping old records of mail: %w", err))
		return
	}
	for key, d := range all {
		isOpen := d.State == job.HeldForDigest || d.State == job.Queued || d.State == job.Refused
		if !isOpen && d.At.Before(p.batch.DeleteLogBefore) {
			store.Deliveries.Delete(&p.batch, key)
		}
	}
}
