package monitor

import (
	"fmt"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// changeKey is store.WaitingKey, except for what observe mode only pretends.
func (s *state) changeKey(j *job.Job) string { return s.key(store.WaitingKey(j)) }

func (s *state) waitingWarningKey(group string) warningKey {
	return warningKey(s.key("waiting-warned", group))
}

// sinceWarning names a mark that is new with each warning.
func (s *state) sinceWarning(key warningKey, what string) string {
	warned, _ := s.mark(string(key))
	return fmt.Sprintf("%s/%s/%d", key, what, warned.At.Unix())
}

func (s *state) warnedCores(key warningKey) int {
	m, _ := s.mark(s.sinceWarning(key, "cores"))
	return m.Count
}

func (s *state) putWarnedCores(key warningKey, cores int) {
	s.putMark(s.sinceWarning(key, "cores"), store.Mark{At: s.now, Expires: s.now.Add(arrayTTL), Count: cores})
}

func (s *state) firstChange(key warningKey) bool {
	return s.touch(s.sinceWarning(key, "changed"), attemptTTL)
}

// isKeptWaiting also heeds a keep on a running task of the array, and on any job that shares its warning.
func (s *state) isKeptWaiting(j *job.Job, group string) bool {
	isArrayKept := j.IsInArray() && s.isKept(&job.Job{User: j.User, ID: j.Submission() + "_0"})
	return j.Answer == job.Keep || isArrayKept || s.hasMark(s.key("waiting-kept", group))
}

func (s *state) markGroupKept(group string) { s.touch(s.key("waiting-kept", group), arrayTTL) }

func (s *state) hasFaredWorse(j *job.Job) bool {
	return s.hasMark(s.key("fared-worse", j.User, j.Work))
}

func (s *state) markFaredWorse(j *job.Job) {
	s.setMark(s.key("fared-worse", j.User, j.Work), restartedTTL)
}

// lastLook is when a user's waiting jobs were last held against their runs, or zero if that is due again.
func (s *state) lastLook(user string) time.Time {
	m, _ := s.mark(s.key("waiting-looked", user))
	return m.At
}

func (s *state) markLook(user string) { s.setMark(s.key("waiting-looked", user), day) }

func (s *state) forgetLook(user string) { s.deleteMark(s.key("waiting-looked", user)) }

func (s *state) hasListedWaiting() bool { return s.hasMark(s.key("listed-waiting")) }

func (s *state) markListedWaiting() { s.setMark(s.key("listed-waiting"), stuckInterval) }
