package service

import (
	"context"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

// qosInUse lists the QOSs and queues that some jobs ran under. A QOS may hold an allocation, and a queue may have a QOS.
type qosInUse struct{ qos, queues []string }

func (u *qosInUse) add(jobs []job.Job) {
	const maxNames = 100
	add := func(names []string, name string) []string {
		if name == "" || len(names) == maxNames || slices.Contains(names, name) {
			return names
		}
		return append(names, name)
	}
	for i := range jobs {
		u.qos = add(u.qos, jobs[i].QOS)
		u.queues = add(u.queues, jobs[i].Queue)
	}
}

// OwnAllocations returns those that hold for the caller.
func (s Session) OwnAllocations(ctx context.Context, own OwnJobs) []job.Allocation {
	s, err := s.one(ctx)
	if err != nil {
		return nil
	}
	const maxRead = 1000
	var used qosInUse
	for _, j := range own.Jobs[max(len(own.Jobs)-maxRead, 0):] {
		used.add([]job.Job{*j})
	}
	return s.allocations(ctx, scheduler.AllocationQuery{User: s.caller.User}, used)
}

// allocations asks each scheduler that is in reach. A report stands without them.
func (s Session) allocations(ctx context.Context, q scheduler.AllocationQuery, used qosInUse) []job.Allocation {
	q.IsForOthers = !s.caller.Admin
	all, err := gather(ctx, s, func(s Session) ([]job.Allocation, error) {
		accountant, hasAccounts := s.Live.(scheduler.Accountant)
		if !hasAccounts {
			return nil, nil
		}
		q.QOS = slices.Clone(used.qos)
		for _, queue := range used.queues {
			q.QOS = append(q.QOS, s.Site().Limits.Queues[queue].QOS)
		}
		q.QOS = slices.DeleteFunc(q.QOS, func(name string) bool { return !accountName().MatchString(name) })
		limited, cancel := context.WithTimeout(ctx, schedulerTimeout)
		defer cancel()
		found, err := accountant.Allocations(limited, q)
		for i := range found {
			found[i].Cluster = s.shownName()
		}
		return found, err
	})
	s.warn(err)
	return all
}
