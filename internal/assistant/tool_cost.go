package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// inLastDays gives a question with no certain days the 30 up to the last job's end.
// The calendar's month would be nearly empty on its first days.
func (q *questionState) inLastDays(ctx context.Context, s router.Subject) (router.Subject, error) {
	if s.Period.IsSet() {
		return s, nil
	}
	sel, err := q.selectJobs(ctx, s)
	if err != nil {
		return s, err
	}
	last := sel.jobs[max(slices.IndexFunc(sel.jobs, hasEnded), 0)]
	until := time.Now()
	if ended := lastEvent(last); ended.Before(until.AddDate(0, 0, -service.Days)) {
		until = ended.Add(time.Second)
	}
	s.Period = router.Period{From: until.AddDate(0, 0, -service.Days), To: until}
	return s, nil
}

func (q *questionState) cost(ctx context.Context, args router.Arguments) (_ *result, err error) {
	if isOfOneJob(args.Subject) && !args.IsOngoing {
		return onOneJob(hasEnded, (*questionState).costOfJob)(q, ctx, args)
	}
	isOfAll := args.Name == "" && args.Kind == "" && args.About == ""
	if isOfAll {
		if args.Subject, err = q.inLastDays(ctx, args.Subject); err != nil {
			return nil, err
		}
	}
	sel, err := q.selectJobs(ctx, args.Subject)
	if err != nil {
		return nil, err
	}
	r := &result{}
	period := periodOf(args.Period)
	r.say("%sYour %s held %s.", unknownNameNote(args.Subject), r.counted(sel), r.held("", report.UsageIn(sel.jobs, period, nil)))
	q.charge(r, report.UsageIn(sel.jobs, period, &q.session.Prices))
	q.costByWorkload(r, sel)
	if !isOfAll {
		return r, nil
	}
	for _, sentence := range (report.Heading{Allocations: q.session.OwnAllocations(ctx, sel.OwnJobs)}).AllocationSentences() {
		r.say("%s", sentence)
	}
	return r, nil
}

func (q *questionState) costOfJob(ctx context.Context, args router.Arguments) (*result, error) {
	d, err := q.sessionFor(string(args.Job)).JobWithTasks(ctx, string(args.Job))
	if err != nil {
		return nil, err
	}
	s := submission{[]*job.Job{&d.Job.Job}}
	if d.Array != nil {
		s.jobs = nil
		for i := range d.Tasks {
			s.jobs = append(s.jobs, &d.Tasks[i].Job)
		}
	}
	r := &result{job: string(args.Job)}
	u := report.UsageIn(s.jobs, periodOf(router.Period{}), &q.session.Prices)
	name := "Job " + r.title(d.Job.Job)
	if d.Array != nil {
		name = capitalised(label(s))
	}
	r.say("%s held %s.", name, r.held("", u))
	q.charge(r, u)
	return r, nil
}

// held is as in "120 core-hours and 30 GPU-hours".
func (r *result) held(prefix string, u report.Usage) string {
	words := r.fact(prefix+"hours_requested", report.Figure(u.CoreHours)+" core-hours")
	if u.GPUHours > 0 {
		words += " and " + r.fact(prefix+"gpu_hours_requested", report.Figure(u.GPUHours)+" GPU-hours")
	}
	return words
}

func (q *questionState) charge(r *result, u report.Usage) {
	currency := q.session.Prices.CurrencyName()
	if sentence := u.ChargeSentence(currency); sentence != "" {
		r.add("%s", sentence)
	}
	if u.Cost.Known {
		r.fact("cost", report.Money(u.Cost.Value, currency))
	} else {
		r.add("jobcoach has no price for that, so I cannot put it in money.")
	}
	if u.Cores.Requested > 0 {
		idle := r.fact("hours_idle", report.Figure(u.Cores.Unused())+" core-hours")
		if u.GPUs.Requested > 0 {
			idle += " and " + r.fact("gpu_hours_idle", report.Figure(u.GPUs.Unused())+" GPU-hours")
		}
		r.add("A job is charged for what it holds, used or not; %s stood idle.", idle)
	}
}

func (q *questionState) costByWorkload(r *result, sel selection) {
	const maxListed = 5
	var rows []report.Usage
	for _, g := range sel.groupsOf(sel.jobs) {
		u := report.UsageIn(g.Jobs, periodOf(sel.subject.Period), &q.session.Prices)
		u.Name = workName(g.Jobs[0])
		if sel.hasClusters() {
			u.Name += text.OnCluster(g.Last.Cluster)
		}
		rows = append(rows, u)
	}
	if len(rows) < 2 {
		return
	}
	slices.SortStableFunc(rows, func(a, b report.Usage) int {
		return cmp.Or(cmp.Compare(b.Cost.Value, a.Cost.Value), cmp.Compare(b.BillingHours, a.BillingHours), cmp.Compare(b.CoreHours, a.CoreHours))
	})
	var lines []string
	for i, u := range rows[:min(len(rows), maxListed)] {
		line := fmt.Sprintf("%s: %s", u.Name, r.held(fmt.Sprintf("workload%d_", i+1), u))
		if u.Cost.Known {
			line += ", " + report.Money(u.Cost.Value, q.session.Prices.CurrencyName())
		}
		lines = append(lines, line+".")
	}
	r.add("By workload, the costliest first:")
	r.items(lines)
}
