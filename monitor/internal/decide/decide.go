// Package decide holds the monitor's policy and its decisions. Each is a function of values: a job,
// the policy, what is remembered of the job, and the time. Where one needs a costly fact, it says
// so; the pass fetches the fact, and asks again with it.
package decide

import "jobcoach/internal/job"

// Step is what a pass is to do about a running job.
type Step int

// The steps.
const (
	// Wait does nothing in this pass.
	Wait Step = iota
	// Settled renews the record that an earlier pass has dealt with the attempt.
	Settled
	// Advise gives advice for next time.
	Advise
	// CheckRestart needs the script and the restart check. AfterCheck decides with them.
	CheckRestart
	// LeaveRunning settles that the attempt will not be stopped.
	LeaveRunning
	Warn
	// Remind repeats a warning near its deadline.
	Remind
	Restart
	Cancel
	// LeaveAlone settles that a waiting job will not be changed, and Change gives it fewer cores.
	LeaveAlone
	Change
)

// MaxStopsPerPass bounds the harm of a mistake.
const MaxStopsPerPass = 10

// Pass is what a decision on one job needs to know of the others.
type Pass struct {
	// TooManyIdle holds back all warnings and stops.
	TooManyIdle bool
	// Stops counts those that are decided on.
	Stops int
	// OutOfTime says that the time for reading scripts is spent.
	OutOfTime bool
}

func (p Pass) isFull() bool { return p.Stops >= MaxStopsPerPass }

// Finding is advice that may be worth a mail.
type Finding struct {
	job.Advice
	// NeedsRecommendation says that its figure is to come from the job's workload.
	NeedsRecommendation bool
	// Similar counts the jobs whose waste was added up to raise it.
	Similar int
	// Dismissed is why it is not raised, if it is not.
	Dismissed job.Reason
}

func meanLoad(j *job.Job) float64 {
	load, _ := j.Load()
	return load
}
