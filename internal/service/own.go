package service

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service/history"
	"jobcoach/lint"
	"jobcoach/store"
)

// LargestScript keeps one check to a few megabytes and milliseconds.
const LargestScript = 256 << 10

var linting = make(chan struct{}, 2*runtime.NumCPU())

// Lint has no folder to look in, so it opens no path that a script names.
func (d *Service) Lint(source string, args []string) (lint.Report, error) {
	const mostArgs = 200
	if len(source) > LargestScript || len(args) > mostArgs {
		return lint.Report{}, invalid("a script may have %s, and %d arguments", job.Bytes(LargestScript), mostArgs)
	}
	linting <- struct{}{}
	defer func() { <-linting }()
	checked, err := lint.Check("script", []byte(source), lint.Options{Args: args, Installed: string(d.Scheduler), Site: d.Site(), Disable: d.Disable})
	if err != nil {
		return checked, invalid("%v", err)
	}
	return checked, nil
}

// PredictRequest asks for a prediction, of a script or of a job's next run.
type PredictRequest struct {
	Script string `json:"script,omitempty"`
	// Name is the script's file, after which a job is named.
	Name string `json:"name,omitempty"`
	Job  string `json:"job,omitempty"`
	User string `json:"user,omitempty"`
	Risk string `json:"risk,omitempty"`
}

func (v Session) riskOf(written string) (predict.Risk, error) {
	var risk config.Risk
	if err := risk.UnmarshalText([]byte(cmp.Or(written, "default"))); err != nil {
		return 0, invalid("risk: %v", err)
	}
	return cmp.Or(predict.Risk(risk), v.Risk), nil
}

// Predict reads the history of the caller, or of the job's owner.
func (v Session) Predict(ctx context.Context, q PredictRequest) (predict.Forecast, error) {
	user, err := v.subject(q.User)
	if err != nil {
		return predict.Forecast{}, err
	}
	ask := predict.Asking{Subject: cmp.Or(q.Job, q.Name, "script"), Scheduler: v.Scheduler}
	if ask.Risk, err = v.riskOf(q.Risk); err != nil {
		return predict.Forecast{}, err
	}
	switch {
	case q.Job != "":
		if ask.Next, err = v.find(ctx, q.Job); err != nil {
			return predict.Forecast{}, err
		}
		user = ask.Next.User
		ask.Script, _ = advice.ScriptOf(v.script(ctx, ask.Next))
	case len(q.Script) > LargestScript:
		return predict.Forecast{}, invalid("a script may have %s", job.Bytes(LargestScript))
	default:
		if err := ask.SetScript(q.Script, cmp.Or(q.Name, "stdin"), v.Site().Additions, time.Now()); err != nil {
			return predict.Forecast{}, invalid("%v", err)
		}
	}
	jobs, err := v.past(ctx, store.JobQuery{User: user, Last: predict.MostRead})
	return ask.Forecast(jobs, time.Now(), func(j job.Job) job.Detail { return history.ScriptOf(ctx, v.Store, nil, j) }), err
}

// past is for one user. A job without an owner has no history, not everyone's.
func (v Session) past(ctx context.Context, p store.JobQuery) (jobs []job.Job, err error) {
	if p.User != "" && v.History != nil {
		return v.History(ctx, p)
	} else if p.User != "" {
		err = v.Store.VisitJobs(ctx, p, func(_ string, own []job.Job) error { jobs = own; return nil })
	}
	return jobs, err
}

// monthOf reads a month, for which "" is the last with a job of the user, or of anyone.
func (v Session) monthOf(ctx context.Context, written, user string) (time.Time, error) {
	if written != "" {
		month, err := report.ParseMonth(written)
		if err != nil {
			return month, invalid("%v", err)
		}
		return month, nil
	}
	month, err := history.LastMonth(ctx, v.Store, user)
	return cmp.Or(month, report.MonthOf(time.Now())), err
}

// Month returns a user's report.
func (v Session) Month(ctx context.Context, user, month, risk string) (m report.Month, err error) {
	if user, err = v.subject(user); err != nil {
		return m, err
	}
	// The scheduler gets one wait for all the scripts.
	briefly, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s := report.Setting{Now: time.Now(), Detail: func(j job.Job) job.Detail {
		if kept := history.ScriptOf(ctx, v.Store, nil, j); kept.Script != "" {
			return kept
		}
		return v.script(briefly, j)
	}}
	if s.Risk, err = v.riskOf(risk); err != nil {
		return m, err
	}
	if s.Month, err = v.monthOf(ctx, month, user); err != nil {
		return m, err
	}
	if s.Prior, err = v.Store.Prior(ctx); err != nil {
		return m, err
	}
	jobs, err := v.past(ctx, store.JobQuery{User: user, Since: report.Since(s.Month)})
	return report.ForUser(user, jobs, s), err
}
