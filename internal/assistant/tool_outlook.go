package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/assistant/docsearch"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

const fairShareAdvice = "It goes by what your jobs have held, used or not, so a request that fits keeps it higher. At most sites old use fades, and it recovers by itself."

func (q *questionState) fairShare(ctx context.Context, _ router.Arguments) (*result, error) {
	share, err := q.session.FairShare(ctx)
	r := &result{}
	switch {
	case errors.Is(err, scheduler.ErrNotShown):
		r.say("%s shows fair share only to its admins, so I do not know yours. %s", q.session.Scheduler.Title(), fairShareAdvice)
	case errors.Is(err, service.ErrNoScheduler):
		r.say("I cannot ask the scheduler for your fair share from here. On Slurm, sshare -U shows it. %s", fairShareAdvice)
	case err != nil:
		return nil, err
	case len(share.Accounts) == 0:
		r.say("Past use does not count toward your jobs' priority on this cluster, so you have no fair share to lose.")
	default:
		r.accountShares(share)
	}
	return r, nil
}

func (r *result) accountShares(share scheduler.FairShare) {
	const maxListed = 10
	var lines []string
	for i, a := range share.Accounts[:min(len(share.Accounts), maxListed)] {
		where := "account " + a.Account
		if a.Queue != "" {
			where += ", partition " + a.Queue
		}
		factor := r.fact(fmt.Sprint("fair_share_", i+1), fmt.Sprintf("%.2f", a.Factor))
		lines = append(lines, fmt.Sprintf("In %s: %s, which gives a job %.0f of %.0f points of priority.", where, factor, a.Factor*share.Weight, share.Weight))
	}
	r.say("Your fair share, from 0 after much use to 1 after little:")
	r.items(lines)
	r.say("%s", fairShareAdvice)
	if share.HalfLife > 0 {
		r.add("Past use counts half after %s.", r.fact("half_life", share.HalfLife))
	}
	if share.AllWeights > share.Weight {
		r.add("Waiting time, size and the like can add up to %.0f points.", share.AllWeights-share.Weight)
	}
}

// maintenance adds the site's own pages on it, which may announce what the scheduler has yet to be told.
func (q *questionState) maintenance(ctx context.Context, _ router.Arguments) (*result, error) {
	planned, err := q.session.Maintenance(ctx)
	r := &result{}
	switch {
	case errors.Is(err, scheduler.ErrNotShown):
		r.say("This cluster's scheduler does not show users its plans for maintenance.")
	case errors.Is(err, service.ErrNoScheduler):
		r.say("I cannot ask the scheduler about maintenance from here. On Slurm, scontrol show reservation lists what is planned.")
	case err != nil:
		return nil, err
	case len(planned) == 0:
		r.say("The scheduler shows no planned maintenance.")
	default:
		r.plannedMaintenance(planned, time.Now())
	}
	if pages, err := q.docs(ctx, router.Arguments{Query: "maintenance"}); err == nil && slices.ContainsFunc(q.pages, docsearch.Passage.IsSites) {
		r.append(pages)
	}
	return r, nil
}

func (r *result) plannedMaintenance(planned []scheduler.Reservation, now time.Time) {
	const maxListed, layout = 3, "Mon 2006-01-02 15:04"
	var lines []string
	for _, m := range planned[:min(len(planned), maxListed)] {
		nodes := "the whole cluster"
		if len(m.Nodes) > 0 {
			nodes = text.Count(len(m.Nodes), "node")
		}
		lines = append(lines, fmt.Sprintf("From %s to %s, on %s.", m.Start.Local().Format(layout), m.End.Local().Format(layout), nodes))
	}
	left := job.Seconds(planned[0].Start.Sub(now).Truncate(time.Minute).Seconds())
	if left <= 0 {
		r.say("Maintenance is under way:")
		r.items(lines)
		return
	}
	r.say("The next maintenance begins in %s:", r.fact("maintenance_in", left))
	r.items(lines)
	r.say("A job starts on those nodes before then only if its time limit ends before then too. A longer one waits until it is over.")
}
