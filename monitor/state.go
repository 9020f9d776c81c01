package monitor

import (
	"strings"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// state is the stored state as a pass sees it, and the changes still to commit. The state files alone
// know the marks' keys and what their values mean. Earlier releases wrote them, so neither may change.
//
// A method whose name starts with "first" sets a mark, and reports whether it is new.
type state struct {
	now    time.Time
	site   *config.Monitor
	stored store.State
	batch  store.Batch
	// queuedAdvice holds the advisedKey of each piece of advice in the outbox.
	queuedAdvice map[string]bool
}

const day = 24 * time.Hour

// How long marks are kept.
const (
	// attemptTTL is renewed while a job is seen, so it need not outlast one.
	attemptTTL = 2 * day
	// An array's tasks can start days apart.
	arrayTTL     = 7 * day
	restartedTTL = 30 * day
	// judgedTTL outlasts the overlap between two listings of finished jobs.
	judgedTTL = 6 * time.Hour
)

// key names a mark. What observe mode only pretends is kept apart, so that a
// site that switches modes still tells its users before it stops their jobs.
func (s *state) key(parts ...string) string {
	key := strings.Join(parts, "/")
	if !s.site.Mails() {
		return "observe/" + key
	}
	return key
}

// subjectKey names a mark about what counts as one job, an attempt or a whole
// array, and says how long to keep it.
func (s *state) subjectKey(what string, j *job.Job) (key string, ttl time.Duration) {
	if array := j.Array(); array != "" {
		return s.key(what, j.User, array+"[]"), arrayTTL
	}
	return s.key(what, j.Attempt()), attemptTTL
}

func (s *state) mark(key string) (store.Mark, bool) {
	m, ok := s.stored.Marks[key]
	if !ok || !m.Expires.After(s.now) {
		return store.Mark{}, false
	}
	return m, true
}

func (s *state) hasMark(key string) bool {
	_, ok := s.mark(key)
	return ok
}

func (s *state) putMark(key string, m store.Mark) {
	s.stored.Marks[key] = m
	s.batch.Marks.Put(key, m)
}

func (s *state) deleteMark(key string) {
	delete(s.stored.Marks, key)
	s.batch.Marks.Delete(key)
}

func (s *state) setMark(key string, ttl time.Duration) {
	s.putMark(key, store.Mark{At: s.now, Expires: s.now.Add(ttl)})
}

// touch sets a mark or renews it, and reports whether it is new.
func (s *state) touch(key string, ttl time.Duration) bool {
	m, exists := s.mark(key)
	if !exists {
		m.At = s.now
	}
	if m.Expires.Sub(s.now) < ttl/2 {
		m.Expires = s.now.Add(ttl)
		s.putMark(key, m)
	}
	return !exists
}

// setIfAbsent never renews a mark, and so is true once in each period.
func (s *state) setIfAbsent(key string, period time.Duration) bool {
	if s.hasMark(key) {
		return false
	}
	s.setMark(key, period)
	return true
}

func (s *state) deleteExpired() {
	for key, m := range s.stored.Marks {
		if !m.Expires.After(s.now) {
			s.batch.Marks.Delete(key)
		}
	}
	// By age, not absence: one listing that fails must not wipe the strikes.
	for key, w := range s.stored.Watches {
		if s.now.Sub(w.Seen) > day {
			s.batch.Watches.Delete(key)
			delete(s.stored.Watches, key)
		}
	}
}
