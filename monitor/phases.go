package monitor

import (
	"cmp"
	"context"

	"jobcoach/internal/job"
)

// judgePhases tells an owner, while the job runs, of what its average hides.
// None of this ever stops a job.
func (p *pass) judgePhases(ctx context.Context, s sighting) {
	j, w := s.job, s.watch
	alert := func(changes job.Advice) { p.tell(ctx, job.Alert{Advice: changes, At: p.now, Job: j}) }
	if w.Overloads >= 2 {
		p.tellOverloaded(ctx, s)
	}
	// A job that has been idle all along is dealt with by its strikes.
	quiet := j.Elapsed.Value - w.QuietFrom
	if w.QuietFrom > 0 && quiet > 0 && quiet.Duration() >= s.policy.quietFor && !s.policy.isIdle(j, float64(w.QuietCPU/w.QuietFrom)) {
		s.load = float64((j.CPU.Value - w.QuietCPU) / quiet)
		if !isContradicted(p.Config, s) {
			alert(job.Advice{Kind: job.CPUUnder, SuggestedCores: job.WholeCores(s.load), Lately: quiet, RecentLoad: s.load, PeakLoad: w.PeakLoad})
		}
	}
	if used, ok := nodesInUse(j); ok && j.Elapsed.Value.Duration() >= s.policy.nodeIdleAfter {
		alert(job.Advice{Kind: job.NodeIdle, SuggestedNodes: used})
	}
}

func (p *pass) tellOverloaded(ctx context.Context, s sighting) {
	more := job.Advice{Kind: job.CPUOver, SuggestedCores: job.WholeCores(s.recent), RecentLoad: s.recent, PeakLoad: s.watch.PeakLoad}
	a := job.Alert{Advice: more, At: p.now, Job: s.job}
	if key, _ := p.toldKey(a); !p.has(key) {
		r := p.recommendForRunning(ctx, s.job, s.recent)
		a.SuggestedCores = cmp.Or(r.Cores, a.SuggestedCores)
		a.Advice = r.Complete(a.Advice)
	}
	p.tell(ctx, a)
}

// nodesInUse is ok if some of a job's nodes do nothing. The nodes' own load
// decides; without it, ranks that went uncounted look the same, and the mail says so.
func nodesInUse(j job.Job) (int, bool) {
	if len(j.Nodes) < 2 || loadOf(j) < 1 {
		return 0, false
	}
	if j.Hosts.Load.Known {
		return max(len(j.Nodes)-len(j.Hosts.Idle), 1), len(j.Hosts.Idle) > 0
	}
	return 1, j.FirstNodeOnly
}

// judgeStuck tells of jobs that have waited long for someone to act.
func (p *pass) judgeStuck(ctx context.Context, jobs []job.Job) {
	for _, j := range jobs {
		key := p.key("stuck", j.User, j.ID)
		p.firstTime(key, 6*stuckEvery)
		if since, _ := p.mark(key); p.now.Sub(since.At) >= policyFor(p.Config, j).heldFor {
			p.tell(ctx, job.Alert{Advice: job.Advice{Kind: job.Held, Lately: job.Seconds(p.now.Sub(since.At).Seconds())}, At: p.now, Job: j})
		}
	}
}
