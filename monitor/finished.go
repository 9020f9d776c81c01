package monitor

import (
	"cmp"
	"context"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
)

func (p *pass) judgeFinished(ctx context.Context, seen observation) {
	jobs := slices.DeleteFunc(slices.Clone(seen.finished), func(j job.Job) bool { return !p.firstJudgement(&j) })
	// One user's jobs go together, so that their history is read once.
	firstOfUser := map[string]int{}
	for i, j := range slices.Backward(jobs) {
		firstOfUser[j.User] = i
	}
	slices.SortStableFunc(jobs, func(a, b job.Job) int { return cmp.Compare(firstOfUser[a.User], firstOfUser[b.User]) })
	mayEndStorm := latestFailures(jobs)
	for i := range jobs {
		j := &jobs[i]
		if mayEndStorm[i] {
			p.judgeStorm(ctx, j, seen)
		}
		p.logNoAction(j, p.judgeOneFinished(ctx, j, seen.listed))
		p.deleteWatch(j)
	}
}

// judgeOneFinished returns its reason, if it raises no alert.
func (p *pass) judgeOneFinished(ctx context.Context, j *job.Job, runningKnown bool) job.Reason {
	if p.judgeNewRun(j) || p.judgeShortJob(ctx, j) {
		return job.Reason{}
	}
	policy := p.policyFor(j)
	if reason := decide.WhyNotJudged(j, policy); !reason.IsZero() {
		return reason
	}
	facts := decide.FinishedJob{Job: *j, Labels: p.Policy().Label(j), RunningUnknown: !runningKnown}
	outcome := decide.Finished(&facts, policy, p.totals(j), p.now)
	p.putTotals(j, outcome.Changed)
	reason := outcome.Reason
	anyRaised := p.judgeFailure(ctx, j)
	for _, finding := range outcome.Findings {
		isRaised, dismissed := p.raiseFinished(ctx, j, finding)
		anyRaised = anyRaised || isRaised
		reason = cmp.Or(dismissed, reason)
	}
	if anyRaised {
		return job.Reason{}
	}
	return reason
}

func (p *pass) raiseFinished(ctx context.Context, j *job.Job, finding decide.Finding) (isRaised bool, dismissed job.Reason) {
	a := job.Alert{Advice: finding.Advice, At: p.now, Job: *j, Like: finding.Similar}
	switch {
	case !finding.Dismissed.IsZero():
		return false, finding.Dismissed
	case p.wasRaised(&a):
		return false, job.ReasonRaisedBefore.Reason()
	case finding.NeedsRecommendation:
		a.Advice, dismissed = decide.FinishedAdvice(a, p.watch(j).PeakLoad, p.recommend(ctx, *j))
	}
	if !dismissed.IsZero() {
		return false, dismissed
	}
	if !p.raise(ctx, a) {
		return false, job.ReasonRaisedBefore.Reason()
	}
	return true, job.Reason{}
}

// judgeStuck reports jobs that have waited long for someone to act.
func (p *pass) judgeStuck(ctx context.Context, jobs []job.Job) {
	for _, j := range jobs {
		if held, isDue := decide.Stuck(p.policyFor(&j), p.stuckSince(&j), p.now); isDue {
			p.raise(ctx, job.Alert{Advice: held, At: p.now, Job: j})
		}
	}
}
