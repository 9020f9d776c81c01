package monitor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/store"
)

func (p *pass) judgeRunning(ctx context.Context, seen observation) {
	sightings := make([]sighting, len(seen.measured))
	for i, j := range seen.measured {
		sightings[i] = policyFor(p.Config, j).look(j, p.state.Watches[j.Attempt()], p.now)
	}
	halt := brokenGauge(sightings)
	if halt != nil {
		p.tellAdmins("gauge", halt)
	}
	// Where stops are rationed, the largest gains come first.
	order := make([]*sighting, len(sightings))
	for i := range sightings {
		order[i] = &sightings[i]
	}
	slices.SortStableFunc(order, func(a, b *sighting) int { return cmp.Compare(float64(b.job.Cores)-b.load, float64(a.job.Cores)-a.load) })
	for _, s := range order {
		p.note(s.job, &s.watch, p.judge(ctx, *s, halt != nil))
		p.putWatch(s.job, s.watch)
	}
	for _, j := range seen.unmeasured {
		reason := "it is too young to be judged"
		if p.Config.Exempt.Cover(j) {
			reason = "it is exempt"
		}
		if w, known := p.state.Watches[j.Attempt()]; !known || p.now.Sub(w.Seen) > day/2 {
			p.note(j, &w, cmp.Or(w.Decision, reason))
			w.Seen = p.now
			p.putWatch(j, w)
		}
	}
}

// note logs a decision not to act, when it differs from the last one.
func (p *pass) note(j job.Job, w *store.Watch, reason string) {
	if reason != "" && reason != w.Decision {
		w.Decision = reason
		p.batch.Log = append(p.batch.Log, job.Alert{At: p.now, Job: j, Action: job.NoAction, Reason: reason})
	}
}

// youngestResize keeps an owner's request from sizing a job by its start-up.
const youngestResize job.Seconds = 5 * 60

// judge acts on one job, or returns its reason for not acting.
func (p *pass) judge(ctx context.Context, s sighting, halted bool) string {
	j := s.job
	if j.Answer == job.Keep {
		p.firstTime(p.subjectKey("kept", j))
	}
	p.judgeGPUs(ctx, s, halted)
	switch {
	case !j.CPU.Known:
		return "its use could not be measured"
	case j.Answer == job.Consent && j.Elapsed.Value < min(s.policy.MinRuntime, youngestResize):
		return "it is too young to tell the right size"
	case j.Answer == job.Consent && p.Config.Mode != config.Notify && job.WholeCores(s.load) < j.CoresChosen():
		return p.tryRestart(ctx, s, overdue, cmp.Or(j.AnsweredBy, byOwner))
	case s.verdict == unjudged && j.Elapsed.Value < s.policy.MinRuntime:
		return "it is too young to be judged"
	case s.verdict == unjudged:
		return "it takes a second look to tell its recent use"
	case halted:
		return map[verdict]string{idle: "most jobs look idle, so the measuring is in doubt"}[s.verdict]
	}
	p.judgePhases(ctx, s)
	switch {
	case s.verdict == busy:
		return "it uses enough of its cores"
	case isContradicted(p.Config, s):
		p.tellAdmins("node-load", fmt.Errorf("job %s on %s looks idle to the scheduler, but its nodes carry a load of %.1f that other jobs do not explain; "+
			"it is left alone", j.ID, j.Node(), j.Hosts.Load.Value))
		return "the load on its nodes says that it is busy"
	case !s.policy.warnFirst && !s.policy.hasLasted(s.watch.FirstStrike, p.now):
		return "it has a first strike"
	case p.Config.Mode == config.Notify:
		return p.tellIdle(ctx, s.alert(p.now), s.load)
	}
	return p.escalate(ctx, s)
}

func (s sighting) alert(now time.Time) job.Alert {
	fewer := job.Advice{Kind: advice.KindForLoad(s.load), SuggestedCores: job.WholeCores(s.load), PeakLoad: s.watch.PeakLoad}
	return job.Alert{Advice: fewer, At: now, Job: s.job}
}

// judgedLoad returns the load for which an alert's cores were chosen. It may be above the job's mean.
func judgedLoad(a job.Alert) float64 {
	if mean := loadOf(a.Job); job.WholeCores(mean) == a.SuggestedCores {
		return mean
	}
	return float64(a.SuggestedCores)
}

// tellIdle gives advice for next time on a job that runs on. It returns why it does not, or "".
func (p *pass) tellIdle(ctx context.Context, a job.Alert, load float64) string {
	if key, _ := p.toldKey(a); p.has(key) {
		p.firstTelling(a)
		return ""
	}
	r := p.recommendForRunning(ctx, a.Job, load)
	part, hasFigure := partOf(r, a.Kind)
	if !hasFigure && job.WholeCores(r.PeakCores) > job.WholeCores(load) {
		return "it is idle, but other runs of the same work used its cores"
	}
	if hasFigure {
		a.Kind, a.SuggestedCores = part.Kind, part.SuggestedCores
	}
	a.Advice = r.Complete(a.Advice)
	p.tell(ctx, a)
	return ""
}

func (p *pass) restartedKey(j job.Job) string { return p.key("restarted", j.User, j.ID) }

// leaveRunning settles that an attempt will not be stopped, and says why. An
// owner who was warned, or who asked, is owed that word even after others.
func (p *pass) leaveRunning(ctx context.Context, a job.Alert, reason string) {
	p.firstTime(p.key("settled", a.Job.Attempt(), a.By), rememberTold)
	warnedKey, _ := p.subjectKey("warned", a.Job)
	a.Reason = reason
	load := judgedLoad(a)
	if owed := a.By != "" || p.has(warnedKey) && !a.Job.NoRerun; owed && p.firstTime(p.subjectKey("called-off", a.Job)) {
		a.Action = job.Mail
		a.Advice = p.recommendForRunning(ctx, a.Job, load).Complete(a.Advice)
		p.sendNow(a)
		return
	}
	p.tellIdle(ctx, a, load)
}

// startRestarts begins the stops that were decided on. Observe mode only notes them.
func (p *pass) startRestarts(ctx context.Context) error {
	if len(p.stops) == 0 {
		return nil
	}
	for _, r := range p.stops {
		if p.Config.Mode == config.Enforce || isCommand(r.Alert) {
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
