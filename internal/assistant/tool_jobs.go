package assistant

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
)

var listHeadings = map[string]string{
	"": "The latest:", router.ByNewest: "The latest:", router.ByOldest: "The first:", router.ByWaste: "These wasted the most, the worst first:",
	router.ByEfficiency: "These used their cores best:", router.ByLongest: "These ran longest:", router.ByShortest: "These were shortest:",
	router.ByMemory: "These used the most memory:", router.BySize: "These held the most, in cores and GPUs over their time:",
}

func (q *questionState) jobs(ctx context.Context, args router.Arguments) (*result, error) {
	const maxListed, maxRanked = 10, 5
	if args.IsOngoing && args.Order != "" {
		args.About = cmp.Or(args.About, router.AboutRunning)
	}
	sel, err := q.selectJobs(ctx, args.Subject)
	if err != nil {
		return nil, err
	}
	r := &result{}
	r.say("%sYou have %s%s.", unknownNameNote(args.Subject), r.counted(sel), stateCounts(sel))
	if sel.hasClusters() {
		r.add("%s.", sel.clusterCounts())
	}
	if !slices.ContainsFunc(sel.jobs, isRunning) && !isDescribed(args.Subject) && args.Order == "" {
		r.add("None is running now.")
	}
	if u := report.UsageIn(sel.jobs, periodOf(args.Period), nil); len(sel.jobs) > 1 && u.CoreHours > 0 && args.Order == "" && isDescribed(args.Subject) {
		r.add("They reserved %s.", r.fact("period_hours_requested", report.Figure(u.CoreHours)+" core-hours"))
		r.usage("period", u)
		r.timings("period", sel.jobs)
	}
	listed := q.ranked(sel)
	if len(listed) == 0 {
		r.add("That was measured for none of them.")
		return r, nil
	}
	limit := maxListed
	if args.Order != "" {
		limit = maxRanked
	}
	if len(listed) > 1 {
		r.add("%s", listHeadings[args.Order])
	}
	var lines []string
	for _, s := range listed[:min(len(listed), limit)] {
		lines = append(lines, r.listed(q.session.Thresholds(), s, args.Order))
	}
	r.items(lines)
	waiting := submissionsOf(keep(sel.named, func(j *job.Job) bool { return j.State == job.Pending }))
	if args.About == router.AboutRunning && len(waiting) > 0 {
		r.say("You also have %s waiting, the latest being %s.", count(len(waiting), "job"), label(waiting[0]))
	}
	return r, nil
}

// timings says how long some jobs ran and waited.
func (r *result) timings(prefix string, jobs []*job.Job) {
	var runs, waits []job.Seconds
	for _, j := range jobs {
		if j.Elapsed.Known && !j.Start.IsZero() && !j.Submit.IsZero() {
			runs = append(runs, j.Elapsed.Value)
			waits = append(waits, job.Seconds(max(j.Start.Sub(j.Submit).Seconds(), 0)))
		}
	}
	if len(runs) == 0 {
		return
	}
	slices.Sort(runs)
	slices.Sort(waits)
	middle, last := len(runs)/2, len(runs)-1
	r.add("A job ran for %s at the median, after a wait of %s; the longest wait was %s.",
		r.fact(prefix+"_median_time", runs[middle]), r.fact(prefix+"_median_wait", waits[middle]), r.fact(prefix+"_longest_wait", waits[last]))
}

// counted is as in "12 jobs named align that failed". Each task of an array counts.
func (r *result) counted(sel selection) string {
	n := len(sel.jobs)
	r.fact("count", count(n, "job"))
	if sel.subject.Period.IsSet() {
		r.fact("period", sel.subject.Period)
	}
	if sel.subject.Kind == router.KindArray {
		return report.Figure(float64(n)) + " " + strings.Replace(sel.phrase(n != 1), "array", "array task", 1)
	}
	number, _, _ := strings.Cut(count(n, "job"), " ")
	return number + " " + sel.phrase(n != 1)
}

// stateCounts is as in ": 8 completed, 2 failed". It is "" where the description has said it.
func stateCounts(sel selection) string {
	states := map[job.State]int{}
	for _, j := range sel.jobs {
		states[j.State]++
	}
	if len(states) == 0 || len(states) == 1 && sel.subject.About != "" {
		return ""
	}
	return ": " + countsInWords(states)
}

// clusterCounts is as in "20 jobs on north and 6 jobs on south".
func (sel selection) clusterCounts() string {
	counts := map[string]int{}
	for _, j := range sel.jobs {
		counts[j.Cluster]++
	}
	var parts []string
	for _, cluster := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, count(counts[cluster], "job")+" on "+plainOr(cluster))
	}
	return "That is " + joined(parts, "and")
}

func countsInWords(states map[job.State]int) string {
	inOrder := slices.SortedFunc(maps.Keys(states), func(a, b job.State) int { return cmp.Or(states[b]-states[a], cmp.Compare(a, b)) })
	words := map[job.State]string{job.Pending: "waiting", job.Timeout: "out of time"}
	var parts []string
	for _, state := range inOrder {
		number, _, _ := strings.Cut(count(states[state], "job"), " ")
		parts = append(parts, number+" "+cmp.Or(words[state], strings.ReplaceAll(string(state), "_", " ")))
	}
	return strings.Join(parts, ", ")
}

// periodOf is all time for a period that is not set.
func periodOf(p router.Period) report.Period {
	if !p.IsSet() {
		return report.Period{From: time.Unix(0, 0), To: time.Now().AddDate(1, 0, 0)}
	}
	return report.Period(p)
}

func (r *result) listed(policy advice.Policy, s submission, order string) string {
	j := s.newest()
	r.job = string(s.id())
	defer func() { r.job = "" }()
	r.fact("id", job.ShortID(r.job))
	if j.IsInArray() {
		return r.listedArray(s)
	}
	line := fmt.Sprintf("Job %s %s%s", r.title(*j), j.State.Phrase(), onDay(j))
	if measure.ShowsCores(j) {
		load, _ := j.Load()
		r.fact("cores_used", fmt.Sprintf("%.1f cores", load))
		line += fmt.Sprintf(": %.1f of %s busy (%s) over %s, %s idle", load, r.fact("cores_requested", count(j.CoresChosen(), "core")),
			r.fact("cores_share_used", percent(j.CoresTaken(load)/float64(j.CoresChosen()))), r.fact("time_used", j.Elapsed.Value),
			r.fact("hours_idle", report.Figure(measure.LostCoreHours(*j))+" core-hours"))
	} else if j.Elapsed.Value > 0 {
		line += ", after " + r.fact("time_used", j.Elapsed.Value)
	}
	// A job may rank high with all its cores at work.
	labels := policy.Label(j)
	if labels.Memory == advice.TooMuch && labels.Cores != advice.TooMuch || order == router.ByMemory {
		line += fmt.Sprintf("; memory %s of %s", r.fact("memory_used", j.MemPeak), r.fact("memory_requested", j.Mem))
	}
	if labels.GPUs == advice.TooMuch {
		line += fmt.Sprintf("; %.1f of %s busy", j.GPUsUsed.Value, r.fact("gpus_requested", count(j.GPUs, "GPU")))
	}
	return line + "."
}

func (r *result) listedArray(s submission) string {
	states := map[job.State]int{}
	var longest job.Seconds
	var fullest job.Bytes
	for _, task := range s.jobs {
		states[task.State]++
		longest, fullest = max(longest, task.Elapsed.Value), max(fullest, task.MemPeak)
	}
	line := fmt.Sprintf("%s%s: %s", capitalised(label(s)), onDay(s.newest()), countsInWords(states))
	if u := report.UsageIn(s.jobs, periodOf(router.Period{}), nil); u.Cores.Requested > 0 {
		line += fmt.Sprintf("; %s of their cores busy, %s idle; a task took up to %s and %s", r.fact("cores_share_used", percent(u.Cores.Used/u.Cores.Requested)),
			r.fact("hours_idle", report.Figure(u.Cores.Unused())+" core-hours"), r.fact("time_used", longest), r.fact("memory_used", fullest))
	}
	return line + "."
}
