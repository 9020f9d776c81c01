// Package predict says what to request next time, and how likely that is to fall
// short. It reads only one user's jobs that have ended, and no clock.
package predict

import (
	"cmp"
	"slices"

	"jobcoach/internal/job"
)

// Prediction is what to do about each part of a request.
type Prediction struct {
	Cores  Suggestion `json:"cores"`
	Memory Suggestion `json:"memory"`
	Time   Suggestion `json:"time"`
}

// Predict reads the request, work, name and submission time of the next job. What
// it leaves to the scheduler is taken to be what the last like run was given.
func (h *History) Predict(next job.Job, accepted Risk) Prediction {
	r := runOf(next).asSubmitted()
	window := h.window(r)
	if i := slices.IndexFunc(window, func(past *run) bool { return past.likeness(r) > mayBeAlike }); i >= 0 {
		r.cores = cmp.Or(r.cores, window[i].cores)
		for of, given := range window[i].asSubmitted().of {
			if r.of[of].asked == 0 {
				r.of[of] = given
			}
		}
	}
	var e evidence
	suggest := func(of Resource) Suggestion {
		e.gather(r, window, of)
		return e.explained(accepted)
	}
	return Prediction{Cores: suggest(Cores), Memory: suggest(Memory), Time: suggest(Time)}
}

func (e *evidence) explained(accepted Risk) Suggestion {
	s := e.suggest(accepted)
	if s.Verdict == Keep && accepted == 0 {
		if bolder := e.suggest(mostByDefault); bolder.Verdict == Less {
			s.Bolder = &Suggestion{Verdict: Less, Amount: bolder.Amount, Risk: bolder.Risk}
		}
	}
	weakest := sameWork
	for _, r := range e.basis {
		s.Runs, weakest = append(s.Runs, r.id), min(weakest, r.likeness(e.next))
		s.Match = cmp.Or(map[likeness]string{sameWork: "script", sameName: "name"}[weakest], "request")
	}
	return s
}
