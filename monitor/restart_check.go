package monitor

import (
	"context"

	"jobcoach/internal/job"
	"jobcoach/internal/script/rerun"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// checkRestart reads the job's script and its limits. Unless it finds an obstacle, it fills in
// the restart's shapes and advice, and what is known of a second run.
func (p *pass) checkRestart(ctx context.Context, r *store.Restart) (check decide.RestartCheck, _ error) {
	a := &r.Alert
	detail, err := p.Observer.Detail(ctx, a.Job)
	if err != nil {
		return check, err
	}
	p.adviser.details[a.Job.Attempt()] = detail
	r.From = detail.Shape
	r.To, check.Obstacle = decide.Shrink(*a, detail)
	if !check.Obstacle.IsZero() {
		return check, nil
	}
	verdict, err := p.inspect(ctx, a.Job, detail, r.To)
	if err != nil {
		return check, err
	}
	check = decide.CheckScript(*a, p.policyFor(&a.Job), verdict)
	if check.Obstacle.IsZero() {
		a.Advice = p.recommendForRunning(ctx, a.Job, decide.JudgedLoad(*a)).Complete(a.Advice)
		a.SuggestedCores = r.To.Cores()
		a.Rerun = check.Rerun
	}
	return check, nil
}

func (m *Monitor) inspect(ctx context.Context, j job.Job, d job.Detail, to job.Shape) (rerun.Verdict, error) {
	if m.Inspect == nil {
		return rerun.Check(rerun.Of(j, d, to)), nil
	}
	return m.Inspect(ctx, j, d, to)
}
