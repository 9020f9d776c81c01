package assistant

import (
	"context"
	"fmt"
	"slices"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
)

// runOnSubject runs a tool on the jobs that the question is about, and says so where it had to guess.
func (q *questionState) runOnSubject(ctx context.Context, tool Tool, args *router.Arguments) (*result, error) {
	ids := router.JobIDs(q.question.Message)
	takesJob := args.Script == "" && slices.Contains(tool.parameters, "job")
	if len(ids) > 0 && takesJob {
		return q.runOnEach(ctx, tool, *args, ids[1:])
	}
	var named router.JobID
	var err error
	if takesJob {
		if named, err = q.findByName(ctx, args.About); err != nil {
			return nil, err
		}
	}
	r := &result{}
	switch {
	case named != "":
		args.Job = named
	case (takesJob || tool.Name == router.JobsTool || tool.Name == router.ReportTool) && router.MentionsOtherUser(q.question.Message, q.session.User()):
		r.say("I look up only your own jobs and usage, and nobody's by name.")
		return r, nil
	case takesJob && tool.Name != router.WhyTool && router.MentionsScriptFile(q.question.Message):
		r.say("I do not have that script, and none of your recent jobs has its name. Give me its text, or a job's id.")
		return r, nil
	case takesJob && tool.Name != router.WhyTool && args.Job == "" && router.MentionsThisScript(q.question.Message):
		r.say("No script came with your question. Give me its text, or a job's id.")
		return r, nil
	}
	r, err = q.run(ctx, tool, *args)
	switch {
	case err != nil, !takesJob, args.Job != "", tool.Name == router.WhyTool:
	case q.period.IsSet():
		r.parts = slices.Insert(r.parts, 0, part{text: fmt.Sprintf("I took the latest of your jobs %s. For another, give its id.", r.factOf("", "period", q.period))})
	case !router.MentionsLatest(q.question.Message):
		r.parts = slices.Insert(r.parts, 0, part{text: "I could not tell which job you mean, so I took the latest. For another, give its id."})
	}
	return r, err
}

// markSmallIDs lets a bare number under 100 count as a job id, if the user has such a job.
func (q *questionState) markSmallIDs(ctx context.Context) {
	isOwnJob := func(id string) bool {
		jobs, _ := q.latest(ctx)
		return slices.ContainsFunc(jobs, func(j job.Job) bool { return job.ShortID(j.ID) == id })
	}
	q.question.Message = router.MarkSmallIDs(q.question.Message, isOwnJob)
	for i, turn := range q.question.History {
		q.question.History[i].Question = router.MarkSmallIDs(turn.Question, isOwnJob)
	}
}

// runOnEach skips a later number that is no job, since it may be anything else.
func (q *questionState) runOnEach(ctx context.Context, tool Tool, args router.Arguments, later []string) (*result, error) {
	const maxLater = 2
	r, err := q.run(ctx, tool, args)
	if err != nil {
		return nil, err
	}
	done := []router.JobID{args.Job}
	for _, id := range later[:min(len(later), maxLater)] {
		args.Job = router.JobID(id)
		if slices.Contains(done, args.Job) {
			continue
		}
		done = append(done, args.Job)
		if next, err := q.run(ctx, tool, args); err == nil {
			r.parts = append(r.parts, next.parts...)
			r.facts = append(r.facts, next.facts...)
		} else if q.refusal(err, args.Job) == "" {
			return nil, err
		}
	}
	return r, nil
}

// findByName returns the job that a question calls by its name, as in "my align job", or "".
func (q *questionState) findByName(ctx context.Context, about string) (router.JobID, error) {
	jobs, err := q.latest(ctx)
	isMentioned := router.JobNameMatcher(q.question.Message)
	named := slices.DeleteFunc(slices.Clone(jobs), func(j job.Job) bool { return !isMentioned(j.Name) })
	if len(named) == 0 {
		return "", err
	}
	matches := map[string]func(job.Job) bool{"": hasEnded, router.AboutStopped: wasStopped, router.AboutWaiting: func(j job.Job) bool { return j.State == job.Pending }}[about]
	return router.JobID(named[max(slices.IndexFunc(named, matches), 0)].ID), err
}
