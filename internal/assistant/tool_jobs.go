package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

func (q *questionState) jobs(ctx context.Context, args router.Arguments) (*result, error) {
	const maxListed = 10
	jobs, err := q.latest(ctx)
	if err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return nil, service.ErrNotFound
	}
	r := &result{}
	if q.period.IsSet() {
		q.summarizePeriod(r, jobs)
	}
	if args.Order == router.ByWaste {
		r.worst(q.session.Thresholds(), jobs)
		return r, nil
	}
	states := map[job.State]int{}
	for _, j := range jobs {
		states[j.State]++
	}
	if q.period.IsSet() {
		r.add("The latest:")
	} else {
		r.say("You have %s running and %s waiting. The latest:", r.fact("running", text.Count(states[job.Running], "job")), r.fact("waiting", text.Count(states[job.Pending], "job")))
	}
	r.list(q.session.Thresholds(), jobs[:min(len(jobs), maxListed)])
	return r, nil
}

func (q *questionState) summarizePeriod(r *result, jobs []job.Job) {
	u := report.UsageBetween(jobs, q.period.From, q.period.To)
	r.say("You had %s %s. In that time they reserved %s.", r.fact("period_count", text.Count(len(jobs), "job")), r.fact("period", q.period),
		r.fact("period_hours_requested", report.Figure(u.CoreHours)+" core-hours"))
	r.usage("period", u)
	if q.periodExceedsJobs() {
		r.add("That counts only your last %s; the month's report counts all.", r.fact("period_most", text.Count(service.MaxLatest, "job")))
	}
}

func (r *result) worst(policy advice.Policy, jobs []job.Job) {
	const maxListed = 5
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j job.Job) bool { return !measure.ShowsCores(&j) })
	if len(jobs) == 0 {
		r.say("The use of none of your recent jobs was measured.")
		return
	}
	slices.SortStableFunc(jobs, func(a, b job.Job) int { return cmp.Compare(policy.Waste(&b), policy.Waste(&a)) })
	r.say("Of your last %s that were measured, these wasted the most, the worst first:", r.fact("measured", text.Count(len(jobs), "job")))
	r.list(policy, jobs[:min(len(jobs), maxListed)])
}

func (r *result) list(policy advice.Policy, jobs []job.Job) {
	var lines []string
	for _, j := range jobs {
		r.job = j.ID
		line := fmt.Sprintf("- Job %s %s", r.title(j), j.State.Phrase())
		load, _ := j.Load()
		if measure.ShowsCores(&j) {
			r.fact("cores_used", fmt.Sprintf("%.1f cores", load))
			line += fmt.Sprintf(": %.1f of %s busy (%s) over %s, %s idle", load, r.fact("cores_requested", text.Count(j.CoresChosen(), "core")),
				r.fact("cores_share_used", percent(j.CoresTaken(load)/float64(j.CoresChosen()))), r.fact("time_used", j.Elapsed.Value),
				r.fact("hours_idle", report.Figure(measure.LostCoreHours(j))+" core-hours"))
		}
		// Such a job may rank high with all its cores at work.
		if labels := policy.Label(&j); labels.Memory == advice.TooMuch && labels.Cores != advice.TooMuch {
			line += fmt.Sprintf("; memory %s of %s", r.fact("memory_used", j.MemPeak), r.fact("memory_requested", j.Mem))
		}
		lines = append(lines, text.Visible(line+"."))
	}
	r.job = ""
	r.parts = append(r.parts, part{text: strings.Join(lines, "\n")})
}
