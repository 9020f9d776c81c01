package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/lint"
)

// Overview is a user's first page.
type Overview struct {
	User string
	// Warned are the open jobs that have had a warning. Their Answer is "" while that awaits one.
	Warned []profile.Entry
	// Open run or wait, the worst waste first. Latest have finished, the last first.
	Open, Latest []Ranked
	// Workloads are those of Days days, the costliest first.
	Workloads []Evaluated
	Failures  []FailedRuns
}

// FailedRuns are a workload's recent runs that failed for one cause.
type FailedRuns struct {
	Name  string
	Count int
	// Last failed last, and Meaning says why.
	Last    profile.Entry
	Meaning string
	// HasRecovered says that a run which was submitted later has completed.
	HasRecovered bool
}

// FailureDays is how long a failure stays on the first page.
const FailureDays = 14

// Overview returns what a user should change, what has failed, and what runs and waits.
func (s Session) Overview(ctx context.Context, user string) (o Overview, err error) {
	if o.User, err = s.subject(user); err != nil {
		return o, err
	}
	if s, err = s.resolve(ctx); err != nil {
		return o, err
	}
	h, err := s.history(ctx, o.User)
	if err != nil {
		return o, err
	}
	s.several = s.several || len(clustersOf(h.Ended)) > 1
	history := h.with(nil)
	groups := workload.List(history, time.Now().AddDate(0, 0, -Days))
	if o.Workloads, err = s.evaluate(ctx, groups, history, ""); err != nil {
		return o, err
	}
	o.Failures = s.failuresIn(ctx, groups)
	const latest = 5
	for _, j := range slices.Backward(h.Ended[max(len(h.Ended)-latest, 0):]) {
		o.Latest = append(o.Latest, s.ranked([]job.Job{j})...)
	}
	o.Open = s.ranked(s.openNow(ctx, o.User, h.Open))
	o.Warned, err = s.warnedAmong(ctx, o.Open)
	return o, err
}

// openNow adds what the last pass could not know: waiting jobs, and answers since. Without the scheduler, that pass has to do.
func (s Session) openNow(ctx context.Context, user string, lastPass []job.Job) []job.Job {
	const timeout = 2 * time.Second
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	listed, _ := gather(ctx, s, func(s Session) ([]job.Job, error) {
		listing, err := s.ask(limited, scheduler.Query{User: user, Since: time.Now().Add(-time.Minute)})
		return listing.Jobs, err
	})
	listed = slices.DeleteFunc(listed, func(j job.Job) bool { return j.User != user })
	return slices.DeleteFunc(merge(lastPass, listed), func(j job.Job) bool { return !isOpen(j) })
}

func (s Session) warnedAmong(ctx context.Context, open []Ranked) (warned []profile.Entry, _ error) {
	const maxChecked = 40
	seen := map[string]bool{}
	for _, j := range open[:min(len(open), maxChecked)] {
		log, err := s.ofCluster(ctx, j.Cluster).decisions(ctx, j.ID, j.Job)
		if err != nil {
			return nil, err
		}
		// The waiting tasks of an array share one warning.
		if warning := warningIn(log, j.Job); warning != nil && !j.NoRerun && !seen[j.Cluster+"/"+warning.Job] {
			seen[j.Cluster+"/"+warning.Job] = true
			warned = append(warned, j.Entry)
		}
	}
	return warned, nil
}

// failuresIn has the workloads that still fail first, and then the latest.
func (s Session) failuresIn(ctx context.Context, groups []*workload.Group) (all []FailedRuns) {
	since := time.Now().AddDate(0, 0, -FailureDays)
	for _, g := range groups {
		lastOf, counts := map[job.Cause]*job.Job{}, map[job.Cause]int{}
		var lastCompleted time.Time
		for _, j := range g.Jobs {
			cause := j.Cause()
			switch {
			case j.State == job.Completed && cause == "" && workload.Submitted(j).After(lastCompleted):
				lastCompleted = workload.Submitted(j)
			case cause != "" && cause != job.CauseCancelled && j.End.After(since):
				lastOf[cause] = j
				counts[cause]++
			}
		}
		for cause, last := range lastOf {
			all = append(all, FailedRuns{Name: g.Name(), Count: counts[cause], Last: s.entryOf(*last), HasRecovered: lastCompleted.After(last.End)})
		}
	}
	rank := map[bool]int{true: 1}
	slices.SortFunc(all, func(a, b FailedRuns) int {
		return cmp.Or(rank[a.HasRecovered]-rank[b.HasRecovered], b.Last.End.Compare(a.Last.End), cmp.Compare(a.Last.ID, b.Last.ID))
	})
	const maxShown = 5
	all = all[:min(len(all), maxShown)]
	for i := range all {
		here := s.ofCluster(ctx, all[i].Last.Cluster)
		all[i].Meaning = diagnose.Explain(&all[i].Last.Job, "", lint.Options{Installed: string(here.Scheduler), Site: here.Site()}).Meaning
	}
	return all
}
