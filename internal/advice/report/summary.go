package report

import (
	"cmp"

	"jobcoach/internal/job"
)

// Summary is the monitor's log, added up.
type Summary struct {
	// Jobs counts attempts.
	Jobs    int            `json:"jobs"`
	Classes map[string]int `json:"classes"`
	// Alerts are counted by kind and action, and the other jobs by Reasons.
	Alerts  map[string]int `json:"alerts"`
	Reasons map[string]int `json:"reasons"`
	// ReasonCodes counts the same jobs as Reasons.
	ReasonCodes  map[job.ReasonCode]int `json:"reason_codes,omitempty"`
	Restarted    Restarts               `json:"restarted"`
	WouldRestart Restarts               `json:"would_restart"`
	// Mail counts alerts by what became of their mail.
	Mail map[string]int `json:"mail,omitempty"`
}

// Restarts are the gains and costs of some restarts.
type Restarts struct {
	Jobs       int            `json:"jobs"`
	ByUser     map[string]int `json:"by_user"`
	CoresFreed int            `json:"cores_freed"`
	// CoreHours is how long the cores were seen held after they could have been
	// freed. For a job that was restarted, that cannot be known.
	CoreHours float64 `json:"core_hours_at_stake,omitempty"`
	// WorkLost is the CPU time, in hours, that a restart repeats.
	WorkLost float64 `json:"work_lost_core_hours"`
}

// Summarise adds up a log that is in time order.
func Summarise(log []job.Alert) Summary {
	s := Summary{Classes: map[string]int{}, Alerts: map[string]int{}, Reasons: map[string]int{}, Mail: map[string]int{}}
	s.ReasonCodes = map[job.ReasonCode]int{}
	s.Restarted.ByUser = map[string]int{}
	s.WouldRestart.ByUser = map[string]int{}
	last := map[string]job.Alert{}
	alerted := map[string]bool{}
	for _, a := range log {
		last[attemptOn(a.Job)] = a
	}
	for _, a := range log {
		if a.Kind == "" {
			continue
		}
		alerted[attemptOn(a.Job)] = true
		action := string(a.Action)
		if a.Would != "" {
			action = "would " + string(a.Would)
		}
		s.Alerts[string(a.Kind)+": "+action]++
		if a.Delivery.State != "" {
			s.Mail[string(a.Delivery.State)]++
		}
		freed := a.Job.Cores - a.SuggestedCores
		if a.Would == job.Resize {
			s.WouldRestart.add(a, freed)
			s.WouldRestart.CoreHours += float64(freed) * float64(last[attemptOn(a.Job)].Job.Elapsed.Value-a.Job.Elapsed.Value) / 3600
		} else if a.Action == job.Resize && a.Why().IsZero() {
			s.Restarted.add(a, freed)
		}
	}
	for attempt, a := range last {
		s.Jobs++
		s.Classes[cmp.Or(a.Job.Class(), "unmeasured")]++
		if !alerted[attempt] {
			s.Reasons[a.Why().String()]++
			s.ReasonCodes[a.Why().Code]++
		}
	}
	return s
}

func (r *Restarts) add(a job.Alert, freed int) {
	r.Jobs++
	r.ByUser[a.Job.User]++
	r.CoresFreed += freed
	r.WorkLost += float64(a.Job.CPU.Value) / 3600
}

func attemptOn(j job.Job) string { return j.Cluster + "/" + j.Attempt() }
