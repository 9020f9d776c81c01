package assistant

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
)

// failures counts the jobs that failed by workload and cause, and explains the latest.
func (q *questionState) failures(ctx context.Context, args router.Arguments) (*result, error) {
	const maxListed = 8
	args.About = cmp.Or(args.About, router.AboutFailed)
	sel, err := q.selectJobs(ctx, args.Subject)
	if err != nil {
		return nil, err
	}
	q.session.ReadFailures(ctx, sel.jobs)
	r := &result{}
	r.say("%sYou have %s.", unknownNameNote(args.Subject), r.counted(sel))
	if first := onDay(sel.jobs[len(sel.jobs)-1]); first != "" && len(sel.jobs) > 1 && !args.Period.IsSet() {
		r.add("The first was%s.", first)
	}
	submissions := submissionsOf(sel.jobs)
	if len(submissions) > 1 {
		kinds := sel.byCause()
		var lines []string
		for _, runs := range kinds[:min(len(kinds), maxListed)] {
			r.diagnosed(runs[0].ID, runs[0].Cause())
			lines = append(lines, failureLine(sel, runs))
		}
		r.items(lines)
		for _, runs := range kinds[1:min(len(kinds), maxListed)] {
			if f := runs[0].Failure; f != nil && len(f.Evidence) > 0 {
				r.quote(fmt.Sprintf("The log of job %s says: %s", job.ShortID(runs[0].ID), f.Evidence[0]))
			}
		}
		r.say("The latest in detail:")
	}
	args.Job = submissions[0].id()
	latest, err := q.why(ctx, args)
	if err != nil {
		return nil, err
	}
	r.append(latest)
	r.script = latest.script
	return r, nil
}

// byCause divides each workload's jobs by their cause, the latest first.
func (sel selection) byCause() (kinds [][]*job.Job) {
	type kind struct {
		group *workload.Group
		cause job.Cause
	}
	places := map[kind]int{}
	for _, j := range sel.jobs {
		k := kind{sel.groupOf[j], j.Cause()}
		if _, isKnown := places[k]; !isKnown {
			places[k] = len(kinds)
			kinds = append(kinds, nil)
		}
		kinds[places[k]] = append(kinds[places[k]], j)
	}
	return kinds
}

func failureLine(sel selection, runs []*job.Job) string {
	last, _, _ := strings.Cut(label(submission{runs}), " (")
	return fmt.Sprintf("%s, the last being %s%s.", failureCount(sel, runs), last, onDay(runs[0]))
}

func failureCount(sel selection, runs []*job.Job) string {
	j := runs[0]
	noun := "job"
	if j.IsInArray() {
		noun = "task"
	}
	what := cmp.Or(causeWords[j.Cause()], "failed because of "+diagnose.Phrase(j.Cause()))
	switch j.Cause() {
	case "":
		what = "stopped and started again"
	case job.CauseCancelled:
		what = "cancelled"
	}
	return fmt.Sprintf("%s: %s %s", workName(sel.groupOf[j].Last), count(len(runs), noun), what)
}
