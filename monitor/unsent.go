package monitor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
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
		p.noteQueuedAdvice(m)
	}
	warnings := slices.DeleteFunc(slices.Concat(waiting, refused), func(m store.Message) bool { return !m.IsWarning() })
	if len(warnings) == 0 || !seen.listed {
		return
	}
	measured := byAttempt(seen.measured)
	unmeasured := byAttempt(seen.unmeasured)
	for _, m := range warnings {
		attempt := m.Alerts[0].Job.Attempt()
		j, isMeasured := measured[attempt]
		if !isMeasured {
			j = unmeasured[attempt]
		}
		reason := p.whyOutdated(m, j)
		switch {
		case reason != "":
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

// warningMark returns the key of the mark that a warning set, and whether the mark is still its own.
func (p *pass) warningMark(m store.Message) (key string, isCurrent bool) {
	key, _, _ = strings.Cut(m.Receipt, "/delivered/")
	mark, exists := p.mark(key)
	return key, exists && receiptKey(key, mark.At) == m.Receipt
}

// whyOutdated says why a warning would be false if it were sent now, or returns "".
// The job is zero if that run has ended.
func (p *pass) whyOutdated(m store.Message, j job.Job) string {
	warning := m.Alerts[0]
	_, isCurrent := p.warningMark(m)
	keptKey, _ := p.subjectKey("kept", j)
	switch {
	case j.ID == "":
		return "that run has ended"
	case !p.Config.Stops():
		return "the mode is no longer enforce"
	case p.Config.Exempt.Cover(j):
		return "the job is now exempt"
	case j.Answer != "" || j.NoRerun != warning.Job.NoRerun || p.has(keptKey):
		return "someone has answered for the job"
	case !isCurrent:
		return "it is too old"
	case !j.CPU.Known:
		return ""
	case warning.Kind == job.GPUIdle:
		return p.whyGPUWarningOutdated(warning, j)
	}
	return p.whyCPUWarningOutdated(warning, j)
}

func (p *pass) whyGPUWarningOutdated(warning job.Alert, j job.Job) string {
	switch {
	case !policyFor(p.Config, j).gpu.cancel:
		return "such jobs are no longer cancelled"
	case j.Profile == nil || j.Profile.GPUIdle < warning.Lately:
		return "its GPUs are no longer known to be idle"
	}
	return ""
}

func (p *pass) whyCPUWarningOutdated(warning job.Alert, j job.Job) string {
	policy := policyFor(p.Config, j)
	now := policy.look(j, p.state.Watches[j.Attempt()], p.now)
	switch {
	case now.verdict == busy || now.watch.Busy.After(warning.At):
		return "the job has become busy"
	case job.WholeCores(now.load) > warning.SuggestedCores:
		return "the job now uses more cores than the warning names"
	case warning.AskConsent:
		return ""
	case p.Config.RequireConsent:
		return "a restart now needs consent"
	}
	if obstacle := policy.forbidsRestart(j, warning.Grace.Duration(), false); obstacle != nil {
		return obstacle.Error()
	}
	return ""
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

// withdraw also forgets that the owner was warned and told, so that the job is judged afresh.
func (p *pass) withdraw(m store.Message, reason string) {
	warning := m.Alerts[0]
	if key, isCurrent := p.warningMark(m); isCurrent {
		toldKey, _ := p.toldKey(warning)
		p.deleteMark(key)
		p.deleteMark(toldKey)
	}
	if !p.sender.isDelivering() {
		p.batch.RemoveMessage(m, job.Delivery{State: job.Withdrawn, At: p.now, Error: m.LastError(), Reason: reason})
	}
}

// forgetDeliveries drops, once a day, the records of mail that is done with and whose
// entries have left the log.
func (p *pass) forgetDeliveries(ctx context.Context) {
	const key = "deliveries-tidied"
	if p.has(key) {
		return
	}
	p.setMark(key, day)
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
