package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/guard"
	"jobcoach/internal/assistant/router"
)

// ranking is one way to order users, accounts or queues.
type ranking struct {
	heading, unit string
	amount        func(report.Usage) float64
	// whole is what the amount is a part of. It may be nil.
	whole func(report.Usage) float64
}

func rankings() map[string]ranking {
	idle := func(heading, unit string, share func(report.Usage) report.Share) ranking {
		return ranking{heading, unit, func(u report.Usage) float64 { return share(u).Unused() }, func(u report.Usage) float64 { return share(u).Requested }}
	}
	jobs := func(u report.Usage) float64 { return float64(u.Jobs) }
	return map[string]ranking{
		router.IdleCores:  idle("left the most cores idle", "core-hours", func(u report.Usage) report.Share { return u.Cores }),
		router.IdleGPUs:   idle("left the most GPUs idle", "GPU-hours", func(u report.Usage) report.Share { return u.GPUs }),
		router.IdleMemory: idle("left the most memory unused", "GiB-hours", func(u report.Usage) report.Share { return u.Memory }),
		router.CoreHours:  {"held the most cores", "core-hours", func(u report.Usage) float64 { return u.CoreHours }, nil},
		router.GPUHours:   {"held the most GPUs", "GPU-hours", func(u report.Usage) float64 { return u.GPUHours }, nil},
		router.Charges:    {"were billed the most", "unit-hours", func(u report.Usage) float64 { return u.BillingHours }, nil},
		router.JobCount:   {"ran the most jobs", "jobs", jobs, nil},
		router.Failures:   {"had the most jobs fail, for any cause", "jobs", func(u report.Usage) float64 { return float64(u.Failed) }, jobs},
	}
}

// cluster is the one tool that speaks of other users. It gives their names and sums, and no job's script or log.
func (q *questionState) cluster(ctx context.Context, args router.Arguments) (*result, error) {
	if !q.session.IsAdmin() {
		return nil, unanswered(`Only admins see other users' jobs and the cluster's totals. For your own, ask "how was my month?".`)
	}
	if args.Measure == router.Actions {
		return q.clusterActions(ctx, args.Period)
	}
	if args.Measure == router.Saved {
		return q.clusterSavings(ctx)
	}
	if args.About == router.AboutWaiting {
		return q.waitingNow(ctx)
	}
	if args.About == router.AboutRunning {
		return q.idleNow(ctx, args.Measure == router.IdleGPUs)
	}
	c, when, err := q.clusterReport(ctx, args.Period)
	if err != nil {
		return nil, err
	}
	r := &result{}
	if c.Usage.Jobs == 0 && args.Period.IsSet() {
		r.say("No finished job is on record %s, so what follows is of the latest jobs.", when)
		if c, when, err = q.clusterReport(ctx, router.Period{}); err != nil {
			return nil, err
		}
	}
	r.say("The cluster ran %s %s, which held %s.", r.fact("cluster_count", count(c.Usage.Jobs, "job")), when, r.held("cluster_", c.Usage))
	r.usage("cluster", c.Usage)
	order := rankings()[cmp.Or(args.Measure, router.IdleCores)]
	if args.Measure == router.Charges && c.Usage.Cost.Known {
		order = ranking{"cost the most", c.Currency, func(u report.Usage) float64 { return u.Cost.Value }, nil}
	}
	groupBy := cmp.Or(args.GroupBy, "user")
	r.ranking(groupBy, map[string][]report.Usage{"user": c.Users, "account": c.Accounts, "queue": c.Queues}[groupBy], order)
	isOfAllWaste := args.Measure == "" || args.Measure == router.IdleCores && args.Focus == ""
	if isOfAllWaste && len(c.GPUUsers) > 0 && groupBy == "user" {
		r.ranking(groupBy, c.GPUUsers, rankings()[router.IdleGPUs])
	}
	return r, nil
}

// clusterReport is of the last 30 days, if no period is given, or else of the last month with a job.
// The calendar's month would be nearly empty on its first days.
func (q *questionState) clusterReport(ctx context.Context, p router.Period) (c report.Cluster, when string, err error) {
	if !p.IsSet() {
		c, when, err = q.clusterReport(ctx, router.PeriodIn("the last 30 days", time.Now()))
		if err != nil || c.Usage.Jobs > 0 {
			return c, when, err
		}
		c, err = q.session.Cluster(ctx, "")
		return c, "in " + c.Month, err
	}
	const layout = "2006-01-02T15:04:05"
	c, err = q.session.Cluster(ctx, p.From.Local().Format(layout)+".."+p.To.Local().Format(layout))
	return c, p.String(), err
}

func (r *result) ranking(noun string, rows []report.Usage, order ranking) {
	const maxListed = 5
	rows = slices.DeleteFunc(slices.Clone(rows), func(u report.Usage) bool { return order.amount(u) <= 0 })
	if len(rows) == 0 {
		r.say("No %s has any %s of that kind on record for that time.", noun, order.unit)
		return
	}
	slices.SortStableFunc(rows, func(a, b report.Usage) int { return cmp.Compare(order.amount(b), order.amount(a)) })
	figure := func(n float64) string {
		if order.unit == "jobs" {
			return count(int(n), "job")
		}
		return report.Figure(n) + " " + order.unit
	}
	var lines []string
	for i, u := range rows[:min(len(rows), maxListed)] {
		line := fmt.Sprintf("%s: %s", plainOr(u.Name), r.fact(fmt.Sprintf("list%d_rank%d_amount", len(r.parts), i+1), figure(order.amount(u))))
		if order.whole != nil {
			line += fmt.Sprintf(", of %s (%s)", figure(order.whole(u)), percent(order.amount(u)/order.whole(u)))
		}
		lines = append(lines, line+".")
	}
	r.say("The %ss that %s:", noun, order.heading)
	r.items(lines)
}

// plainOr keeps a name that could pass for a sentence from a model.
func plainOr(name string) string {
	if guard.PlainName("a" + name) {
		return cmp.Or(name, "(none)")
	}
	return "(a name that I do not repeat)"
}
