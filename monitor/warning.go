package monitor

import (
	"fmt"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

type warning int

const (
	unwarned warning = iota
	// asked is a warning that names no deadline: nothing happens without consent.
	asked
	undelivered
	inGrace
	overdue
)

func receiptKey(warningKey string, at time.Time) string {
	return fmt.Sprintf("%s/delivered/%d", warningKey, at.UnixNano())
}

// A warning's mark holds its grace in seconds, or one of these.
const (
	siteNeedsConsent = -1
	jobNeedsConsent  = -2
)

// warningFor is overdue from the start under a policy that does not warn.
func (p *pass) warningFor(s sighting) warning {
	key, _ := p.subjectKey("warned", s.job)
	warned, ok := p.mark(key)
	switch {
	case !ok && !s.policy.warnFirst && !p.Config.RequireConsent:
		return overdue
	case !ok:
		return unwarned
	}
	// The owner was promised the gap of that day, whatever it is now.
	promised := s.policy
	promised.strikeGap = max(promised.strikeGap, job.Seconds(warned.Value).Duration())
	switch delivered, ok := p.mark(receiptKey(key, warned.At)); {
	case warned.Value == siteNeedsConsent && !p.Config.RequireConsent:
		return unwarned // that request named no deadline
	case warned.Value < 0:
		p.firstTime(key, rememberTold) // one request is enough
		return asked
	case !ok:
		return undelivered
	case !promised.hasLasted(delivered.At, p.now):
		return inGrace
	case s.watch.Busy.After(warned.At) && s.job.Array() == "":
		return unwarned // the job did as the warning asked, so that one is spent
	case !s.policy.hasLasted(s.watch.FirstStrike, p.now):
		return inGrace
	}
	return overdue
}

func (p *pass) warn(a job.Alert, by policy) {
	a.Action = job.Warn
	a.Grace = job.Seconds(by.strikeGap.Seconds())
	a.AskConsent = a.Rerun.Basis == ""
	key, _ := p.subjectKey("warned", a.Job)
	p.postWarning(key, a)
}

// postWarning marks a warning under the key, and asks for a receipt.
func (p *pass) postWarning(key string, a job.Alert) {
	mark := store.Mark{At: p.now, Expires: p.now.Add(day + a.Grace.Duration()), Value: float64(a.Grace)}
	if a.AskConsent && p.Config.RequireConsent {
		mark.Value = siteNeedsConsent
	} else if a.AskConsent {
		mark.Value = jobNeedsConsent
	}
	p.putMark(key, mark)
	p.firstTelling(a)
	if p.Config.Mails() {
		p.queue(store.Message{Receipt: receiptKey(key, p.now), Alerts: []job.Alert{a}})
	} else {
		p.setMark(receiptKey(key, p.now), day+a.Grace.Duration())
	}
	p.log(a)
}
