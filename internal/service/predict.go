package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/api"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service/history"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/submit/hint"
)

// policy takes a risk as a user wrote it, or "" for the site's.
func (s Session) policy(ctx context.Context, writtenRisk string) (advice.Policy, error) {
	var risk config.Risk
	if err := risk.UnmarshalText([]byte(cmp.Or(writtenRisk, "default"))); err != nil {
		return advice.Policy{}, invalid("risk: %v", err)
	}
	p := s.Thresholds()
	p.Risk = cmp.Or(predict.Risk(risk), s.Risk)
	p.Site = s.Site()
	if !s.SchedulerIsGuess {
		p.Scheduler = s.Scheduler
	}
	var err error
	p.Calibration, err = s.calibration(ctx)
	return p, err
}

// calibration is worked out for a file, once. A store has it from the monitor or an import.
func (s Session) calibration(ctx context.Context) (predict.Calibration, error) {
	if s.File == nil {
		return history.Calibration(ctx, s.Store)
	}
	s.loaded.calibrating.Do(func() {
		// Whoever reads the file's history hears of its faults.
		if s.loadFile(ctx, s.caller.User) == nil {
			s.loaded.calibration, s.loaded.calibrationErr = history.Calibrate(ctx, s.Store)
		}
	})
	return s.loaded.calibration, s.loaded.calibrationErr
}

// recommend evaluates a job that was looked up. Its attempts may be newer than the history.
func (s Session) recommend(ctx context.Context, p advice.Policy, j job.Job, attempts found, scripts advice.Scripts) (advice.Recommendation, error) {
	owner := j.User
	// Only in a file does a job without an owner count as the user's.
	if owner == "" && s.File != nil {
		owner = s.caller.User
	}
	// A large array is not read twice.
	const manyTasks = 5000
	if len(attempts) > manyTasks {
		s.knownArray = workload.ArrayOf(&j)
	}
	h, err := s.history(ctx, owner)
	if errors.Is(err, importer.ErrUndated) {
		err = nil // Such a file has no order of runs, so the job stands alone.
	}
	return advice.Evaluate(p, workload.Among(j, h.with(attempts)), scripts), err
}

// scripts looks each script up once.
func (s Session) scripts(ctx context.Context) advice.Scripts {
	known := map[string]job.Detail{}
	return func(j job.Job) job.Detail {
		key := j.Cluster + "/" + j.Attempt() + j.Script
		if _, isKnown := known[key]; !isKnown {
			known[key] = s.ofCluster(ctx, j.Cluster).script(ctx, j)
		}
		return known[key]
	}
}

// Predict says what a script, or a job's next run, should ask for.
func (s Session) Predict(ctx context.Context, q api.PredictRequest) (advice.Forecast, error) {
	user, err := s.Owner(ctx, q.User)
	if err != nil {
		return advice.Forecast{}, err
	}
	if q.Job == "" {
		return s.predictScript(ctx, user, q)
	}
	s, attempts, err := s.locate(ctx, q.Job)
	if err != nil {
		return advice.Forecast{}, err
	}
	p, err := s.policy(ctx, q.Risk)
	if err != nil {
		return advice.Forecast{}, err
	}
	j, _, err := s.withTimelines(ctx, attempts.current())
	if err != nil {
		return advice.Forecast{}, err
	}
	if j.State == job.Failed {
		j = s.withFailure(ctx, j)
	}
	r, err := s.recommend(ctx, p, j, attempts, s.scripts(ctx))
	return r.Forecast(q.Job), err
}

func (s Session) predictScript(ctx context.Context, user string, q api.PredictRequest) (advice.Forecast, error) {
	subject := cmp.Or(q.Name, "script")
	if !s.isCommand && len(q.Script) > MaxScriptSize {
		return advice.Forecast{}, invalid("a script may have %s", job.Bytes(MaxScriptSize))
	}
	own := job.Detail{Script: q.Script}
	s, err := s.forScript(ctx, own)
	if err != nil {
		return advice.Forecast{}, err
	}
	p, err := s.policy(ctx, q.Risk)
	if err != nil {
		return advice.Forecast{}, err
	}
	p.Scheduler = s.Scheduler
	parsed, err := p.Parse(own)
	if err != nil {
		return advice.Forecast{}, invalid("%s: %v", subject, err)
	}
	h, err := s.history(ctx, user)
	if err != nil {
		return advice.Forecast{}, err
	}
	s.noteIfEmpty(h, user)
	next := workload.JobOf(parsed, cmp.Or(q.Name, "stdin"), time.Now())
	if s.several {
		next.Cluster = s.current.Name
	}
	ofRuns := s.scripts(ctx)
	r := advice.Evaluate(p, workload.Among(next, h.with(nil)), func(j job.Job) job.Detail {
		if j.ID == "" {
			return own
		}
		return ofRuns(j)
	})
	r.HasScript = true
	return r.Forecast(subject), nil
}

// forScript returns the session for the cluster that a script would go to. As for sbatch,
// the caller's choice beats the script's own --clusters, and of a list the first is taken here.
func (s Session) forScript(ctx context.Context, own job.Detail) (Session, error) {
	parsed, err := advice.Policy{Scheduler: s.Scheduler, Site: s.Site()}.Parse(own)
	if err != nil || len(s.choice.Named) > 0 {
		return s.one(ctx)
	}
	names, _ := api.ParseClusters(parsed.Submission.First("clusters").Value) // The linter names a bad one.
	if len(names) > 0 && names[0] != api.AllClusters {
		s = s.On(api.ClusterChoice{Named: names[:1], Home: s.choice.Home})
	}
	return s.one(ctx)
}

// Hints returns what the wrapper may say of the caller's scripts.
func (s Session) Hints(ctx context.Context) (hint.Summary, error) {
	s, err := s.one(ctx)
	if err != nil {
		return hint.Summary{}, err
	}
	p, policyErr := s.policy(ctx, "")
	h, err := s.history(ctx, s.caller.User)
	// The scheduler gets one wait for all the scripts.
	limited, cancel := context.WithTimeout(ctx, schedulerTimeout)
	defer cancel()
	return hint.Summary{Scripts: hint.Summarise(p, h.Ended, s.scripts(limited), h.Open...), Programs: hint.Programs(h.Ended)}, cmp.Or(policyErr, err)
}
