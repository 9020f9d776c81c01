package assistant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// runFunc is what a tool does.
type runFunc = func(*questionState, context.Context, router.Arguments) (*result, error)

// onOneJob has a tool work on the job that the arguments describe, and says which that is.
// Where they leave it open, the tool prefers some jobs to the rest.
func onOneJob(prefers func(*job.Job) bool, run runFunc) runFunc {
	return func(q *questionState, ctx context.Context, args router.Arguments) (*result, error) {
		if args.Script != "" {
			return run(q, ctx, args)
		}
		chosen, err := q.choose(ctx, args.Subject, prefers)
		if err != nil {
			return nil, err
		}
		args.Job = chosen.id
		r, err := run(q, ctx, args)
		if err == nil {
			chosen.tell(r)
		}
		return r, err
	}
}

const cannotTell = "I could not tell which job you mean"

// choice is the job that was taken. lead says so, and doubt asks about the others that fit.
type choice struct {
	id          router.JobID
	lead, doubt string
}

func (c choice) tell(r *result) {
	if c.lead != "" {
		r.lead = c.lead
		r.isJobGuessed = strings.HasPrefix(c.lead, cannotTell)
		r.parts = slices.Insert(r.parts, 0, part{text: c.lead})
	}
	if c.doubt != "" {
		r.say("%s", c.doubt)
	}
}

func (q *questionState) choose(ctx context.Context, s router.Subject, prefers func(*job.Job) bool) (choice, error) {
	if s.Job != "" {
		return choice{id: q.taskOf(s.Job, s.Task)}, nil
	}
	sel, err := q.selectJobs(ctx, s)
	if err != nil {
		return choice{}, err
	}
	groups := sel.groupsOf(sel.jobs)
	if names := distinctNames(groups); sel.match == router.ByWords && len(names) > 1 && !isPicked(s) {
		return choice{}, unanswered(fmt.Sprintf("Several of your jobs have %s in the name. Which do you mean: %s?", typedName(s.Name), joined(names, "or")))
	}
	if s.IsOngoing && s.About == "" && slices.ContainsFunc(sel.jobs, isRunning) {
		s.About = router.AboutRunning
		sel.subject, sel.jobs = s, keep(sel.jobs, isRunning)
	}
	fitting, isNarrowed := preferred(q.ranked(sel), s, prefers)
	if s.Before+s.After != "" {
		return sel.neighbour(fitting)
	}
	if s.Skip >= len(fitting) {
		return choice{}, unanswered(fmt.Sprintf("I find only %s of yours to go by.", strings.Replace(count(len(fitting), "job"), "jobs", sel.phrase(true), 1)))
	}
	taken := fitting[s.Skip]
	which := ""
	switch {
	case isNarrowed && hasFailed(taken.newest()) && !prefers(&job.Job{State: job.Completed}):
		which = " to have failed"
	case isNarrowed && hasEnded(taken.newest()):
		which = " to have ended"
	}
	c := choice{id: taken.id(), lead: unknownNameNote(s) + sel.lead(len(submissionsOf(sel.jobs)), which)}
	if taken.newest().IsInArray() {
		c.id = q.taskOf(c.id, s.Task)
	}
	if isDescribed(s) && !isPicked(s) {
		c.doubt = sel.doubt(fitting)
	}
	return c, nil
}

// taskOf returns the id of an array's task. Without an index, it returns the id as it is.
func (q *questionState) taskOf(id router.JobID, index string) router.JobID {
	array := router.JobID((&job.Job{ID: string(id)}).Submission())
	switch {
	case index == "":
		return id
	case q.session.Scheduler.Command() == "qsub":
		return array + router.JobID("["+index+"]")
	}
	return array + router.JobID("_"+index)
}

// preferred narrows a description that names no state to the jobs that a tool has most to say of, if there are any.
func preferred(all []submission, s router.Subject, prefers func(*job.Job) bool) (_ []submission, isNarrowed bool) {
	if s.About != "" || s.Order != "" || s.Before+s.After != "" {
		return all, false
	}
	some := slices.DeleteFunc(slices.Clone(all), func(one submission) bool { return !slices.ContainsFunc(one.jobs, prefers) })
	if len(some) == 0 {
		return all, false
	}
	return some, len(some) < len(all) && some[0].newest() != all[0].newest()
}

// isPicked is true where a description says which of several jobs it means.
func isPicked(s router.Subject) bool { return s.IsLatest || s.Order != "" || s.Skip > 0 }

// isOfOneJob is for the tools that speak of either a job or of many.
func isOfOneJob(s router.Subject) bool {
	isSingled := !s.IsPlural && (s.IsLatest || s.Skip > 0 || s.IsOngoing)
	return s.Job+s.Before+s.After != "" || isSingled
}

func isDescribed(s router.Subject) bool {
	return s.Name+s.About+s.Kind+s.Cluster != "" || s.WorkOf != "" || s.Period.IsSet()
}

// lead takes words such as " to have ended", where a later job was passed over.
func (sel selection) lead(fitting int, ended string) string {
	s := sel.subject
	place := []string{"", "second ", "third "}[min(s.Skip, 2)] + cmp.Or(orderWords[s.Order], "latest")
	switch {
	case !isDescribed(s) && !isPicked(s) && fitting > 1:
		return cannotTell + ", so I took your latest" + ended + ". For another, give its name or id."
	case fitting == 1 && s.Order == "":
		return "I took your only " + sel.phrase(false) + "."
	case sel.outcome(false) != "":
		return fmt.Sprintf("I took your %s %s.", place, sel.phrase(false))
	}
	return fmt.Sprintf("I took your %s %s%s.", place, sel.noun(false), ended)
}

// doubt asks about the latest job of each other workload that fits.
func (sel selection) doubt(fitting []submission) string {
	const maxOthers = 3
	taken := sel.groupOf[fitting[0].newest()]
	seen := map[any]bool{taken: true}
	var others []string
	for _, s := range fitting {
		if group := sel.groupOf[s.newest()]; !seen[group] && len(others) < maxOthers {
			seen[group] = true
			others = append(others, label(s)+strings.Replace(onDay(s.newest()), " on ", " of ", 1))
		}
	}
	if len(others) == 0 {
		return ""
	}
	return "Or did you mean " + joined(others, "or") + "?"
}

// joined is as in "a, b or c". It has the first few.
func joined(all []string, conjunction string) string {
	const maxListed = 6
	all = all[:min(len(all), maxListed)]
	last := len(all) - 1
	if last < 1 {
		return strings.Join(all, "")
	}
	return strings.Join(all[:last], ", ") + " " + conjunction + " " + all[last]
}

// neighbour takes the job next to another, which itself need not fit.
func (sel selection) neighbour(fitting []submission) (choice, error) {
	s := sel.subject
	side, from := "before", cmp.Or(s.Before, s.After)
	anchor := sel.withID(from)
	if anchor == nil {
		return choice{}, unanswered(fmt.Sprintf("I find no job %s of yours to go from.", job.ShortID(text.Clip(string(from), 40))))
	}
	at := slices.IndexFunc(fitting, func(one submission) bool { return one.newest().Submission() == anchor.Submission() })
	earlier, later := at+1, at-1
	if at < 0 {
		earlier = len(fitting) - len(slices.DeleteFunc(slices.Clone(fitting), func(one submission) bool { return lastEvent(one.newest()).After(lastEvent(anchor)) }))
		later = earlier - 1
	}
	next := earlier
	if s.After != "" {
		side, next = "after", later
	}
	if next < 0 || next >= len(fitting) {
		return choice{}, unanswered(fmt.Sprintf("You have no %s %s %s.", sel.phrase(false), side, job.ShortID(string(from))))
	}
	return choice{id: fitting[next].id(), lead: fmt.Sprintf("I took the %s just %s %s.", sel.phrase(false), side, job.ShortID(string(from)))}, nil
}
