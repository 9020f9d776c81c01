package monitor

import (
	"context"
	"fmt"
	"time"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

func (p *pass) judgeRunning(ctx context.Context, seen observation) {
	assessments := make([]*decide.Assessment, len(seen.measured))
	for i := range seen.measured {
		j := &seen.measured[i]
		assessments[i] = new(decide.Assess(*j, p.policyFor(j), p.watch(j).Watch, p.now))
	}
	ratio := decide.CountIdle(assessments)
	p.tooManyIdle = ratio.IsImplausible()
	if p.tooManyIdle {
		p.notifyAdmins("gauge", fmt.Sprintf("%d of %d judged jobs look idle, so no running job is warned or stopped; "+
			"check that the scheduler counts CPU time", ratio.Idle, ratio.Judged))
	}
	decide.SortByGain(assessments)
	for _, a := range assessments {
		if a.Job.Answer == job.Keep {
			p.markKept(&a.Job)
		}
		p.judgeGPUs(ctx, a)
		reason := p.judgeCores(ctx, a)
		logged := p.watch(&a.Job).logged
		if decide.IsNews(reason, logged) {
			p.logNoAction(&a.Job, reason)
			logged = reason
		}
		p.putWatch(&a.Job, a.Watch, logged)
	}
	for i := range seen.unmeasured {
		p.renewWatch(&seen.unmeasured[i])
	}
}

// renewWatch keeps the record of a job that was not measured from expiring.
func (p *pass) renewWatch(j *job.Job) {
	if reason := p.exemptReason(j); !reason.IsZero() {
		p.exemptRunning(j, reason)
		return
	}
	w := p.watch(j)
	if p.now.Sub(w.seen) <= day/2 {
		return
	}
	if w.logged.IsZero() {
		w.logged = decide.Unmeasured(j, &p.Config)
		p.logNoAction(j, w.logged)
	}
	p.putWatch(j, w.Watch, w.logged)
}

func (p *pass) progress() decide.Pass {
	return decide.Pass{TooManyIdle: p.tooManyIdle, Stops: len(p.stops), OutOfTime: time.Until(p.scriptDeadline) < 0}
}

// judgeCores acts on one job, or returns its reason for not acting.
func (p *pass) judgeCores(ctx context.Context, a *decide.Assessment) job.Reason {
	var state decide.RunningState
	if a.NeedsState() {
		state = p.runningState(&a.Job, a.Requester())
	}
	d := decide.Running(a, state, p.progress(), p.now)
	for _, finding := range d.Findings {
		p.raiseRunning(ctx, a.Job, finding)
	}
	if d.Step == decide.Wait {
		p.whileWaiting(&a.Job, d.Reason)
		return d.Reason
	}
	restart := store.Restart{Alert: a.IdleAlert(p.now), Step: saving}
	restart.Alert.By = d.By
	if d.Step == decide.CheckRestart {
		check, err := p.checkRestart(ctx, &restart)
		if err != nil {
			p.reportJobError(a.Job, "checking it before a restart", err)
			return job.ReasonCheckFailed.Reason()
		}
		d = decide.AfterCheck(a, d, check)
	}
	switch d.Step {
	case decide.Settled:
		p.markSettled(&a.Job, d.By)
	case decide.Advise:
		return p.adviseIdle(ctx, restart.Alert, a.Load)
	case decide.LeaveRunning:
		p.leaveRunning(ctx, restart.Alert, d.Reason)
		return job.ReasonNotRestarted.Because(d.Reason)
	case decide.Warn:
		p.warn(p.cpuWarningKey(&a.Job), decide.AsWarning(restart.Alert, a.Policy))
	case decide.Restart:
		p.stops = append(p.stops, restart)
	}
	return d.Reason
}

// whileWaiting does the little that some reasons to wait call for.
func (p *pass) whileWaiting(j *job.Job, reason job.Reason) {
	switch reason.Code {
	case job.ReasonAwaitingConsent:
		p.renewCPUWarning(j) // one request is enough
	case job.ReasonTooManyStops:
		p.notifyAdmins("cap", fmt.Sprintf("more than %d jobs are due to be stopped; the rest wait for later passes", decide.MaxStopsPerPass))
	case job.ReasonNodesBusy:
		p.notifyAdminsOfJob("node-load", *j, fmt.Sprintf("job %s on %s looks idle to the scheduler, but its nodes carry a load of %.1f "+
			"that other jobs do not explain; it is left alone", j.ID, j.Node(), j.Hosts.Load.Value))
	}
}

func (p *pass) raiseRunning(ctx context.Context, j job.Job, finding decide.Finding) {
	a := job.Alert{Advice: finding.Advice, At: p.now, Job: j}
	if p.wasRaised(&a) {
		return
	}
	if finding.NeedsRecommendation {
		a.Advice = decide.OverloadAdvice(a.Advice, p.recommendForRunning(ctx, j, a.RecentLoad))
	}
	p.raise(ctx, a)
}

// adviseIdle gives advice for next time on a job that runs on, or returns why it does not.
func (p *pass) adviseIdle(ctx context.Context, a job.Alert, load float64) (dismissed job.Reason) {
	if p.wasRaised(&a) {
		return job.Reason{}
	}
	a.Advice, dismissed = decide.IdleAdvice(a.Advice, load, p.recommendForRunning(ctx, a.Job, load))
	if dismissed.IsZero() {
		p.raise(ctx, a)
	}
	return dismissed
}

// leaveRunning settles that an attempt will not be stopped, and gives its owner the reason.
func (p *pass) leaveRunning(ctx context.Context, a job.Alert, obstacle job.Reason) {
	p.markSettled(&a.Job, a.By)
	a = a.WithReason(obstacle)
	load := decide.JudgedLoad(a)
	if decide.IsOwedReply(a, p.cpuWarning(&a.Job)) && p.firstCallOff(&a.Job) {
		a.Action = job.Mail
		a.Advice = p.recommendForRunning(ctx, a.Job, load).Complete(a.Advice)
		p.mailNow(store.Message{Alerts: []job.Alert{a}})
		return
	}
	p.adviseIdle(ctx, a, load)
}

// startRestarts begins the stops that were decided on. Observe mode only logs them.
func (p *pass) startRestarts(ctx context.Context) error {
	if len(p.stops) == 0 {
		return nil
	}
	for _, r := range p.stops {
		if p.Config.Stops() || isCommand(r.Alert) {
			p.journal(r)
		} else {
			p.announce(r)
		}
	}
	if err := p.commit(ctx); err != nil {
		return err
	}
	return p.advanceRestarts(ctx)
}
