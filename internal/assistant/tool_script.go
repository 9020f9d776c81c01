package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/api"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

func (q *questionState) lint(ctx context.Context, args router.Arguments) (*result, error) {
	r, subject, err := q.scriptOf(ctx, args, "lint")
	if err != nil || r.script == "" {
		return r, err
	}
	checked, err := q.session.Lint(r.script, nil)
	if err != nil {
		return nil, err
	}
	r.request(checked.Request)
	switch {
	case len(checked.LimitsReached) > 0:
		r.say("I could not check all of %s: %s.", subject, strings.Join(checked.LimitsReached, "; "))
	case len(checked.Findings) == 0:
		r.say("I found nothing wrong in %s. Files and modules are not looked at here; jobcoach lint checks those too.", subject)
	default:
		r.say("I found %s in %s.", text.Count(len(checked.Findings), "thing")+" to change", subject)
	}
	r.findings(checked.Findings)
	return r, nil
}

func (r *result) request(asked lint.Request) {
	if asked.Cores > 0 {
		r.fact("script_cores_requested", text.Count(asked.Cores, "core"))
	}
	if asked.MemBytes > 0 {
		r.fact("script_memory_requested", job.Bytes(asked.MemBytes))
	}
	if asked.TimeSeconds > 0 {
		r.fact("script_time_requested", job.Seconds(asked.TimeSeconds))
	}
	if asked.GPUs > 0 {
		r.fact("script_gpus_requested", text.Count(asked.GPUs, "GPU"))
	}
}

func (r *result) findings(findings []lint.Finding) {
	const maxShown = 8
	for _, f := range findings[:min(len(findings), maxShown)] {
		place := "The request"
		if f.Line > 0 {
			place = fmt.Sprint("Line ", f.Line)
		}
		r.parts = append(r.parts, part{
			text: fmt.Sprintf("%s, %s: %s. Fix: %s [%s]", place, f.Severity, f.Message, f.Fix, f.Rule), quotesScript: true,
			unquoted: fmt.Sprintf("%s, %s: %s.", place, f.Severity, f.Rule),
		})
	}
	if len(findings) > maxShown {
		r.say("For the other %d, run: jobcoach lint FILE", len(findings)-maxShown)
	}
}

func (q *questionState) predict(ctx context.Context, args router.Arguments) (*result, error) {
	r := &result{script: args.Script}
	ask := api.PredictRequest{Script: args.Script, Name: q.question.ScriptName}
	subject := "this script"
	var d api.JobDetails
	if args.Script == "" {
		var err error
		if d, r, err = q.jobDetails(ctx, args.Job); err != nil {
			return nil, err
		}
		ask = api.PredictRequest{Job: d.Job.ID}
		subject = "the next run of " + label(submission{[]*job.Job{&d.Job.Job}})
		r.title(d.Job.Job)
	}
	f, err := q.sessionFor(string(args.Job)).Predict(ctx, ask)
	if err != nil {
		return nil, err
	}
	if f.Cores.Verdict != predict.Thin || f.Memory.Verdict != predict.Thin || f.Time.Verdict != predict.Thin {
		r.forecast(f, subject)
		r.focus(args, d.Job.Job, f.Recommended)
		return r, nil
	}
	r.say("There is too little history for %s: a prediction needs %d similar runs that completed.", subject, predict.FewestRuns)
	if f.Recommended.HasChange() {
		r.add("So there is no risk to state.")
		r.recommend("Going by what has run so far, ask for", f.Recommended, "")
		r.forecastEdits(f)
		return r, nil
	}
	if f.Storm != nil {
		r.say("%s", diagnose.StormAdvice(f.Storm))
		return r, nil
	}
	r.add("Run it with room to spare, and ask again.")
	if checked, lintErr := q.session.Lint(r.script, nil); lintErr == nil {
		r.request(checked.Request)
		r.findings(checked.Findings)
	}
	return r, nil
}

func (r *result) forecast(f advice.Forecast, subject string) {
	runs := slices.MaxFunc([][]string{f.Cores.Runs, f.Memory.Runs, f.Time.Runs}, func(a, b []string) int { return len(a) - len(b) })
	r.say("For %s, going by your last %s:", subject, text.Count(len(runs), "similar run"))
	r.fact("like", text.Count(len(runs), "run"))
	for _, id := range runs {
		r.factOf(id, "id", job.ShortID(id))
	}
	cores := func(n float64) any {
		if n != float64(int(n)) {
			return fmt.Sprintf("%.1f cores", n)
		}
		return text.Count(int(n), "core")
	}
	r.parts = append(r.parts, part{text: strings.Join([]string{
		r.suggestion("Cores", f.Cores, cores),
		r.suggestion("Memory", f.Memory, func(n float64) any { return job.Bytes(n) }),
		r.suggestion("Time", f.Time, func(n float64) any { return job.Seconds(n) }),
	}, "\n")})
	if f.HasFigureWithoutVerdict() {
		r.recommend("In all, ask for", f.Recommended, "next_")
	}
	r.forecastEdits(f)
}

func (r *result) forecastEdits(f advice.Forecast) {
	r.notes(r.editsBefore(f.Edits, f.Notes))
	if f.Overridden && len(f.Edits) > 0 {
		r.say(advice.Overridden)
	}
}

func (r *result) suggestion(label string, s predict.Suggestion, write func(float64) any) string {
	fact := func(role string, n float64) string { return r.fact("next_"+strings.ToLower(label)+"_"+role, write(n)) }
	line := "- " + label + ": "
	switch {
	case s.Verdict == predict.Thin:
		return line + "too few runs were measured to say."
	case s.Amount > 0 && s.Asked > 0:
		line += "ask for " + fact("suggested", s.Amount) + " instead of " + fact("requested", s.Asked) + "."
	case s.Amount > 0:
		line += "ask for " + fact("suggested", s.Amount) + "."
	case s.Asked > 0:
		line += "keep the request of " + fact("requested", s.Asked) + "."
	default:
		line += "no change."
	}
	if s.Killed > 0 {
		line += fmt.Sprintf(" Of all its runs, %d ran out of it, so the need may be greater still.", s.Killed)
	} else if s.Most > 0 {
		line += " Those runs used at most " + fact("used", s.Most) + "."
	}
	if s.Risk > 0 {
		line += " The risk of falling short is " + r.fact("next_"+strings.ToLower(label)+"_risk", text.Chance(s.Risk)) + "."
	}
	return line
}
