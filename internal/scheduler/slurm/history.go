package slurm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

// Jobs merges accounting with the controller's fresher view of jobs that have
// not ended. If only one of the two answers, the other's failure is a Problem.
func (c *Cluster) Jobs(ctx context.Context, q scheduler.Query) (scheduler.Listing, error) {
	if err := checkIDs(q.IDs...); err != nil {
		return scheduler.Listing{}, err
	}
	past, problems, accountingErr := c.recorded(ctx, q)
	listing := scheduler.Listing{Problems: problems}
	for _, a := range past {
		listing.Jobs = append(listing.Jobs, a.job())
	}
	c.addRequestedGPUs(ctx, listing.Jobs)
	c.addRules(ctx, listing.Jobs)
	if q.Ended {
		return sorted(listing), accountingErr
	}
	if len(q.IDs) > 0 && isAllRecorded(listing.Jobs) {
		return sorted(listing), nil
	}

	queued, queueErr := c.queuedJobs(ctx, queueArgs(q)...)
	failure := errors.Join(accountingErr, queueErr)
	if failure != nil && len(listing.Jobs)+len(queued.Jobs) == 0 {
		return listing, failure
	}
	listing.Problems = append(listing.Problems, queued.Problems...)
	if failure != nil {
		listing.Problems = append(listing.Problems, failure)
	}
	inQueue := map[int64]bool{}
	ended := map[string]bool{}
	for _, j := range queued.Jobs {
		inQueue[j.Serial] = true
	}
	listing.Jobs = slices.DeleteFunc(listing.Jobs, func(j job.Job) bool { return isOpen(j) && inQueue[j.Serial] })
	for _, j := range listing.Jobs {
		ended[j.Attempt()] = true
	}
	queued.Jobs = slices.DeleteFunc(queued.Jobs, func(j job.Job) bool { return ended[j.Attempt()] })
	return sorted(c.addMeasured(ctx, listing, queued.Jobs)), nil
}

// LongestQuery keeps a busy cluster's answer within what its database will give.
func (*Cluster) LongestQuery() time.Duration { return 24 * time.Hour }

// isOpen is also true of an array's waiting tasks whose row has taken on the last task's run.
func isOpen(j job.Job) bool {
	return j.End.IsZero() || strings.Contains(j.ID, "_[") && !j.Start.IsZero()
}

// isAllRecorded reports whether the controller has nothing to add to accounting's rows of a job.
func isAllRecorded(jobs []job.Job) bool {
	const accountingLag = time.Minute
	mayLackTasks := func(j job.Job) bool { return j.Array() != "" && time.Since(j.End) < accountingLag }
	if len(jobs) == 0 || slices.ContainsFunc(jobs, isOpen) || slices.ContainsFunc(jobs, mayLackTasks) {
		return false
	}
	return jobs[len(jobs)-1].State != "requeued"
}

func (c *Cluster) recorded(ctx context.Context, q scheduler.Query) ([]attempt, []error, error) {
	if len(q.IDs) > 0 {
		return c.accounting(ctx, "--allusers", "--jobs="+strings.Join(q.IDs, ","))
	}
	// This machine's clock may be behind the controller's.
	const skew = 15 * time.Minute
	until := time.Now().Add(skew)
	if q.Ended && !q.Until.IsZero() {
		until = q.Until.Add(time.Second)
	}
	if q.User == "" && len(q.Accounts) > 0 {
		return c.accountingBetween(ctx, q.Since, until, "--allusers", "--accounts="+strings.Join(q.Accounts, ","))
	}
	if q.User == "" {
		return c.accountingBetween(ctx, q.Since, until, "--allusers")
	}
	return c.accountingBetween(ctx, q.Since, until, "--user="+q.User)
}

func queueArgs(q scheduler.Query) []string {
	switch {
	case len(q.IDs) > 0:
		return []string{"--states=all", "--jobs=" + strings.Join(q.IDs, ",")}
	case q.User != "" && q.JustEnded:
		return []string{"--states=all", "--user=" + q.User}
	case q.User != "":
		return []string{"--user=" + q.User}
	}
	return nil
}

func (c *Cluster) addMeasured(ctx context.Context, listing scheduler.Listing, queued []job.Job) scheduler.Listing {
	running := slices.DeleteFunc(slices.Clone(queued), func(j job.Job) bool { return j.State != job.Running })
	if c.peer != "" {
		running = nil // sstat would answer for this machine's jobs of the same ids.
	}
	measured := c.Measure(ctx, running)
	use := map[string]job.Job{}
	for _, j := range measured.Jobs {
		use[j.ID] = j
	}
	for _, j := range queued {
		if m, ok := use[j.ID]; ok {
			j = m
		}
		listing.Jobs = append(listing.Jobs, j)
	}
	listing.Problems = append(listing.Problems, measured.Problems...)
	return listing
}

// sorted orders by job and task, and keeps a job's attempts in their order.
func sorted(listing scheduler.Listing) scheduler.Listing {
	slices.SortStableFunc(listing.Jobs, func(a, b job.Job) int {
		jobA, taskA, _ := strings.Cut(a.ID, "_")
		jobB, taskB, _ := strings.Cut(b.ID, "_")
		return cmp.Or(compareNumerals(jobA, jobB), compareNumerals(taskA, taskB))
	})
	return listing
}

func compareNumerals(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
