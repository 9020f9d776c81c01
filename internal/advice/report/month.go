package report

import (
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

// Month is one user's report.
type Month struct {
	User string `json:"user"`
	Heading
	// Changes are those that would save most, the greatest first.
	Changes []Change        `json:"changes"`
	Profile profile.Profile `json:"profile"`
}

// Change is advice on one resource of a workload, on the script of its last run.
type Change struct {
	job.Advice
	Last job.Job `json:"last_job"`
	// Jobs counts the month's runs with that request, and Most is their greatest use.
	Jobs int     `json:"jobs"`
	Most float64 `json:"most_used"`
	// Saving is in core-hours, or for less memory in GiB-hours, for a shorter limit in
	// hours of limit, and for idle GPUs in GPU-hours.
	Saving float64 `json:"saving"`
	// Risk is known where the predictor stands behind the advice.
	Risk float64 `json:"risk,omitempty"`

	rank float64
}

// Setting is what a report needs besides the jobs.
type Setting struct {
	// Month is its start, in the zone whose months count.
	Month, Now time.Time
	Prior      profile.Prior
	Policy     advice.Policy
	// Scripts is asked about a few jobs only.
	Scripts advice.Scripts
}

// ForUser takes a user's whole history, with the jobs that have ended in the order in which they did.
func ForUser(user string, history []job.Job, s Setting) Month {
	since := Since(s.Month)
	jobs := slices.DeleteFunc(slices.Clone(history), func(j job.Job) bool { return !j.End.After(since) })
	t := newTrend(s.Month)
	t.add(jobs)
	return Month{
		User: user, Heading: t.heading(s.Now), Changes: changesFor(history, s),
		Profile: profile.Count(s.Policy, jobs, asOf(s.Month, s.Now)).Profile(s.Prior),
	}
}
