package monitor

import (
	"time"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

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
