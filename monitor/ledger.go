package monitor

import (
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// ledger is the stored state as a pass sees it, and the changes still to commit.
type ledger struct {
	now   time.Time
	state store.State
	batch store.Batch
}

// How long marks are kept.
const (
	// rememberTold is renewed while a job is seen, so it need not outlast one.
	rememberTold = 2 * day
	// An array's tasks can start days apart.
	rememberArray     = 7 * day
	rememberRestarted = 30 * day
)

// key names a mark. What observe mode only pretends is kept apart, so that a
// site that switches modes still tells its users before it stops their jobs.
func (p *pass) key(parts ...string) string {
	key := strings.Join(parts, "/")
	if !p.Config.Mails() {
		return "observe/" + key
	}
	return key
}

// subjectKey names a mark about what counts as one job, an attempt or a whole
// array, and says how long to keep it.
func (p *pass) subjectKey(what string, j job.Job) (key string, remember time.Duration) {
	if array := j.Array(); array != "" {
		return p.key(what, j.User, array+"[]"), rememberArray
	}
	return p.key(what, j.Attempt()), rememberTold
}

func (l *ledger) has(key string) bool {
	_, ok := l.mark(key)
	return ok
}

func (l *ledger) putWatch(j job.Job, w store.Watch) { l.batch.Watches.Put(j.Attempt(), w) }

func (l *ledger) mark(key string) (store.Mark, bool) {
	m, ok := l.state.Marks[key]
	if !ok || !m.Expires.After(l.now) {
		return store.Mark{}, false
	}
	return m, true
}

func (l *ledger) putMark(key string, m store.Mark) {
	l.state.Marks[key] = m
	l.batch.Marks.Put(key, m)
}

func (l *ledger) deleteMark(key string) {
	delete(l.state.Marks, key)
	l.batch.Marks.Delete(key)
}

func (l *ledger) setMark(key string, lasting time.Duration) {
	l.putMark(key, store.Mark{At: l.now, Expires: l.now.Add(lasting)})
}

// firstTime sets a mark, and reports whether it is new. One that is asked about
// lives on.
func (l *ledger) firstTime(key string, lasting time.Duration) bool {
	m, seen := l.mark(key)
	if !seen {
		m.At = l.now
	}
	if m.Expires.Sub(l.now) < lasting/2 {
		m.Expires = l.now.Add(lasting)
		l.putMark(key, m)
	}
	return !seen
}

func (l *ledger) forgetExpired() {
	for key, m := range l.state.Marks {
		if !m.Expires.After(l.now) {
			l.batch.Marks.Delete(key)
		}
	}
	// By age, not absence: one listing that fails must not wipe the strikes.
	for key, w := range l.state.Watches {
		if l.now.Sub(w.Seen) > day {
			l.batch.Watches.Delete(key)
			delete(l.state.Watches, key)
		}
	}
}
