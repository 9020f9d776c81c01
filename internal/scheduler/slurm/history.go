package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	accountingArgs, queueArgs := queryArgs(q)
	past, problems, accountingErr := c.accounting(ctx, accountingArgs...)
	listing := scheduler.Listing{Problems: problems}
	for _, a := range past {
		listing.Jobs = append(listing.Jobs, a.job())
	}
	c.addRequestedGPUs(ctx, listing.Jobs)
	if q.Ended {
		return sorted(listing), accountingErr
	}
	isOpen := func(j job.Job) bool { return j.End.IsZero() }
	if len(q.IDs) > 0 && len(listing.Jobs) > 0 && !slices.ContainsFunc(listing.Jobs, isOpen) && !wasRequeuedLast(listing.Jobs) {
		return sorted(listing), nil
	}

	queued, queueErr := c.queuedJobs(ctx, queueArgs...)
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

func wasRequeuedLast(jobs []job.Job) bool { return jobs[len(jobs)-1].State == "requeued" }

func queryArgs(q scheduler.Query) (accounting, queue []string) {
	if len(q.IDs) > 0 {
		ids := "--jobs=" + strings.Join(q.IDs, ",")
		return []string{"--allusers", ids}, []string{"--states=all", ids}
	}
	period := []string{"--starttime=" + sinceNow(q.Since, time.Now()), "--endtime=now"}
	if ago := time.Since(q.Until); q.Ended && !q.Until.IsZero() && ago >= time.Minute {
		period[1] = fmt.Sprintf("--endtime=now-%dminutes", int(ago.Minutes())-1)
	}
	if q.User == "" {
		return append(period, "--allusers"), nil
	}
	return append(period, "--user="+q.User), []string{"--user=" + q.User}
}

func (c *Cluster) addMeasured(ctx context.Context, listing scheduler.Listing, queued []job.Job) scheduler.Listing {
	running := slices.DeleteFunc(slices.Clone(queued), func(j job.Job) bool { return j.State != job.Running })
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
