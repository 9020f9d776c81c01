package monitor

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// Frequencies lists how often a user can choose to get advice by mail.
var Frequencies = []string{string(decide.Immediately), string(decide.Daily), string(decide.Weekly), string(decide.Never)}

// frequency reads each user's choice once.
func (p *pass) frequency(ctx context.Context, j *job.Job) decide.Frequency {
	chosen, isRead := p.frequencies[j.User]
	if !isRead && p.Frequency != nil && p.Config.Mails() {
		chosen = decide.Frequency(p.Frequency(ctx, j.User))
		p.frequencies[j.User] = chosen
	}
	return p.policyFor(j).Frequency(chosen)
}

// raise logs advice and routes its mail, unless it was raised for this job before.
// It reports whether the advice was new.
func (p *pass) raise(ctx context.Context, a job.Alert) bool {
	if !p.firstRaise(&a) {
		return false
	}
	p.readLogFor(ctx, &a)
	state := p.mailState(&a, p.frequency(ctx, &a.Job), p.AdminsOnly)
	route, reason := decide.Mail(a, p.policyFor(&a.Job), state, p.now)
	a.Action = job.Mail
	switch route {
	case decide.Withhold:
		a = a.WithReason(reason)
		a.Action = job.NoAction
	case decide.Urgent:
		p.markUrgent(a.Job.User)
		p.queue(store.Message{Alerts: []job.Alert{a}})
	case decide.AtOnce:
		p.queueAdvice([]job.Alert{a})
	case decide.InDigest:
		p.holdForDigest(a)
	}
	p.logAlert(a)
	return true
}

// warn records a warning, and asks for a receipt. Observe mode takes it as delivered.
func (p *pass) warn(key warningKey, a job.Alert) {
	w := decide.NewWarning(a, p.policyFor(&a.Job), p.now)
	if !p.Config.Mails() {
		w.Delivered = p.now
	}
	p.mailNow(store.Message{Receipt: p.putWarning(key, w), Alerts: []job.Alert{a}})
}

// mailNow queues and logs a message's one alert, whatever its owner has had before.
func (p *pass) mailNow(m store.Message) {
	p.firstRaise(&m.Alerts[0])
	if p.Config.Mails() {
		p.queue(m)
	}
	p.logAlert(m.Alerts[0])
}

// queueAdvice queues one mail, whose delivery starts the pause before the same advice.
func (p *pass) queueAdvice(alerts []job.Alert) {
	m := store.Message{Alerts: alerts, Pauses: map[string]job.Seconds{}}
	for i := range alerts {
		p.addPause(&m, &alerts[i], p.policyFor(&alerts[i].Job).RepeatAfter)
	}
	p.markQueued(m)
	p.queue(m)
}

func (p *pass) queue(m store.Message) {
	m.ID = fmt.Sprintf("%s-%04d-%s", p.now.UTC().Format("20060102T150405"), len(p.batch.Outbox), rand.Text()[:10])
	m.Queued = p.now
	if len(m.Alerts) > 0 {
		m.User = m.Alerts[0].Job.User
	}
	if m.IsWarning() {
		m.Checked = p.now
	}
	p.batch.PutMessage(m, p.now)
}

// queueDigests gives each user one mail with all that has waited for it.
func (p *pass) queueDigests(ctx context.Context, early bool) {
	if !p.Config.Mails() {
		return
	}
	byUser := map[string][]job.Alert{}
	for key, a := range p.stored.Waiting {
		if early || p.isDigestDue(ctx, a) {
			byUser[a.Job.User] = append(byUser[a.Job.User], a)
			delete(p.stored.Waiting, key)
			p.batch.Waiting.Delete(key)
		}
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		p.queueDigest(ctx, byUser[user])
	}
}

// isDigestDue reads the user's choice only once a daily digest would be due.
func (p *pass) isDigestDue(ctx context.Context, a job.Alert) bool {
	return decide.IsDigestDue(&p.Config, decide.Daily, a.At, p.now) && decide.IsDigestDue(&p.Config, p.frequency(ctx, &a.Job), a.At, p.now)
}

func (p *pass) queueDigest(ctx context.Context, alerts []job.Alert) {
	slices.SortFunc(alerts, func(a, b job.Alert) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Job.ID, b.Job.ID), cmp.Compare(a.Kind, b.Kind))
	})
	var current []job.Alert
	for _, a := range alerts {
		if p.Config.Exempt.Cover(a.Job) {
			reason := job.ReasonNowExempt.Reason()
			p.batch.PutDelivery(job.Delivery{State: job.Withdrawn, At: p.now, ReasonCode: reason.Code, Reason: reason.String()}, a)
			continue
		}
		stillHolds := true
		a.Waste = p.Policy().Waste(&a.Job)
		if decide.NeedsRefresh(a) {
			now := p.evaluate(ctx, a.Job)
			a.Advice, stillHolds = decide.Refresh(a, &now.Recommendation)
			a.Waste = max(a.Waste, now.waste)
			a.Job.Work = now.Job.Work // The history knows the scripts of more jobs.
		}
		if stillHolds {
			current = append(current, a)
		} else {
			p.batch.PutDelivery(job.Delivery{State: job.Withdrawn, At: p.now}, a)
		}
	}
	if len(current) > 0 {
		p.queueAdvice(current)
	}
}
