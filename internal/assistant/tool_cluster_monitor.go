package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// clusterActions counts what the monitor mailed and did, and lists its last warnings and stops.
func (q *questionState) clusterActions(ctx context.Context, period router.Period) (*result, error) {
	const maxListed = 10
	if !q.session.HasLog() {
		return nil, unanswered("What jobcoach has mailed and done is in its store, which I cannot read from here.")
	}
	actions, err := q.session.Actions(ctx, service.AlertDays)
	if err != nil {
		return nil, err
	}
	counts := map[job.Action]int{}
	var lines []string
	for _, d := range actions {
		if !period.Contains(d.At) {
			continue
		}
		counts[d.Action]++
		if d.Action != job.Mail && d.Action != job.NoAction && len(lines) < maxListed {
			verb := strings.TrimSuffix(alertVerbs[d.Action], " you about")
			lines = append(lines, fmt.Sprintf("On %s it %s %s's job %s: %s.", day(d.At), verb, plainOr(d.User), job.ShortID(d.Job), kindInWords(d.Kind)))
		}
	}
	when := fmt.Sprintf("in the last %d days", service.AlertDays)
	if period.IsSet() {
		when = period.String()
	}
	r := &result{}
	r.say("The monitor's log has %s, %s, %s and %s %s.", count(counts[job.Mail], "piece")+" of advice", count(counts[job.Warn], "warning"),
		count(counts[job.Resize], "restart"), count(counts[job.Change], "change")+" to waiting jobs", when)
	r.items(lines)
	return r, nil
}

func (q *questionState) clusterSavings(ctx context.Context) (*result, error) {
	if !q.session.HasLog() {
		return nil, unanswered("What jobcoach has saved is counted in its store, which I cannot read from here.")
	}
	monitors, err := q.session.Monitors(ctx)
	var saved metrics.Savings
	for _, m := range monitors {
		saved = saved.Plus(m.Saved)
	}
	r := &result{}
	hours := func(name string, n float64) string { return r.fact(name, report.Figure(n)+" core-hours") }
	r.say("By its own estimate, jobcoach has saved %s in runs that asked for less after a mail, %s in jobs that it changed while they waited, and %s in restarted ones.",
		hours("advised_saved", saved.Advised.CoreHours), hours("changed_saved", saved.Changed.CoreHours), hours("restarted_saved", saved.Restarted.CoreHours))
	r.add("Against that, the runs that it stopped had held %s.", hours("stopped_held", saved.Stopped.CoreHours))
	if c, when, reportErr := q.clusterReport(ctx, router.Period{}); reportErr == nil {
		r.followed(c.Advice, when)
	}
	return r, err
}

func (r *result) followed(outcomes []report.Outcome, when string) {
	var all report.Outcome
	for _, o := range outcomes {
		all.Followed, all.NotFollowed = all.Followed+o.Followed, all.NotFollowed+o.NotFollowed
	}
	if judged := all.Followed + all.NotFollowed; judged > 0 {
		r.say("Of the advice mailed %s on work that has run since, %d of %d were followed. Each user's case on the pages says which.", when, all.Followed, judged)
	}
}

func (q *questionState) idleNow(ctx context.Context, onlyGPUs bool) (*result, error) {
	const maxListed = 10
	list, err := q.session.Idle(ctx, api.IdleQuery{All: true})
	if err != nil {
		return nil, err
	}
	what := "cores or GPUs"
	if onlyGPUs {
		what = "GPUs"
		list.Jobs = slices.DeleteFunc(list.Jobs, func(j api.IdleJob) bool { return j.Idle.GPUs == 0 })
	}
	r := &result{}
	r.say("Of the %s running at %s, %d leave %s idle.", count(list.Running, "job"), time.Now().Format("15:04"), len(list.Jobs), what)
	if unjudged := list.TooYoung + list.Unmeasured; unjudged > 0 {
		r.add("%d are too young to judge, or are not measured.", unjudged)
	}
	var lines []string
	for _, j := range list.Jobs[:min(len(list.Jobs), maxListed)] {
		line := fmt.Sprintf("%s, with job %s: %d of %s idle", plainOr(j.User), job.ShortID(j.ID), j.Idle.Cores, text.Count(j.Cores, "core"))
		if j.GPUs > 0 {
			line += fmt.Sprintf(", and %d of %s", j.Idle.GPUs, text.Count(j.GPUs, "GPU"))
		}
		lines = append(lines, line+"; "+q.warnedState(ctx, j.ID)+".")
	}
	r.items(lines)
	return r, nil
}

func (q *questionState) warnedState(ctx context.Context, id string) string {
	why, err := q.session.Why(ctx, id)
	isTold := func(d api.Decision) bool { return d.Action == job.Warn || d.Action == job.Mail }
	if at := slices.IndexFunc(why.Decisions, isTold); err == nil && at >= 0 {
		return "jobcoach wrote to its owner on " + why.Decisions[at].At.Local().Format("2006-01-02 at 15:04")
	}
	return "no warning is on record"
}
