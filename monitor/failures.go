package monitor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/lint"
	"jobcoach/monitor/internal/decide"
)

// kin is one owner's jobs that are plainly the same work. It only spares a pass from looking at each of them.
type kin struct{ user, family string }

func kinOf(j *job.Job) kin { return kin{j.User, cmp.Or(workload.FamilyOf(j), j.Name)} }

func hasFailed(j *job.Job) bool {
	return j.State == job.Failed || j.State == job.OutOfMemory || j.State == job.Timeout
}

// readLogs diagnoses the jobs that have newly failed, while the scheduler still knows their logs.
func (p *pass) readLogs(ctx context.Context, finished []job.Job) {
	const maxLogs = 300
	if p.ReadLogs == nil {
		return
	}
	var chosen []*job.Job
	counts := map[kin]int{}
	for i := range slices.Backward(finished) {
		j := &finished[i]
		isNew := (hasFailed(j) || j.FailedStep != "") && !p.wasJudged(j)
		if !isNew || j.Interactive || j.Start.IsZero() || p.Config.Exempt.Cover(*j) {
			continue
		}
		// So many show whether a storm has one cause. The rest are read when someone asks.
		if counts[kinOf(j)] < 2*diagnose.StormLength && len(chosen) < maxLogs {
			counts[kinOf(j)]++
			chosen = append(chosen, j)
		}
	}
	slices.SortStableFunc(chosen, func(a, b *job.Job) int { return cmp.Compare(a.User, b.User) })
	ctx, cancel := context.WithTimeout(ctx, p.measureFor()/4)
	defer cancel()
	p.ReadLogs(ctx, chosen)
}

// readLogFor looks for a fatal error in a completed job whose owner is about to hear of it anyway.
func (p *pass) readLogFor(ctx context.Context, a *job.Alert) {
	isUnread := a.Job.State == job.Completed && a.Job.Failure == nil && !a.Job.Interactive
	if p.ReadLogs != nil && isUnread && time.Now().Before(p.scriptDeadline) {
		ctx, cancel := context.WithDeadline(ctx, p.scriptDeadline)
		defer cancel()
		p.ReadLogs(ctx, []*job.Job{&a.Job})
	}
}

// latestFailures returns the positions of the jobs by which to look for a storm.
func latestFailures(jobs []job.Job) map[int]bool {
	const maxPerUser = 20
	latest := map[kin]int{}
	perUser := map[string]int{}
	for i := range slices.Backward(jobs) {
		j := &jobs[i]
		if !hasFailed(j) {
			continue
		}
		at, isKnown := latest[kinOf(j)]
		if !isKnown && perUser[j.User] < maxPerUser {
			perUser[j.User]++
			latest[kinOf(j)] = i
		} else if isKnown && j.End.After(jobs[at].End) {
			latest[kinOf(j)] = i
		}
	}
	positions := map[int]bool{}
	for _, i := range latest {
		positions[i] = true
	}
	return positions
}

// judgeStorm tells a job's owner at once if its workload only fails.
func (p *pass) judgeStorm(ctx context.Context, j *job.Job, seen observation) {
	if p.Config.Exempt.Cover(*j) || j.Interactive {
		return
	}
	r := p.recommend(ctx, *j)
	if r.Storm == nil {
		return
	}
	var running []job.Seconds
	for _, other := range slices.Concat(seen.measured, seen.unmeasured) {
		if other.User == j.User && kinOf(&other) == kinOf(j) {
			running = append(running, other.Elapsed.Value)
		}
	}
	if !decide.IsStormDue(r.Storm, running) || !p.firstStorm(j, r.Storm.Cause) {
		return
	}
	example := *j
	if at := slices.IndexFunc(p.adviser.history, func(run job.Job) bool { return run.ID == r.Storm.Example && run.Cause() == r.Storm.Cause }); at >= 0 {
		example = p.adviser.history[at]
	}
	a := job.Alert{Advice: job.Advice{Kind: job.FailureStorm, Storm: r.Storm}, At: p.now, Job: example}
	d := p.diagnosisOf(ctx, &example)
	d.AddRequest(&example, r.Recommended, r.Edits)
	a.Edits, a.Instead = d.Edits, d.Advice()
	p.raise(ctx, a)
}

// judgeFailure reports one failure, if that is worth a place in a digest.
func (p *pass) judgeFailure(ctx context.Context, j *job.Job) (isRaised bool) {
	a := job.Alert{Advice: job.Advice{Kind: job.CostlyFailure}, At: p.now, Job: *j}
	if !decide.IsCostlyFailure(j, p.policyFor(j)) || p.wasRaised(&a) || p.recommend(ctx, *j).Storm != nil {
		return false
	}
	d := p.diagnosisOf(ctx, j)
	a.Edits, a.Instead = d.Edits, d.Advice()
	return p.raise(ctx, a)
}

// diagnosisOf takes a job that has a cause.
func (p *pass) diagnosisOf(ctx context.Context, j *job.Job) *diagnose.Diagnosis {
	policy := p.Policy()
	return diagnose.Explain(j, p.scriptOf(ctx, *j).Script, lint.Options{Installed: string(policy.Scheduler), Site: policy.Site})
}
