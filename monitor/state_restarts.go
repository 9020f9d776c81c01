package monitor

import (
	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

func (s *state) isRestarting(j *job.Job) bool {
	_, isOpen := s.stored.Restarts[j.Attempt()]
	return isOpen
}

func (s *state) restartedKey(j *job.Job) string { return s.key("restarted", j.User, j.ID) }

func (s *state) wasRestarted(j *job.Job) bool { return s.hasMark(s.restartedKey(j)) }

func (s *state) stoppedRun(j *job.Job) decide.StoppedRun {
	m, _ := s.mark(s.restartedKey(j))
	return decide.StoppedRun{At: m.At, Cores: m.Count, Elapsed: job.Seconds(m.Value)}
}

// markRestarted keeps the stopped run's figures only if a new run follows it.
func (s *state) markRestarted(j *job.Job, runsAgain bool) {
	m := store.Mark{At: s.now, Expires: s.now.Add(restartedTTL)}
	if runsAgain {
		m.Count = j.Cores
		m.Value = float64(j.Elapsed.Value)
	}
	s.putMark(s.restartedKey(j), m)
}

// failureOf says why a job keeps its old size. A journal of v0.1 has only the sentence, and
// one such failure changes what the next step does.
func failureOf(r store.Restart) job.Reason {
	if r.Cause.IsZero() && r.Failure == "the scheduler would not restart it" {
		return job.ReasonStopRefused.Reason()
	}
	return job.StoredReason(r.Cause, r.Failure)
}

func (s *state) firstRelease(j *job.Job) bool {
	return s.touch(s.key("released", j.Attempt()), attemptTTL)
}

func (s *state) firstStop(j *job.Job) bool { return s.touch(s.subjectKey("stopped", j)) }

func (s *state) firstCallOff(j *job.Job) bool { return s.touch(s.subjectKey("called-off", j)) }

func (s *state) firstProblem(j *job.Job, problem job.Reason) bool {
	return s.touch(s.subjectKey("problem/"+problem.String(), j))
}
