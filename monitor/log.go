package monitor

import (
	"errors"
	"fmt"
	"log/slog"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/store"
)

// logAlert adds an alert to the stored log. In observe mode its action is only what would have been done.
func (p *pass) logAlert(a job.Alert) {
	if !p.Config.Mails() && a.Action != job.NoAction {
		a.Would = a.Action
		a.Action = job.NoAction
	}
	p.markFewerCores(&a)
	p.batch.Log = append(p.batch.Log, a)
}

// logNoAction adds a decision not to act to the stored log, if it has a reason.
func (p *pass) logNoAction(j *job.Job, reason job.Reason) {
	if !reason.IsZero() {
		p.batch.Log = append(p.batch.Log, job.Alert{At: p.now, Job: *j, Action: job.NoAction}.WithReason(reason))
	}
}

// notifyAdmins logs a notice once in a pass, and mails it once a day, by topic.
// A topic is part of a stored key.
func (p *pass) notifyAdmins(topic, notice string) {
	if p.queueNotice(topic, notice) {
		p.Logger.Warn(notice)
	}
}

func (p *pass) notifyAdminsOfJob(topic string, j job.Job, notice string) {
	if p.queueNotice(topic, notice) {
		p.Logger.Warn(notice, logging.Job(j))
	}
}

// reportError is notifyAdmins for an error that the pass goes on after.
func (p *pass) reportError(topic, effect string, err error, attrs ...slog.Attr) {
	if p.queueNotice(topic, fmt.Sprintf("%s: %v", effect, err)) {
		p.Logger.Error(effect, slog.GroupAttrs("", attrs...), logging.Error(err))
	}
}

func (p *pass) reportJobError(j job.Job, doing string, err error) {
	if errors.Is(err, store.ErrLeaseLost) {
		return // the next commit ends the pass with it
	}
	if p.queueNotice("job/"+j.ID+"/"+doing, fmt.Sprintf("job %s: %s: %v", j.ID, doing, err)) {
		p.Logger.Error(doing, logging.Job(j), logging.Error(err))
	}
}

// queueNotice reports whether the topic is new in this pass.
func (p *pass) queueNotice(topic, notice string) bool {
	if p.reported[topic] {
		return false
	}
	p.reported[topic] = true
	if p.HasAdmins && p.Config.Mails() && p.firstNoticeToday(topic) {
		p.queue(store.Message{Notice: notice})
	}
	return true
}
