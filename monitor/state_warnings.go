package monitor

import (
	"fmt"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// warningKey names one of a job's warnings.
type warningKey string

func (s *state) cpuWarningKey(j *job.Job) warningKey {
	key, _ := s.subjectKey("warned", j)
	return warningKey(key)
}

func (s *state) gpuWarningKey(j *job.Job) warningKey {
	key, _ := s.subjectKey("gpu-warned", j)
	return warningKey(key)
}

// gpuReminderKey is new with each warning.
func (s *state) gpuReminderKey(j *job.Job) warningKey {
	key := s.gpuWarningKey(j)
	warned, _ := s.mark(string(key))
	return warningKey(fmt.Sprintf("%s/reminder/%d", key, warned.At.Unix()))
}

// receipt names the mark that a warning's delivery sets.
func (k warningKey) receipt(warnedAt time.Time) string {
	return fmt.Sprintf("%s/delivered/%d", k, warnedAt.UnixNano())
}

// A warning's mark holds its grace in seconds, or one of these.
const (
	storedSiteNeedsConsent = -1
	storedJobNeedsConsent  = -2
)

func (s *state) warning(key warningKey) decide.Warning {
	m, exists := s.mark(string(key))
	if !exists {
		return decide.Warning{}
	}
	delivered, _ := s.mark(key.receipt(m.At))
	w := decide.Warning{At: m.At, Delivered: delivered.At}
	switch {
	case m.Value == storedSiteNeedsConsent:
		w.Consent = decide.SiteNeedsConsent
	case m.Value < 0:
		w.Consent = decide.JobNeedsConsent
	default:
		w.Grace = job.Seconds(m.Value)
	}
	return w
}

func (s *state) cpuWarning(j *job.Job) decide.Warning { return s.warning(s.cpuWarningKey(j)) }

func (s *state) renewCPUWarning(j *job.Job) { s.touch(string(s.cpuWarningKey(j)), attemptTTL) }

// putWarning returns the receipt for the warning's message to carry.
func (s *state) putWarning(key warningKey, w decide.Warning) (receipt string) {
	ttl := day + w.Grace.Duration()
	m := store.Mark{At: w.At, Expires: w.At.Add(ttl), Value: float64(w.Grace)}
	switch w.Consent {
	case decide.SiteNeedsConsent:
		m.Value = storedSiteNeedsConsent
	case decide.JobNeedsConsent:
		m.Value = storedJobNeedsConsent
	}
	s.putMark(string(key), m)
	if !w.Delivered.IsZero() {
		s.putMark(key.receipt(w.At), store.Mark{At: w.Delivered, Expires: w.Delivered.Add(ttl)})
	}
	return key.receipt(w.At)
}

// warningOf returns the key of a message's warning, and whether that is still the message's own.
func (s *state) warningOf(m store.Message) (_ warningKey, isCurrent bool) {
	key, _, _ := strings.Cut(m.Receipt, "/delivered/")
	warned, exists := s.mark(key)
	return warningKey(key), exists && warningKey(key).receipt(warned.At) == m.Receipt
}

func (s *state) voidWarning(key warningKey) {
	if s.hasMark(string(key)) {
		s.deleteMark(string(key))
	}
}

// deleteWarning also forgets that the owner was told, so that the job is judged afresh.
func (s *state) deleteWarning(m store.Message) {
	if key, isCurrent := s.warningOf(m); isCurrent {
		raisedKey, _ := s.raisedKey(&m.Alerts[0])
		s.deleteMark(string(key))
		s.deleteMark(raisedKey)
	}
}
