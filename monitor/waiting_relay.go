package monitor

import (
	"context"
	"errors"
	"maps"
	"slices"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/waiting"
	"jobcoach/store"
)

// snapshotWaiting lets another cluster's server tell whose a waiting job is.
func (p *pass) snapshotWaiting(all map[string]job.Job) {
	byUser := map[string][]job.Job{}
	for _, j := range all {
		byUser[j.User] = append(byUser[j.User], j)
	}
	store.WaitingJobs.Clear(&p.batch)
	for user, jobs := range byUser {
		store.WaitingJobs.Put(&p.batch, user, jobs)
	}
}

// relayWaitingAnswers carries out what owners have told another cluster's server, in any mode.
func (p *pass) relayWaitingAnswers(ctx context.Context) {
	live := p.changer()
	if live == nil || p.changes == nil {
		return
	}
	answers, err := store.WaitingAnswers.All(ctx, p.Store)
	if err != nil {
		p.Logger.Error("reading the owners' answers", logging.Error(err))
		return
	}
	for _, key := range slices.Sorted(maps.Keys(answers)) {
		relayed := answers[key]
		err := p.relayWaiting(ctx, live, relayed)
		if err != nil {
			p.reportJobError(relayed.Job, "carrying out its owner's answer", err)
		}
		// A keep is tried until it is on the job, and holds back any change meanwhile.
		isGivenUp := err != nil && relayed.Answer == job.Consent && p.now.Sub(relayed.At) >= stopTimeout
		if isGivenUp {
			p.mailRefusal(waiting.Outcome{Job: relayed.Job, Resizing: job.Resizing{Count: 1, Notes: []string{"The scheduler said: " + err.Error()}}}, relayed)
		}
		if err != nil && !isGivenUp {
			continue
		}
		if _, err := takeUnlessChanged(ctx, p.Store, store.WaitingAnswers, key, relayed); err != nil {
			p.reportJobError(relayed.Job, "recording its owner's answer", err)
		}
	}
}

func (p *pass) relayWaiting(ctx context.Context, live scheduler.WaitingChanger, relayed store.RelayedAnswer) error {
	parts, err := live.WaitingUnder(ctx, relayed.Job.ID)
	if err != nil && !errors.Is(err, scheduler.ErrUnknownJob) {
		return err
	}
	parts = slices.DeleteFunc(parts, func(part scheduler.Waiting) bool { return part.Job.User != relayed.Job.User })
	c := p.changes[store.WaitingKey(&relayed.Job)]
	if relayed.Answer == job.Keep && c.Group != "" {
		p.markGroupKept(c.Group)
	}
	if len(parts) == 0 && relayed.Answer == job.Consent {
		p.mailRefusal(waiting.Outcome{Job: relayed.Job, Resizing: job.Resizing{Count: 1, Notes: []string{"It no longer waits."}}}, relayed)
	}
	for _, part := range parts {
		part.Job = p.jobsOf(scheduler.Listing{Jobs: []job.Job{part.Job}})[0]
		if relayed.Answer == job.Keep {
			err = p.keepForOwner(ctx, live, waiting.WithOriginal(part, c), relayed)
		} else {
			err = p.resizeForOwner(ctx, live, part, relayed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) keepForOwner(ctx context.Context, live scheduler.WaitingChanger, part scheduler.Waiting, relayed store.RelayedAnswer) error {
	o, err := waiting.Keep(ctx, live, part, relayed.By)
	if err == nil && o.HasChange() {
		p.recordOwnersChange(o, requester(relayed))
	}
	return err
}

func (p *pass) resizeForOwner(ctx context.Context, live scheduler.WaitingChanger, part scheduler.Waiting, relayed store.RelayedAnswer) error {
	o, err := waiting.Resize(ctx, live, part, func(j job.Job, d job.Detail) (advice.Recommendation, error) {
		return p.evaluateWaiting(ctx, workload.Of(j, p.ownersHistory(ctx, j.User)), d), nil
	})
	switch {
	case err != nil:
		return err
	case !o.HasChange():
		p.mailRefusal(o, relayed)
	default:
		p.mailReply(p.recordOwnersChange(o, requester(relayed)))
	}
	return nil
}

func requester(relayed store.RelayedAnswer) string {
	if relayed.By == relayed.Job.User {
		return job.ByOwner
	}
	return relayed.By
}

func (p *pass) mailRefusal(o waiting.Outcome, relayed store.RelayedAnswer) {
	a := job.Alert{Advice: job.Advice{Kind: job.WaitingResize}, At: p.now, Job: o.Job, Action: job.Mail, By: requester(relayed), Resizing: o.Resizing}
	p.logAlert(a)
	p.mailReply(a)
}

// mailReply tells the owner what came of an answer. In observe mode only the log has it.
func (p *pass) mailReply(a job.Alert) {
	if p.Config.Mails() {
		p.queue(store.Message{Alerts: []job.Alert{a}})
	}
}

// hasRelayedWaitingKeep looks once more, right before a change.
func (p *pass) hasRelayedWaitingKeep(ctx context.Context, j *job.Job) bool {
	answers, _ := store.WaitingAnswers.All(ctx, p.Store) // A store that is down takes no answer either.
	for _, relayed := range answers {
		if relayed.Answer == job.Keep && store.WaitingKey(&relayed.Job) == store.WaitingKey(j) {
			return true
		}
	}
	return false
}
