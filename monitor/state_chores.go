package monitor

import (
	"time"

	"jobcoach/store"
)

func (s *state) hasListedStuck() bool { return s.hasMark(s.key("listed-stuck")) }

func (s *state) markListedStuck() { s.setMark(s.key("listed-stuck"), stuckInterval) }

// finishedUntil is zero if finished jobs were not listed within maxCatchUp.
func (s *state) finishedUntil() time.Time {
	m, _ := s.mark(s.key("finished-until"))
	return m.At
}

func (s *state) markListedFinished() { s.setMark(s.key("finished-until"), maxCatchUp) }

func (s *state) firstDeliveryCleanupToday() bool { return s.setIfAbsent("deliveries-tidied", day) }

const cleanupKey = "tidied"

func (s *state) wasCleanedToday() bool {
	last, exists := s.mark(cleanupKey)
	return exists && !last.At.After(s.now)
}

func (s *state) markCleaned(b *store.Batch) {
	b.Marks.Put(cleanupKey, store.Mark{At: s.now, Expires: s.now.Add(day)})
}

const nextReportKey = "next-report"

// nextReport is zero if no monthly report is scheduled.
func (s *state) nextReport() time.Time {
	m, _ := s.mark(nextReportKey)
	return m.At
}

func (s *state) putNextReport(due time.Time) {
	const maxOutage = 366 * day
	s.putMark(nextReportKey, store.Mark{At: due, Expires: due.Add(maxOutage)})
}
