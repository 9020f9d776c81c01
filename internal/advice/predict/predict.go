// Package predict says what to request next time, and how likely that is to fall
// short. It reads one user's jobs that have ended and their cluster's Calibration, and
// no clock.
package predict

import (
	"cmp"

	"jobcoach/internal/job"
)

// Prediction is what to do about each part of a request.
type Prediction struct {
	Cores  Suggestion `json:"cores"`
	Memory Suggestion `json:"memory"`
	Time   Suggestion `json:"time"`
}

// Predict reads the request, work and name of the next job, and not its submission
// time. It leaves out the runs that ended after the last one of that work or name.
func (h *History) Predict(next job.Job, accepted Risk) Prediction {
	v := h.viewFor(runOf(next), len(h.runs))
	var e evidence
	suggest := func(of Resource) Suggestion {
		e.gather(v, of)
		h.calibrate(&e, v, &h.cluster)
		return e.explained(accepted)
	}
	p := Prediction{Cores: suggest(Cores), Memory: suggest(Memory), Time: suggest(Time)}
	if p.Cores.Verdict == Less {
		p.Time = p.Time.allowing(onFewerCores(e.basis, p.Cores.Amount))
	}
	return p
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
		s.Runs = append(s.Runs, r.id)
		weakest = min(weakest, r.similarity(e.next))
		s.Match = cmp.Or(map[similarity]string{sameWork: "script", sameName: "name"}[weakest], "request")
	}
	return s
}

// onFewerCores returns the longest that the runs could take on so many cores. A mean
// hides a phase that used them all, which fewer cores stretch. At worst that adds
// the time which the new cores need for the whole work.
func onFewerCores(runs []*run, cores float64) (seconds float64) {
	for _, r := range runs {
		if had := r.of[Cores].asked; had > cores && !r.watched {
			took := r.of[Time].used
			if r.of[Time].killed {
				took = withHeadroom(Time, took) // the stretch must not use up the time that it lacked
			}
			seconds = max(seconds, took*(1+r.load/cores*(1-cores/had)))
		}
	}
	return seconds
}

// allowing raises a time to what fewer cores may need.
func (s Suggestion) allowing(seconds float64) Suggestion {
	needed := roundUp(Time, seconds)
	if s.Bolder != nil && s.Bolder.Amount < needed {
		s.Bolder = nil
	}
	switch {
	case needed <= cmp.Or(s.Amount, s.Asked) || s.Verdict == Thin:
	case s.Asked > 0 && needed > s.Asked:
		s.Verdict = More
		s.Amount = needed
		s.Risk = 0
	case s.Asked > 0 && needed >= worthwhile*s.Asked:
		s.Verdict = Keep
		s.Amount = 0
		s.Risk = 0
	default:
		s.Amount = needed
	}
	return s
}
