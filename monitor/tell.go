package monitor

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// How often a user can choose to get mail. Warnings and stops always go at once.
const (
	immediately = "immediately"
	daily       = "daily"
	weekly      = "weekly"
	never       = "never"
)

// Frequencies lists the choices.
var Frequencies = []string{immediately, daily, weekly, never}

// frequency is the user's own choice, or else the policy's.
func (p *pass) frequency(ctx context.Context, j job.Job) string {
	chosen, asked := p.frequencies[j.User]
	if !asked && p.Frequency != nil && p.Config.Mails() {
		chosen = p.Frequency(ctx, j.User)
		p.frequencies[j.User] = chosen
	}
	if slices.Contains(Frequencies, chosen) {
		return chosen
	}
	if policyFor(p.Config, j).digest {
		return daily
	}
	return immediately
}

// tell mails advice, at once or in the owner's next digest, unless the owner
// has heard it. It reports whether the advice was new.
func (p *pass) tell(ctx context.Context, a job.Alert) bool {
	if !p.firstTelling(a) {
		return false
	}
	frequency := p.frequency(ctx, a.Job)
	// Word of a job that has stalled or overflows is no use tomorrow; but one a day is enough.
	isPressing := a.Job.State == job.Running && (a.Lately > 0 || a.Kind == job.CPUOver)
	urgentKey := p.key("urgent", a.Job.User)
	urgent := frequency == daily && isPressing && !p.has(urgentKey)
	repeated := p.whyRepeated(a)
	a.Action = job.Mail
	switch {
	case frequency == never:
		a.Action, a.Reason = job.NoAction, "the owner wants no advice by mail"
	case repeated != "" && !urgent:
		a.Action, a.Reason = job.NoAction, repeated
	case !p.Config.Mails():
	case urgent:
		p.setMark(urgentKey, day)
		p.queue(store.Message{Alerts: []job.Alert{a}})
	case frequency == immediately:
		p.queueAdvice([]job.Alert{a})
	default:
		p.holdForDigest(a)
	}
	p.log(a)
	return true
}

// whyRepeated says why it is too soon for the same advice, or returns "". Mail that was
// refused holds nothing back.
func (p *pass) whyRepeated(a job.Alert) string {
	pause := policyFor(p.Config, a.Job).repeatAfter
	key := p.advisedKey(a)
	reader := "the owner"
	if pause > 0 && p.queuedAdvice[key] {
		return "the same advice is waiting in the outbox"
	}
	if p.AdminsOnly {
		key = store.AdminsOnlyPrefix + key
		reader = "the admins"
	}
	last, sent := p.mark(key)
	if !sent || p.now.Sub(last.At) >= pause {
		return ""
	}
	return reader + " got this advice on " + last.At.In(p.now.Location()).Format(time.DateOnly)
}

func (p *pass) holdForDigest(a job.Alert) {
	key := a.Job.Attempt() + "/" + topicOf(a.Kind)
	p.state.Waiting[key] = a
	p.batch.Waiting.Put(key, a)
	p.batch.PutDelivery(job.Delivery{State: job.HeldForDigest, At: p.now}, a)
}

func (p *pass) sendNow(a job.Alert) {
	p.firstTelling(a)
	if p.Config.Mails() {
		p.queue(store.Message{Alerts: []job.Alert{a}})
	}
	p.log(a)
}

// topicOf puts together the kinds that say the same about a job's cores.
func topicOf(kind job.Kind) string {
	if kind == job.CPUSerial || kind == job.CPUStop {
		return string(job.CPUUnder)
	}
	return string(kind)
}

func (p *pass) toldKey(a job.Alert) (key string, remember time.Duration) {
	return p.subjectKey("told/"+topicOf(a.Kind), a.Job)
}

func (p *pass) firstTelling(a job.Alert) bool { return p.firstTime(p.toldKey(a)) }

func (p *pass) advisedKey(a job.Alert) string { return p.key("advised", a.Job.User, string(a.Kind)) }

// queueAdvice queues one mail, whose delivery starts the pause before the same advice.
func (p *pass) queueAdvice(alerts []job.Alert) {
	m := store.Message{Alerts: alerts, Pauses: map[string]job.Seconds{}}
	for _, a := range alerts {
		key := p.advisedKey(a)
		pause := job.Seconds(policyFor(p.Config, a.Job).repeatAfter.Seconds())
		if pause > m.Pauses[key] {
			m.Pauses[key] = pause
		}
	}
	p.noteQueuedAdvice(m)
	p.queue(m)
}

func (p *pass) noteQueuedAdvice(m store.Message) {
	for key := range m.Pauses {
		p.queuedAdvice[key] = true
	}
}

func (p *pass) log(a job.Alert) {
	if !p.Config.Mails() && a.Action != job.NoAction {
		a.Action, a.Would = job.NoAction, a.Action
	}
	p.batch.Log = append(p.batch.Log, a)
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

// queueDigests gives each user one mail with all that has waited for it. A weekly
// one goes out on Monday.
func (p *pass) queueDigests(ctx context.Context, early bool) {
	if !p.Config.Mails() {
		return
	}
	byUser := map[string][]job.Alert{}
	for key, a := range p.state.Waiting {
		due := nextDigest(p.Config, a.At.In(p.now.Location()))
		if !due.After(p.now) && p.frequency(ctx, a.Job) == weekly {
			due = due.AddDate(0, 0, int(time.Monday+7-due.Weekday())%7)
		}
		if early || !due.After(p.now) {
			byUser[a.Job.User] = append(byUser[a.Job.User], a)
			delete(p.state.Waiting, key)
			p.batch.Waiting.Delete(key)
		}
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		alerts := byUser[user]
		slices.SortFunc(alerts, func(a, b job.Alert) int {
			return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Job.ID, b.Job.ID), cmp.Compare(a.Kind, b.Kind))
		})
		var current []job.Alert
		for _, held := range alerts {
			if a, holds := p.refreshed(ctx, held); holds {
				current = append(current, a)
			} else {
				p.batch.PutDelivery(job.Delivery{State: job.Withdrawn, At: p.now}, held)
			}
		}
		if len(current) > 0 {
			p.queueAdvice(current)
		}
	}
}
