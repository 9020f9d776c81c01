package monitor

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// state is the stored state as a pass sees it, and the changes still to commit. This file alone
// knows the marks' keys and what their values mean. Earlier releases wrote them, so neither may change.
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

// Running attempts.

// watched is a running attempt's record.
type watched struct {
	decide.Watch
	seen time.Time
	// logged is the reason last written to the log.
	logged job.Reason
}

func (s *state) watch(j *job.Job) watched {
	w := s.stored.Watches[j.Attempt()]
	return watched{seen: w.Seen, logged: job.StoredReason(w.Cause, w.Decision), Watch: decide.Watch{
		Measured: w.Measured, Elapsed: w.Elapsed, CPU: w.CPU, PeakLoad: w.PeakLoad, FirstStrike: w.FirstStrike, Busy: w.Busy,
		QuietFrom: w.QuietFrom, QuietCPU: w.QuietCPU, Overloads: w.Overloads,
	}}
}

func (s *state) putWatch(j *job.Job, w decide.Watch, logged job.Reason) {
	s.batch.Watches.Put(j.Attempt(), store.Watch{
		Seen: s.now, Decision: logged.String(), Cause: logged,
		Measured: w.Measured, Elapsed: w.Elapsed, CPU: w.CPU, PeakLoad: w.PeakLoad, FirstStrike: w.FirstStrike, Busy: w.Busy,
		QuietFrom: w.QuietFrom, QuietCPU: w.QuietCPU, Overloads: w.Overloads,
	})
}

func (s *state) deleteWatch(j *job.Job) { s.batch.Watches.Delete(j.Attempt()) }

func (s *state) runningState(j *job.Job, requester string) decide.RunningState {
	return decide.RunningState{
		IsKept: s.isKept(j), IsSettled: s.hasMark(s.settledKey(j, requester)), WasRestarted: s.wasRestarted(j), Warning: s.cpuWarning(j),
	}
}

func (s *state) isKept(j *job.Job) bool {
	key, _ := s.subjectKey("kept", j)
	return s.hasMark(key)
}

func (s *state) markKept(j *job.Job) { s.touch(s.subjectKey("kept", j)) }

func (s *state) settledKey(j *job.Job, requester string) string {
	return s.key("settled", j.Attempt(), requester)
}

func (s *state) markSettled(j *job.Job, requester string) {
	s.touch(s.settledKey(j, requester), attemptTTL)
}

func (s *state) gpuState(j *job.Job) decide.GPUState {
	return decide.GPUState{
		IsKept: s.isKept(j), Warning: s.warning(s.gpuWarningKey(j)), Reminder: s.warning(s.gpuReminderKey(j)),
		IsSettled: s.hasMark(s.gpuCancelKey(j)),
	}
}

func (s *state) gpuCancelKey(j *job.Job) string {
	return string(s.gpuReminderKey(j)) + "/cancelled/" + j.Attempt()
}

func (s *state) markGPUCancel(j *job.Job) { s.touch(s.gpuCancelKey(j), attemptTTL) }

// stuckSince returns when a job was first listed as stuck.
func (s *state) stuckSince(j *job.Job) time.Time {
	key := s.key("stuck", j.User, j.ID)
	s.touch(key, 6*stuckInterval)
	m, _ := s.mark(key)
	return m.At
}

// Warnings.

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

// deleteWarning also forgets that the owner was told, so that the job is judged afresh.
func (s *state) deleteWarning(m store.Message) {
	if key, isCurrent := s.warningOf(m); isCurrent {
		raisedKey, _ := s.raisedKey(&m.Alerts[0])
		s.deleteMark(string(key))
		s.deleteMark(raisedKey)
	}
}

// Restarts.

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

// Finished jobs.

func (s *state) wasJudged(j *job.Job) bool { return s.hasMark(s.key("judged", j.Attempt())) }

func (s *state) firstJudgement(j *job.Job) bool {
	return s.touch(s.key("judged", j.Attempt()), judgedTTL)
}

func (s *state) firstCount(j *job.Job) bool { return s.touch(s.key("counted", j.Attempt()), judgedTTL) }

// firstStorm is true once for as long as a workload keeps failing for a cause. The steps of a
// pipeline fail together, so an owner also hears of each cause at most once a day.
func (s *state) firstStorm(j *job.Job, cause job.Cause) bool {
	isNew := s.touch(s.key("storm", j.User, string(cause), kinOf(j).family), arrayTTL)
	return isNew && s.setIfAbsent(s.key("storm", j.User, string(cause)), day)
}

// totalsKeys name the parts of a job's decide.Totals.
type totalsKeys struct{ shortRuns, waste, gpuWeek, timedOut, outOfMemory string }

func (s *state) totalsKeys(j *job.Job) totalsKeys {
	timeLimit := strconv.FormatInt(int64(j.TimeLimit), 10)
	keys := totalsKeys{
		shortRuns:   s.key("time", j.User, timeLimit, j.Title()),
		waste:       s.key("lost", j.User, "named", j.Title()),
		gpuWeek:     s.key("gpu-hours", j.User),
		timedOut:    s.key("failed", j.User, timeLimit+"s", j.Title()),
		outOfMemory: s.key("failed", j.User, strconv.FormatInt(int64(j.Mem), 10)+"B", j.Title()),
	}
	if j.Array() != "" {
		keys.waste, _ = s.subjectKey("lost", j)
	}
	return keys
}

func (s *state) totals(j *job.Job) (t decide.Totals) {
	keys := s.totalsKeys(j)
	if m, ok := s.mark(keys.shortRuns); ok {
		t.ShortRuns = job.Some(m.Count)
	}
	if m, ok := s.mark(keys.waste); ok {
		t.Waste = job.Some(decide.Waste{CoreHours: m.Value, Jobs: m.Count})
	}
	if m, ok := s.mark(keys.gpuWeek); ok {
		t.GPUWeek = job.Some(decide.GPUWeek{Start: m.At, Hours: m.Value})
	}
	t.TimedOut = s.limitHit(keys.timedOut)
	t.OutOfMemory = s.limitHit(keys.outOfMemory)
	return t
}

// putTotals writes the parts that are known.
func (s *state) putTotals(j *job.Job, t decide.Totals) {
	if t == (decide.Totals{}) {
		return
	}
	keys := s.totalsKeys(j)
	if t.ShortRuns.Known {
		s.putMark(keys.shortRuns, store.Mark{At: s.now, Expires: s.now.Add(arrayTTL), Count: t.ShortRuns.Value})
	}
	if t.Waste.Known {
		m := store.Mark{At: s.now, Expires: s.now.Add(arrayTTL), Value: t.Waste.Value.CoreHours, Count: t.Waste.Value.Jobs}
		if j.Array() == "" {
			m.Expires = decide.NextDigest(s.site, s.now)
		}
		s.putMark(keys.waste, m)
	}
	if t.GPUWeek.Known {
		week := t.GPUWeek.Value
		s.putMark(keys.gpuWeek, store.Mark{At: week.Start, Expires: week.Start.Add(7 * day), Value: week.Hours})
	}
	s.putLimitHit(keys.timedOut, t.TimedOut)
	s.putLimitHit(keys.outOfMemory, t.OutOfMemory)
}

// limitHit's mark holds the array's id as a number, or 0.
func (s *state) limitHit(key string) (hit job.Maybe[decide.LimitHit]) {
	m, exists := s.mark(key)
	hit.Known = exists
	if m.Value != 0 {
		hit.Value.Array = strconv.FormatFloat(m.Value, 'f', 0, 64)
	}
	return hit
}

func (s *state) putLimitHit(key string, hit job.Maybe[decide.LimitHit]) {
	if hit.Known {
		array, _ := strconv.ParseFloat(hit.Value.Array, 64) // "" gives 0
		s.putMark(key, store.Mark{At: s.now, Expires: s.now.Add(arrayTTL), Value: array})
	}
}

// A flood's mark counts an array's short tasks, or a day's short jobs of one work. Its value is 1 once their owner is told.
func (s *state) floodKey(j *job.Job) string {
	return s.key("flood", j.User, cmp.Or(j.Array(), workload.FamilyOf(j)))
}

func (s *state) countShortJob(j *job.Job) (count int, wasTold bool) {
	m, exists := s.mark(s.floodKey(j))
	if !exists {
		m = store.Mark{At: s.now, Expires: s.now.Add(day)}
	}
	m.Count++
	s.putMark(s.floodKey(j), m)
	return m.Count, m.Value > 0
}

func (s *state) markFloodTold(j *job.Job) {
	m, _ := s.mark(s.floodKey(j))
	m.Value = 1
	s.putMark(s.floodKey(j), m)
}

// Mail.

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

// The pass's own chores.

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
