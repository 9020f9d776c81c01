package predict

import (
	"cmp"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
)

// MostRead is how many of a user's last jobs are worth fetching for a forecast.
const MostRead = 3000

// Asking is a question about a script, or about a job's next run.
type Asking struct {
	// Subject is the path or the id that was given.
	Subject string
	Next    job.Job
	// Script is nil for a job whose script is lost.
	Script    *script.Script
	Scheduler directive.Dialect
	Risk      Risk
}

// SetScript makes it a question about a script, whose job is named after a path.
func (a *Asking) SetScript(source, path string, additions site.Additions, now time.Time) (err error) {
	if a.Script, err = script.Parse([]byte(source), script.Submitted{Hint: a.Scheduler, Plugins: additions.Options, Apps: additions.Applications}); err == nil {
		a.Next = workload.JobOf(a.Script, path, now)
	}
	return err
}

// Forecast is a prediction with the lines that would follow it.
type Forecast struct {
	Subject string `json:"subject"`
	Work    string `json:"work,omitempty"`
	Prediction
	HasScript bool       `json:"has_script"`
	Edits     []job.Edit `json:"edits"`
	// Directives are the lines of Edits, to paste.
	Directives []string `json:"directives"`
	// Overridden says that the job's request was not the one in its script.
	Overridden bool `json:"overridden,omitempty"`
}

// Forecast takes the owner's jobs in the order in which they ended.
func (a Asking) Forecast(jobs []job.Job, now time.Time, scriptOf func(job.Job) job.Detail) Forecast {
	next, s := a.Next, a.Script
	// Scripts are kept of only some jobs, and the last of the same name is the next best.
	for _, j := range slices.Backward(jobs) {
		if s == nil && j.Name == next.Name && j.Script != "" {
			s, _ = advice.ScriptOf(scriptOf(j))
			break
		}
	}
	next.Submit = now
	if s != nil {
		next.Work = cmp.Or(next.Work, s.Work())
	}
	f := Forecast{a.Subject, next.Work, HistoryOf(jobs, Calibration{}).Predict(next, a.Risk), s != nil, []job.Edit{}, []string{}, false}
	f.Overridden = a.Script != nil && next.ID != "" && advice.IsOverridden(a.Script, next)
	if advice.IsChain(s) && f.Time.Killed > 0 {
		f.Time.Verdict, f.Time.Amount = Keep, 0
	}
	f.heedLastRuns(lastLike(jobs, next))
	// Fewer cores must not take away memory that came with them.
	next.State = job.Pending
	next.Cores = max(int(f.Cores.Asked), 1)
	next.CoresAsked = 0
	next.Mem = job.Bytes(f.Memory.Asked)
	to := job.Advice{SuggestedCores: int(f.Cores.Amount), SuggestedMem: job.Bytes(f.Memory.Amount), SuggestedTime: job.Seconds(f.Time.Amount)}
	if f.HasScript {
		f.Edits = append(f.Edits, advice.Rewrite(s, next, to)...)
	} else {
		f.Edits = append(f.Edits, advice.Directives(a.Scheduler, next, to)...)
	}
	for _, edit := range f.Edits {
		if edit.After != "" {
			f.Directives = append(f.Directives, edit.After)
		}
	}
	return f
}

// lastLike returns the newest runs of a job's programs or name, the newest first.
func lastLike(jobs []job.Job, next job.Job) (like []*run) {
	wanted := runOf(next)
	for _, j := range slices.Backward(jobs) {
		if r := runOf(j); hasRun(j) && r.similarity(wanted) > maybeSimilar {
			like = append(like, r)
			if len(like) == basisRuns {
				break
			}
		}
	}
	return like
}

// heedLastRuns only ever leaves a request nearer to what it is.
func (p *Prediction) heedLastRuns(like []*run) {
	// A run that failed needed at least what it had used by then.
	for of, s := range map[Resource]*Suggestion{Memory: &p.Memory, Time: &p.Time} {
		for _, r := range like {
			if used := r.of[of].used; !r.completed && used > s.Most && s.Verdict != More && s.Verdict != Thin {
				*s = s.atLeast(withHeadroom(of, used), used)
			}
		}
	}
	// Its owner has moved to fewer cores, and they did.
	overflowed := func(r *run) bool { return r.of[Cores].used > r.of[Cores].asked }
	if len(like) > 0 && p.Cores.Verdict == More && like[0].completed && like[0].of[Cores].asked <= p.Cores.Asked && !slices.ContainsFunc(like, overflowed) {
		p.Cores.Verdict, p.Cores.Amount = Keep, 0
	}
}

func (s Suggestion) atLeast(amount, used float64) Suggestion {
	s.Most, s.Bolder = used, nil
	if s.Verdict == Less {
		s.Amount = max(s.Amount, amount)
	}
	if s.Asked > 0 && s.Amount >= worthwhile*s.Asked {
		s.Verdict = Keep
		s.Amount = 0
		s.Risk = 0
	}
	return s
}
