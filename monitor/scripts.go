package monitor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/script"
	"jobcoach/internal/service/history"
	"jobcoach/lint"
	"jobcoach/monitor/internal/decide"
)

// Each script costs a call to the scheduler.
const (
	maxScriptsPerPass = 100
	maxScriptsPerUser = 20
	// maxScriptsOfKin is for a day.
	maxScriptsOfKin = 20
)

// judgeScripts mails the errors of scripts that were not checked at submission.
func (p *pass) judgeScripts(ctx context.Context, seen observation) {
	if p.WasChecked == nil {
		return
	}
	var waiting []job.Job
	for _, key := range slices.Sorted(maps.Keys(seen.waiting)) {
		waiting = append(waiting, seen.waiting[key])
	}
	read := 0
	perUser := map[string]int{}
	// Finished jobs come first, since the others will be listed again.
	for _, jobs := range [][]job.Job{seen.finished, seen.measured, seen.unmeasured, waiting, seen.stuck} {
		for i := range jobs {
			j := &jobs[i]
			// Whoever cancelled a job has probably seen what was wrong.
			if j.Interactive || j.State == job.Cancelled || p.wasScriptRead(j) || p.Config.Exempt.Cover(*j) {
				continue
			}
			hasTime := read < maxScriptsPerPass && ctx.Err() == nil && time.Now().Before(p.scriptDeadline)
			if hasTime && perUser[j.User] < maxScriptsPerUser && p.takeScriptTurn(j) {
				read++
				perUser[j.User]++
				p.judgeScript(ctx, *j)
			}
		}
	}
}

func (p *pass) judgeScript(ctx context.Context, j job.Job) {
	detail := p.scriptAlone(ctx, j)
	s, err := script.OfJob(detail)
	if err != nil {
		return
	}
	policy := p.Policy()
	opts := lint.Options{Scheduler: detail.Scheduler, Installed: string(policy.Scheduler), Site: policy.Site, Disable: p.DisabledRules}
	found := errorsInScript(&j, s, detail.Script, opts)
	if j.Work == "" {
		j.Work = s.Work()
	}
	if len(found) == 0 || p.wereErrorsTold(&j, found) || p.WasChecked(ctx, j, detail.Script) {
		return
	}
	a := job.Alert{Advice: job.Advice{Kind: job.ScriptErrors, Errors: found}, At: p.now, Job: j}
	a.Pipeline = cmp.Or(job.PipelineInScript(detail.Script), j.Pipeline())
	if a.Pipeline.Engine != "" {
		for i := range a.Errors {
			a.Errors[i].Fix = "" // It says how to edit the script.
		}
	}
	// Errors that are held back after another such mail are left for a later run of the workload.
	route, _ := decide.Mail(a, p.policyFor(&j), p.mailState(&a, p.frequency(ctx, &j), p.AdminsOnly), p.now)
	if p.raise(ctx, a) && (route != decide.Withhold || p.frequency(ctx, &j) == decide.Never) {
		p.markErrorsTold(&j, found)
	}
}

// scriptAlone is scriptOf without the calls that only a restart needs.
func (p *pass) scriptAlone(ctx context.Context, j job.Job) job.Detail {
	if detail, isKnown := p.adviser.details[j.Attempt()]; isKnown {
		return detail
	}
	ctx, cancel := context.WithDeadline(ctx, p.scriptDeadline)
	defer cancel()
	j.State = ""
	detail, err := history.ScriptOf(ctx, p.Store, p.Observer, j)
	history.LogLookUp(ctx, p.Logger, err, logging.Job(j))
	return detail
}
