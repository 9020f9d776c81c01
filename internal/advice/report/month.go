package report

import (
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// Month is one user's report.
type Month struct {
	User string `json:"user"`
	Heading
	// Changes are those that would save most, the greatest first.
	Changes []Change        `json:"changes"`
	Profile profile.Profile `json:"profile"`
	Storms  []Storm         `json:"storms,omitempty"`
	// GPUWorkloads begin with the most idle GPU-hours.
	GPUWorkloads []Usage `json:"gpu_workloads,omitempty"`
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
	// Period replaces Month, if it is set.
	Period Period
	Prior  profile.Prior
	Policy advice.Policy
	// PolicyOn replaces Policy for the advice on a cluster's jobs. It may be nil.
	PolicyOn func(cluster string) advice.Policy
	// History is what advice rests on, where that is not the jobs that are added up.
	History []job.Job
	// Open are the running and waiting jobs that go with it.
	Open []job.Job
	// Scripts is asked about a few jobs only.
	Scripts advice.Scripts
}

func (s Setting) period() Period {
	if s.Period.To.IsZero() {
		return MonthPeriod(s.Month)
	}
	return s.Period
}

// workloadOf copies no job: a long history takes 100 MB.
func (s Setting) workloadOf(j *job.Job) *workload.Workload {
	return workload.Among(*j, append(workload.Pointers(s.History), workload.Pointers(s.Open)...))
}

// ForUser takes a user's jobs since the period's Since or earlier, in the order in which they ended.
func ForUser(user string, all []job.Job, s Setting) Month {
	since := s.period().Since()
	first, _ := slices.BinarySearchFunc(all, since, func(j job.Job, t time.Time) int { return j.End.Compare(t) })
	jobs := all[first:]
	if s.History == nil {
		s.History = all
	}
	t := newTrend(s.period(), s.Now, s.Policy.Prices)
	t.add(jobs)
	clusters := byCluster{}
	clusters.add(jobs, t.whole)
	heading := t.heading(s.Now)
	heading.Clusters = clusters.rows()
	return Month{
		User: user, Heading: heading, Changes: changesFor(jobs, s), Storms: stormsIn(jobs, s), GPUWorkloads: gpuWorkloads(jobs, t.whole),
		Profile: profile.Count(s.Policy, jobs, asOf(s.period(), s.Now)).Profile(s.Prior),
	}
}
