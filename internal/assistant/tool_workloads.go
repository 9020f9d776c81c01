package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/array"
	"jobcoach/internal/advice/emit"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// evaluated returns the workloads of the jobs that fit, the costliest first. Without a period, it takes those
// that ran in the month up to the last of them, so that work which was given up long ago does not come first.
func (q *questionState) evaluated(ctx context.Context, s router.Subject) (selection, []service.Evaluated, error) {
	sel, err := q.selectJobs(ctx, s)
	if err != nil {
		return sel, nil, err
	}
	since := time.Now().AddDate(0, 0, -service.Days)
	if last := lastEvent(sel.jobs[0]); last.Before(since) {
		since = last.AddDate(0, 0, -service.Days)
	}
	// A file is taken whole, as jobcoach workloads takes it.
	if !s.Period.IsSet() && q.session.File == nil && lastEvent(sel.jobs[len(sel.jobs)-1]).Before(since) {
		sel.subject.Period = router.Period{From: since, To: time.Now()}
		sel.jobs = keep(sel.jobs, sel.subject.Period.Overlaps)
	}
	rows, err := q.session.Evaluate(ctx, sel.groupsOf(sel.jobs), sel.OwnJobs)
	return sel, rows, err
}

func (q *questionState) workloads(ctx context.Context, args router.Arguments) (*result, error) {
	const maxDetailed = 3
	sel, rows, err := q.evaluated(ctx, args.Subject)
	if err != nil {
		return nil, err
	}
	if len(submissionsOf(sel.jobs)) == 1 && !args.WantsConfig && sel.jobs[0].State != job.Pending {
		return onOneJob(hasEnded, (*questionState).efficiency)(q, ctx, args)
	}
	r := &result{}
	if len(rows) > 1 || args.Name == "" || sel.subject.Period.IsSet() {
		r.say("%sI took your %s.", unknownNameNote(args.Subject), r.counted(sel))
	}
	if len(rows) > 1 {
		r.add("They are %s, and the one that wasted most comes first. Waste also counts unused memory and GPUs, as the cores that they are worth, so it can exceed the idle core-hours.", count(len(rows), "workload"))
	}
	for _, row := range rows[:min(len(rows), maxDetailed)] {
		next := &result{}
		next.workload(row, sel.hasClusters(), len(rows) > 1)
		if len(rows) == 1 {
			q.addDetails(ctx, next, row, args)
		}
		r.append(next)
	}
	r.otherWorkloads(rows[min(len(rows), maxDetailed):])
	if args.WantsConfig {
		return r, r.engineSettings(rows)
	}
	if len(rows) > 1 {
		r.happenings(sel)
	}
	return r, nil
}

// happenings says what has failed and what waits, since a vague question may be about either.
func (r *result) happenings(sel selection) {
	const maxListed = 3
	failed := sel
	failed.jobs = keep(sel.jobs, hasFailed)
	var lines []string
	for _, runs := range failed.byCause() {
		if len(lines) < maxListed {
			lines = append(lines, failureCount(sel, runs)+".")
		}
	}
	if waiting := submissionsOf(keep(sel.jobs, func(j *job.Job) bool { return j.State == job.Pending })); len(waiting) > 0 {
		lines = append(lines, workName(waiting[0].newest())+": waiting to start.")
	}
	if len(lines) > 0 {
		r.say("Besides that, you can ask why of these:")
		r.items(lines)
	}
}

// addDetails is for a workload that is asked about alone: why its last run failed, or else why it leaves cores idle.
func (q *questionState) addDetails(ctx context.Context, r *result, w service.Evaluated, args router.Arguments) {
	if w.States[job.Completed] > 0 {
		r.focus(args, w.Last, w.Recommended)
	}
	last := w.Jobs()[max(slices.IndexFunc(w.Jobs(), hasEnded), 0)]
	if last.State == job.Failed {
		if why, err := q.why(ctx, router.Arguments{Subject: router.Subject{Job: submission{[]*job.Job{last}}.id()}}); err == nil {
			r.append(why)
		}
		return
	}
	if w.Recommended.Cores == 0 || w.Last.Script == "" {
		return
	}
	if d, err := q.sessionFor(w.Last.ID).JobDetails(ctx, w.Last.ID); err == nil {
		r.script = d.Script
		r.coreFindings(d)
	}
}

func (sel selection) hasClusters() bool {
	return slices.ContainsFunc(sel.jobs, func(j *job.Job) bool { return j.Cluster != sel.jobs[0].Cluster })
}

// workload has its facts under the last of its jobs that were asked about.
func (r *result) workload(w service.Evaluated, namesCluster, isRanked bool) {
	last := *w.Jobs()[max(slices.IndexFunc(w.Jobs(), hasEnded), 0)]
	r.job = last.ID
	defer func() { r.job = "" }()
	r.fact("id", job.ShortID(last.ID))
	name := workName(&last)
	if p := last.Pipeline(); p.Rule != "" {
		name = fmt.Sprintf("%s's %s %s", p.Engine.Title(), p.Noun(), name)
	}
	if namesCluster {
		name += text.OnCluster(last.Cluster)
	}
	latest, _, _ := strings.Cut(label(submission{[]*job.Job{&last}}), " (")
	r.say("%s has %s: %s. The last was %s.", name, r.fact("runs", count(w.Runs, "run")), countsInWords(w.States), latest)
	u := report.UsageIn(w.Jobs(), periodOf(router.Period{}), nil)
	if u.Cores.Requested > 0 {
		r.add("Its CPU efficiency is %s, which left %s idle.", r.share("cores", u.Cores.Used/u.Cores.Requested), r.fact("hours_idle", report.Figure(u.Cores.Unused())+" core-hours"))
	}
	r.gpuHours(u, last)
	if isRanked && w.Waste >= 1 {
		r.add("Its waste is worth %s.", r.fact("waste", report.Figure(w.Waste)+" core-hours"))
	}
	r.coresChange(w.Jobs(), last)
	r.useRows("run", array.UseOf(w.Jobs()).Rows(last))
	switch {
	case w.Recommended.HasChange():
		r.recommend("Next time, ask for", w.Recommended, "")
		w.Notes = r.editsBefore(w.Edits, w.Notes)
	case len(w.Notes) == 0 && w.States[job.Completed] > 0:
		r.say("Its request fits its use, and can stay as it is.")
	}
	r.notes(w.Notes)
	if open := keep(w.Jobs(), isRunning); len(open) == 1 && open[0].ID != last.ID {
		r.say("Its run %s is still going, after %s.", job.ShortID(open[0].ID), open[0].Elapsed.Value)
	}
}

// coresChange tells the runs since the request for cores was changed from those before. They begin with the newest.
func (r *result) coresChange(runs []*job.Job, last job.Job) {
	at := slices.IndexFunc(runs, func(j *job.Job) bool { return hasEnded(j) && j.CoresChosen() != last.CoresChosen() })
	if at < 1 || runs[at-1].Restarts > 0 {
		return
	}
	since, before := report.UsageIn(runs[:at], periodOf(router.Period{}), nil).Cores, report.UsageIn(runs[at:], periodOf(router.Period{}), nil).Cores
	if since.Requested > 0 && before.Requested > 0 {
		r.add("Its request went from %s to %d on %s; the efficiency was %s before, and is %s since.", count(runs[at].CoresChosen(), "core"), last.CoresChosen(),
			day(runs[at-1].Submit), r.share("before_cores", before.Used/before.Requested), r.share("since_cores", since.Used/since.Requested))
		if fewer := runs[at].CoresChosen() - last.CoresChosen(); fewer > 0 {
			r.add("That has freed %s so far.", r.fact("hours_freed", report.Figure(since.Requested/float64(last.CoresChosen())*float64(fewer))+" core-hours"))
		}
	}
}

// useRows lists what the runs or tasks used.
func (r *result) useRows(noun string, rows []array.Row) {
	var lines []string
	for _, row := range rows {
		if row.Median == "" || row.Requested == "" {
			continue
		}
		unit := map[string]string{"Cores": " cores"}[row.Resource]
		resource := strings.ToLower(row.Resource)
		if row.Requested == "1" {
			r.fact(resource+"_requested", "1"+strings.TrimSuffix(unit, "s"))
		} else {
			r.fact(resource+"_requested", row.Requested+unit)
		}
		r.fact(resource+"_median_used", row.Median+unit)
		r.fact(resource+"_most_used", row.Most+unit)
		lines = append(lines, fmt.Sprintf("%s: %s requested. A %s used %s at the median, and %s at most.", row.Resource, row.Requested, noun, row.Median, row.Most))
	}
	r.items(lines)
}

func (r *result) otherWorkloads(rows []service.Evaluated) {
	const maxListed = 10
	if len(rows) == 0 {
		return
	}
	var lines []string
	for _, w := range rows[:min(len(rows), maxListed)] {
		change := "no change"
		if w.Recommended.HasChange() {
			change = "ask for " + w.Recommended.String()
		} else if w.States[job.Completed] == 0 {
			change = "none has completed"
		}
		lines = append(lines, fmt.Sprintf("%s: %s, %s core-hours wasted; %s.", workName(&w.Last), count(w.Runs, "run"), report.Figure(w.Waste), change))
	}
	r.say("The others, which you can ask about by name:")
	r.items(lines)
	if len(rows) > maxListed {
		r.say("For all of them, run: jobcoach workloads")
	}
}

// engineSettings gives the file that jobcoach workloads --emit would print.
func (r *result) engineSettings(rows []service.Evaluated) error {
	for _, engine := range []job.Engine{job.Snakemake, job.Nextflow} {
		var rules []emit.Rule
		for _, w := range rows {
			if w.Rule != nil && string(w.Kind) == string(engine) {
				rules = append(rules, *w.Rule)
			}
		}
		if len(rules) == 0 {
			continue
		}
		file, err := emit.File(engine, rules)
		if err != nil {
			return fmt.Errorf("%w: %w", service.ErrInvalid, err)
		}
		r.say("These settings make %s's changes:", engine.Title())
		r.code(file, false)
	}
	return nil
}
