package monitor

import (
	"errors"
	"fmt"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

type verdict int

const (
	// unjudged is a job that is too young, or whose use is unknown.
	unjudged verdict = iota
	busy
	idle
)

// sighting is one look at a running job.
type sighting struct {
	job     job.Job
	policy  policy
	watch   store.Watch
	verdict verdict
	// load is the cores that the job needs, as far as this look can tell, and
	// recent what it has used since the last look.
	load, recent float64
}

// look adds a measurement to what is known of a job, and counts its strikes.
func (p policy) look(j job.Job, w store.Watch, now time.Time) sighting {
	s := sighting{job: j, policy: p, watch: w}
	s.watch.Seen, s.watch.Measured = now, now
	average, measured := j.Load()
	if !measured {
		s.watch.FirstStrike = time.Time{}
		s.watch.QuietFrom = 0
		s.watch.Overloads = 0 // they must come in a row
		return s
	}
	window := j.Elapsed.Value - w.Elapsed
	// A counter that falls has lost a process, and says nothing of recent use.
	recentKnown := w.Elapsed > 0 && window >= p.shortestWindow() && j.CPU.Value >= w.CPU
	s.recent = average
	if recentKnown {
		s.recent = float64((j.CPU.Value - w.CPU) / window)
		s.watch.PeakLoad = max(w.PeakLoad, s.recent)
	}
	if j.Profile != nil && p.IsOverloaded(&j, j.Profile.Recent) {
		s.recent = max(s.recent, j.Profile.Recent) // a confined job cannot use all that it wants
	}
	if w.Elapsed == 0 || window >= p.shortestWindow() || window < 0 {
		s.watch.Elapsed, s.watch.CPU = j.Elapsed.Value, j.CPU.Value
		s.followPhase(w, recentKnown)
	}
	s.load = average
	if p.lately || j.Answer == job.Consent {
		s.load = max(average, s.recent)
	}
	if j.Profile != nil {
		s.load = max(s.load, j.Profile.Peak, j.Profile.Recent)
	}
	if j.Elapsed.Value < p.MinRuntime || p.lately && !recentKnown {
		return s
	}
	if !p.isIdle(j, s.load) {
		s.verdict = busy
		s.watch.FirstStrike = time.Time{}
		s.watch.Busy = now
		return s
	}
	s.verdict = idle
	if w.FirstStrike.IsZero() {
		s.watch.FirstStrike = now
	}
	return s
}

// followPhase keeps count of how long the job has been quiet, or over its cores.
func (s *sighting) followPhase(before store.Watch, recentKnown bool) {
	const quietBelow = 0.5
	switch quiet := recentKnown && s.policy.isIdle(s.job, s.recent) && s.recent < quietBelow*float64(s.job.CoresChosen()); {
	case !quiet:
		s.watch.QuietFrom = 0
	case before.QuietFrom == 0:
		s.watch.QuietFrom, s.watch.QuietCPU = before.Elapsed, before.CPU
	}
	s.watch.Overloads++
	if !s.policy.IsOverloaded(&s.job, s.recent) {
		s.watch.Overloads = 0
	}
}

// hasLasted reports whether the policy's gap has passed, which takes a later pass.
func (p policy) hasLasted(since, now time.Time) bool {
	return now.After(since) && now.Sub(since) >= p.strikeGap
}

// cannotRestart says, to the owner, why a job can never be restarted.
func cannotRestart(j job.Job) error {
	switch {
	case j.Interactive:
		return errors.New("it is interactive")
	case j.NoRerun:
		return errors.New("it is marked as not rerunnable")
	case j.GPUs > 0:
		return errors.New("it uses a GPU")
	case j.FirstNodeOnly && job.WholeCores(loadOf(j)) > 1:
		return errors.New("only its first node could be measured")
	}
	return nil
}

// forbidsRestart adds the reasons that the owner or an admin can waive.
func (p policy) forbidsRestart(j job.Job, in time.Duration, restartedBefore bool) error {
	switch limit := job.Seconds(p.restartUntil.Seconds()); {
	case restartedBefore:
		return errors.New("it was restarted once already")
	case j.Elapsed.Value > limit:
		return fmt.Errorf("it has run for over %s", limit)
	case j.Elapsed.Value+job.Seconds(in.Seconds()) > limit:
		return fmt.Errorf("it will soon have run for over %s", limit)
	}
	return nil
}

func loadOf(j job.Job) float64 {
	load, _ := j.Load()
	return load
}
