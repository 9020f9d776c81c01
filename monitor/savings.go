package monitor

import (
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/store"
)

// adviceCreditedFor is how long a smaller request is put down to a mail.
const adviceCreditedFor = 90 * day

// fewerCoresKey goes by the whole name. It is "" for one that says nothing of the work.
func (s *state) fewerCoresKey(j *job.Job) string {
	if workload.FamilyOf(j) == "" {
		return ""
	}
	return s.key("fewer-cores", j.User, j.Title())
}

// markFewerCores remembers the first mail that asks a job's owner for fewer cores.
func (s *state) markFewerCores(a *job.Alert) {
	key := s.fewerCoresKey(&a.Job)
	isMailed := a.Action == job.Mail || a.Action == job.Warn
	asksForFewer := a.SuggestedCores > 0 && a.SuggestedCores < a.Job.CoresChosen()
	if key != "" && isMailed && asksForFewer && !s.hasMark(key) {
		s.putMark(key, store.Mark{At: s.now, Expires: s.now.Add(adviceCreditedFor), Count: a.Job.CoresChosen(), Value: float64(a.SuggestedCores)})
	}
}

// savingsOf takes each run to have been as long as it would have been, since only idle cores were taken from it.
func (s *state) savingsOf(finished []job.Job) (saved metrics.Savings) {
	for i := range finished {
		j := &finished[i]
		if j.Start.IsZero() || j.Cores == 0 {
			continue
		}
		submitted := j.AsSubmitted()
		if stopped := s.stoppedRun(j); stopped.IsFollowedBy(j) {
			saved.Restarted.Add(j.Hours(1) * float64(stopped.Cores-j.Cores))
			if j.State.Ended() {
				saved.Stopped.Add(float64(stopped.Cores) * float64(stopped.Elapsed) / 3600)
			}
			continue
		}
		saved.Changed.Add(j.Hours(1) * float64(submitted.CoresChosen()-j.CoresChosen()))
		advised, wasAdvised := s.mark(s.fewerCoresKey(j))
		// The rerun of a job has a new time of submission, and is not its owner's doing.
		if wasAdvised && j.Submit.After(advised.At) && j.Restarts == 0 {
			saved.Advised.Add(j.Hours(1) * float64(advised.Count-max(submitted.CoresChosen(), int(advised.Value))))
		}
	}
	return saved
}
