package service

import (
	"cmp"
	"context"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/api"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/submit/hint"
)

func (s Session) riskOf(written string) (predict.Risk, error) {
	var risk config.Risk
	if err := risk.UnmarshalText([]byte(cmp.Or(written, "default"))); err != nil {
		return 0, invalid("risk: %v", err)
	}
	return cmp.Or(predict.Risk(risk), s.Risk), nil
}

// Predict reads the history of the caller, or of the job's owner.
func (s Session) Predict(ctx context.Context, q api.PredictRequest) (predict.Forecast, error) {
	user, err := s.Owner(ctx, q.User)
	if err != nil {
		return predict.Forecast{}, err
	}
	ask, err := s.question(ctx, q)
	if err != nil {
		return predict.Forecast{}, err
	}
	// Only in a file does a job without an owner count as the user's.
	if q.Job != "" && (ask.Next.User != "" || s.File == nil) {
		user = ask.Next.User
	}
	h, err := s.history(ctx, user)
	if err != nil {
		return predict.Forecast{}, err
	}
	s.noteIfEmpty(h, user)
	return ask.Forecast(h.Ended, time.Now(), func(j job.Job) job.Detail { return s.script(ctx, j) }), nil
}

// question finds the job or reads the script that a request is about.
func (s Session) question(ctx context.Context, q api.PredictRequest) (ask predict.Asking, err error) {
	ask = predict.Asking{Subject: cmp.Or(q.Job, q.Name, "script"), Scheduler: s.Scheduler}
	if ask.Risk, err = s.riskOf(q.Risk); err != nil {
		return ask, err
	}
	if q.Job != "" {
		attempts, err := s.find(ctx, q.Job)
		if err != nil {
			return ask, err
		}
		ask.Next = attempts.current()
		ask.Scheduler = s.adviceDialect()
		ask.Script, _ = advice.ScriptOf(s.script(ctx, ask.Next)) // nil for one that is lost
		return ask, nil
	}
	if !s.isCommand && len(q.Script) > LargestScript {
		return ask, invalid("a script may have %s", job.Bytes(LargestScript))
	}
	if err := ask.SetScript(q.Script, cmp.Or(q.Name, "stdin"), s.Site().Additions, time.Now()); err != nil {
		return ask, invalid("%s: %v", ask.Subject, err)
	}
	return ask, nil
}

// Hints returns what the wrapper may say of the caller's scripts.
func (s Session) Hints(ctx context.Context) (hint.Summary, error) {
	h, err := s.history(ctx, s.caller.User)
	return hint.Summary{Scripts: hint.Summarise(h.Ended, time.Now())}, err
}
