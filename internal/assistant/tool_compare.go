package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// compare sets two jobs side by side. Given one, it takes the run of the same work before it.
func (q *questionState) compare(ctx context.Context, args router.Arguments) (*result, error) {
	if args.Period.IsSet() && args.OtherPeriod.IsSet() {
		return q.comparePeriods(ctx, args)
	}
	first, err := q.choose(ctx, args.Subject, hasEnded)
	if err != nil {
		return nil, err
	}
	second, err := q.chooseOther(ctx, args, first.id)
	if err != nil {
		return nil, err
	}
	a, r, err := q.jobDetails(ctx, first.id)
	if err != nil {
		return nil, err
	}
	b, _, err := q.jobDetails(ctx, second.id)
	if message := q.refusal(err, second.id); message != "" {
		return nil, unanswered(message)
	} else if err != nil {
		return nil, err
	}
	if lead := strings.TrimSpace(first.lead + " " + second.lead); lead != "" {
		r.say("%s", lead)
	}
	sides := [2]side{r.sideOf(a), r.sideOf(b)}
	r.say("%s against %s:", capitalised(sides[0].title), sides[1].title)
	var lines []string
	for i, row := range sides[0].rows {
		if other := sides[1].rows[i]; row.value != "" || other.value != "" {
			lines = append(lines, fmt.Sprintf("%s: %s against %s.", row.heading, cmp.Or(row.value, "unknown"), cmp.Or(other.value, "unknown")))
		}
	}
	r.items(lines)
	r.job = ""
	r.verdict(sides)
	r.scriptChanges(b.Script, a.Script, sides)
	return r, nil
}

// comparePeriods adds up the jobs of each.
func (q *questionState) comparePeriods(ctx context.Context, args router.Arguments) (*result, error) {
	r := &result{}
	for i, period := range []router.Period{args.Period, args.OtherPeriod} {
		args.Period = period
		sel, err := q.selectAny(ctx, args.Subject)
		if err != nil {
			return nil, err
		}
		prefix := fmt.Sprint("period", i+1)
		u := report.UsageIn(sel.jobs, periodOf(period), nil)
		r.say("You have %s%s.", r.counted(sel), stateCounts(sel))
		if u.CoreHours > 0 {
			r.add("They held %s.", r.held(prefix+"_", u))
			r.usage(prefix, u)
			r.timings(prefix, sel.jobs)
		}
	}
	return r, nil
}

func (q *questionState) chooseOther(ctx context.Context, args router.Arguments, first router.JobID) (choice, error) {
	if args.OtherJob != "" || args.OtherName != "" {
		other, err := q.choose(ctx, router.Subject{Job: args.OtherJob, Name: args.OtherName}, hasEnded)
		if err != nil || other.id != first {
			return other, err
		}
	}
	sel, err := q.selectJobs(ctx, router.Subject{Before: first})
	if err != nil {
		return choice{}, err
	}
	if j := sel.withID(first); j != nil {
		if other, found := sel.earlierRun(j, args); found {
			return other, nil
		}
	}
	before, err := sel.neighbour(submissionsOf(sel.jobs))
	before.lead = "I find no such run of the same work, so I compare it with your job before it."
	return before, err
}

// earlierRun looks among the runs of a job's own work.
func (sel selection) earlierRun(j *job.Job, args router.Arguments) (_ choice, found bool) {
	runs := keep(sel.withSameWork([]*job.Job{j}), func(other *job.Job) bool { return !other.Start.IsZero() })
	others := keep(runs, func(other *job.Job) bool { return other.Submission() != j.Submission() })
	isChanged := func(other *job.Job) bool { return other.Size() != j.Size() && other.Start.Before(j.Start) }
	if changed := submissionsOf(keep(others, isChanged)); args.WantsChange && len(changed) > 0 {
		return choice{id: changed[0].id(), lead: "I compare it with the last run that had another request."}, true
	}
	if all := submissionsOf(others); args.WantsFirst && len(all) > 0 {
		return choice{id: all[len(all)-1].id(), lead: "I compare it with the first run of the same work."}, true
	}
	if args.OtherPeriod.IsSet() {
		then := submissionsOf(keep(others, args.OtherPeriod.Overlaps))
		if len(then) > 0 {
			return choice{id: then[0].id(), lead: "I compare it with the last run of the same work " + args.OtherPeriod.String() + "."}, true
		}
	}
	before, err := sel.neighbour(submissionsOf(runs))
	before.lead = "I compare it with the run of the same work before it."
	return before, err == nil
}

// side is one of two jobs. An array has the figures of its median task.
type side struct {
	title        string
	rows         []sideRow
	took, share  float64
	hasCompleted bool
}

type sideRow struct{ heading, value string }

func (r *result) sideOf(d api.JobDetails) side {
	j := d.Job.WithoutDoubtfulUse()
	s := side{title: "job " + r.title(j), hasCompleted: j.State == job.Completed}
	outcome := strings.ReplaceAll(string(j.State), "_", " ") + onDay(&j)
	if d.Array != nil {
		j.ID, j.MemPeak, j.Elapsed = d.Array.ID, job.Bytes(d.Array.Memory.Median), job.Some(job.Seconds(d.Array.Time.Median))
		j.CPU = job.Maybe[job.Seconds]{Value: j.Elapsed.Value * job.Seconds(d.Array.Cores.Median), Known: d.Array.Cores.Tasks > 0}
		s.title, s.hasCompleted = "the median task of array "+r.title(j), true
		outcome = "(" + d.Array.Counts() + ")"
	}
	r.job = j.ID
	s.took = float64(j.Elapsed.Value)
	cores, memory, gpus, took := "", "", "", ""
	if measure.ShowsCores(&j) {
		load, _ := j.Load()
		s.share = j.CoresTaken(load) / float64(j.CoresChosen())
		r.fact("cores_used", fmt.Sprintf("%.1f cores", load))
		cores = fmt.Sprintf("%.1f of %s busy (%s)", load, r.fact("cores_requested", text.Count(j.CoresChosen(), "core")), r.share("cores", s.share))
	}
	if j.MemPeak > 0 && j.Mem > 0 {
		bound, peak := j.MemBound()
		memory = strings.TrimSpace(fmt.Sprintf("%s %s of %s", bound, r.fact("memory_used", cmp.Or(peak, j.MemPeak)), r.fact("memory_requested", j.Mem)))
	}
	if j.GPUs > 0 && j.GPUsUsed.Known {
		gpus = fmt.Sprintf("%.1f of %s busy", j.GPUsUsed.Value, r.fact("gpus_requested", text.Count(j.GPUs, "GPU")))
	}
	if j.Elapsed.Known {
		took = r.fact("time_used", j.Elapsed.Value)
	}
	held := r.fact("hours_requested", report.Figure(j.Hours(j.Cores))+" core-hours")
	s.rows = []sideRow{{"Outcome", outcome}, {"Time", took}, {"Cores", cores}, {"Memory", memory}, {"GPUs", gpus}, {"Held", held}}
	return s
}

// verdict speaks of speed only where both finished their work.
func (r *result) verdict(sides [2]side) {
	const same = 0.05
	a, b := sides[0], sides[1]
	var sentences []string
	switch change := a.took/max(b.took, 1) - 1; {
	case !a.hasCompleted || !b.hasCompleted:
	case change > same:
		sentences = append(sentences, fmt.Sprintf("%s took %s longer.", capitalised(a.title), r.fact("time_change", percent(change))))
	case change < -same:
		sentences = append(sentences, fmt.Sprintf("%s took %s less time.", capitalised(a.title), r.fact("time_change", percent(-change))))
	default:
		sentences = append(sentences, "They took about as long.")
	}
	switch {
	case a.share == 0 || b.share == 0:
	case a.share > b.share+same:
		sentences = append(sentences, capitalised(a.title)+" used its cores better.")
	case b.share > a.share+same:
		sentences = append(sentences, capitalised(b.title)+" used its cores better.")
	default:
		sentences = append(sentences, "They used their cores about equally well.")
	}
	if len(sentences) > 0 {
		r.say("%s", strings.Join(sentences, " "))
	}
}

// scriptChanges shows the lines in which two scripts differ, unless they have little in common.
func (r *result) scriptChanges(from, to string, sides [2]side) {
	const maxLines = 12
	if from == "" || to == "" {
		return
	}
	if from == to {
		r.say("Their scripts are the same.")
		return
	}
	only := func(mark, source, other string) (lines []string) {
		others := strings.Split(other, "\n")
		for _, line := range strings.Split(source, "\n") {
			if len(lines) <= maxLines && !slices.Contains(others, line) {
				lines = append(lines, mark+line)
			}
		}
		return lines
	}
	if lines := append(only("- ", from, to), only("+ ", to, from)...); len(lines) > 0 && len(lines) <= maxLines {
		r.say("Their scripts differ in these lines; + is %s:", sides[0].title)
		r.code(strings.Join(lines, "\n"), true)
	}
}
