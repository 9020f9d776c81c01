package monitor

import (
	"slices"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// errorsToldTTL is renewed for as long as the workload keeps running with the error.
const errorsToldTTL = 60 * day

// wasScriptRead renews the mark, if there is one.
func (s *state) wasScriptRead(j *job.Job) bool {
	key, ttl := s.subjectKey("linted", j)
	return s.hasMark(key) && !s.touch(key, ttl)
}

// takeScriptTurn marks a job's script as read, unless enough of its kin's have been today.
func (s *state) takeScriptTurn(j *job.Job) bool {
	key := s.key("linted-today", j.User, kinOf(j).family)
	today, exists := s.mark(key)
	if today.Count >= maxScriptsOfKin {
		return false
	}
	if !exists {
		today = store.Mark{At: s.now, Expires: s.now.Add(day)}
	}
	today.Count++
	s.putMark(key, today)
	return s.touch(s.subjectKey("linted", j))
}

// errorKeys know a workload by its name, and by what it runs.
func (s *state) errorKeys(j *job.Job, e job.ScriptError) []string {
	keys := []string{s.key("error-told", j.User, e.Rule, "named", kinOf(j).family)}
	if work := j.WorkKey(); work != "" {
		keys = append(keys, s.key("error-told", j.User, e.Rule, "runs", work))
	}
	return keys
}

// wereErrorsTold renews the marks, if the owner has heard of every one.
func (s *state) wereErrorsTold(j *job.Job, found []job.ScriptError) bool {
	for _, e := range found {
		if !slices.ContainsFunc(s.errorKeys(j, e), s.hasMark) {
			return false
		}
	}
	s.markErrorsTold(j, found)
	return true
}

func (s *state) markErrorsTold(j *job.Job, found []job.ScriptError) {
	for _, e := range found {
		for _, key := range s.errorKeys(j, e) {
			s.touch(key, errorsToldTTL)
		}
	}
}
