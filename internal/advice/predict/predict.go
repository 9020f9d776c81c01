// Package predict says what to request next time, and how likely that is to fall
// short. It reads one user's jobs that have ended and their cluster's Calibration, and
// no clock.
package predict

import (
	"cmp"

	"jobcoach/internal/job"
)

// MaxJobs is how many of a user's last jobs are worth reading.
const MaxJobs = 3000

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
	return Prediction{Cores: suggest(Cores), Memory: suggest(Memory), Time: suggest(Time)}
}

func (e *evidence) explained(accepted Risk) Suggestion {
	s := e.suggest(accepted)
	if s.Verdict == Keep && accepted == 0 {
		if bolder := e.suggest(maxDefaultRisk); bolder.Verdict == Less {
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
