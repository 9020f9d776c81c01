package monitor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// readExemptions adds the users whom an admin has exempted to those of the settings, for this pass.
func (p *pass) readExemptions(ctx context.Context) error {
	all, err := store.Exemptions.All(ctx, p.Store)
	if err != nil {
		return fmt.Errorf("no job is judged, since the exemptions cannot be read: %w", err)
	}
	p.exemptions = map[string]store.Exemption{}
	for user, e := range all {
		if e.Until.After(p.now) {
			p.exemptions[strings.ToLower(user)] = e // The settings' list ignores case too.
		}
	}
	p.Config.Exempt.Users = slices.Concat(p.Config.Exempt.Users, slices.Collect(maps.Keys(p.exemptions)))
	return nil
}

// exemptReason is zero unless an admin has exempted the job's owner.
func (p *pass) exemptReason(j *job.Job) job.Reason {
	e, isExempt := p.exemptions[strings.ToLower(j.User)]
	if !isExempt {
		return job.Reason{}
	}
	return job.Reason{Code: job.ReasonExempt, Date: e.Until.In(p.now.Location()).Format("2006-01-02 15:04")}
}

// exemptRunning voids a job's strikes and warnings, so that it gets a new warning and a full grace afterwards.
func (p *pass) exemptRunning(j *job.Job, reason job.Reason) {
	w := p.watch(j)
	if w.logged == reason && p.now.Sub(w.seen) <= day/2 {
		return
	}
	if w.logged != reason {
		p.logNoAction(j, reason)
	}
	p.voidWarning(p.cpuWarningKey(j))
	p.voidWarning(p.gpuWarningKey(j))
	p.putWatch(j, decide.Watch{PeakLoad: w.PeakLoad}, reason)
}

// exemptWaiting does the same for waiting jobs, and returns the others.
func (p *pass) exemptWaiting(all map[string]job.Job) map[string]job.Job {
	if len(p.exemptions) == 0 {
		return all
	}
	others := map[string]job.Job{}
	for key, j := range all {
		reason := p.exemptReason(&j)
		if reason.IsZero() {
			others[key] = j
			continue
		}
		p.forgetLook(j.User) // The next look is due as soon as the exemption ends.
		c, isKnown := p.changes[p.changeKey(&j)]
		if isKnown && c.Step == store.StepWatching && c.Logged != reason {
			p.voidWarning(p.waitingWarningKey(c.Group))
			c.To = job.Request{}
			p.noteWaiting(c, decide.WaitingDecision{Reason: reason})
		}
	}
	return others
}
