package monitor

import (
	"time"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

func (s *state) raisedKey(a *job.Alert) (key string, ttl time.Duration) {
	return s.subjectKey("told/"+string(decide.Topic(a.Kind)), &a.Job)
}

// firstRaise is true once for each topic of a job or an array.
func (s *state) firstRaise(a *job.Alert) bool { return s.touch(s.raisedKey(a)) }

// wasRaised renews the mark, if there is one.
func (s *state) wasRaised(a *job.Alert) bool {
	key, ttl := s.raisedKey(a)
	return s.hasMark(key) && !s.touch(key, ttl)
}

// advisedKey names the mark that the delivery of a kind of advice sets.
func (s *state) advisedKey(a *job.Alert) string { return s.key("advised", a.Job.User, string(a.Kind)) }

func (s *state) mailState(a *job.Alert, frequency decide.Frequency, adminsOnly bool) decide.MailState {
	key := s.advisedKey(a)
	isQueued := s.queuedAdvice[key]
	if adminsOnly {
		key = store.AdminsOnlyPrefix + key
	}
	sent, _ := s.mark(key)
	return decide.MailState{
		Frequency: frequency, AdminsOnly: adminsOnly, IsQueued: isQueued, LastSent: sent.At, HadUrgent: s.hasMark(s.key("urgent", a.Job.User)),
	}
}

func (s *state) markUrgent(user string) { s.setMark(s.key("urgent", user), day) }

// addPause has a message's delivery hold back the same kind of advice.
func (s *state) addPause(m *store.Message, a *job.Alert, pause time.Duration) {
	if key := s.advisedKey(a); job.Seconds(pause.Seconds()) > m.Pauses[key] {
		m.Pauses[key] = job.Seconds(pause.Seconds())
	}
}

func (s *state) markQueued(m store.Message) {
	for key := range m.Pauses {
		s.queuedAdvice[key] = true
	}
}

func (s *state) holdForDigest(a job.Alert) {
	key := a.Job.Attempt() + "/" + string(decide.Topic(a.Kind))
	s.stored.Waiting[key] = a
	s.batch.Waiting.Put(key, a)
	s.batch.PutDelivery(job.Delivery{State: job.HeldForDigest, At: s.now}, a)
}

func (s *state) firstNoticeToday(topic string) bool {
	return s.setIfAbsent(s.key("admins", topic), day)
}
