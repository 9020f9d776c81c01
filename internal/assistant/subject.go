package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

var (
	scriptFile = text.Pattern(`\w\.(?:sh|sbatch|slurm|pbs)\b`)
	thisScript = cue(`this.(?:job.)?script`)
	namesLast  = cue(`last\b latest recent newest previous just\b`)
	possessive = text.Pattern(`(\pL+)['’]s (?:(?:last|latest|recent|worst|running|monthly) )?(?:jobs?|runs?|usage|month|report|efficiency)\b`)
)

// runOnSubject runs a tool on the jobs that the question is about, and says so where it had to guess.
func (q *inquiry) runOnSubject(ctx context.Context, tool Tool, args *arguments) (*result, error) {
	ids := jobIDsIn(q.question.Message)
	takesJob := args.Script == "" && slices.Contains(tool.parameters, "job")
	if len(ids) > 0 && takesJob {
		return q.runOnEach(ctx, tool, *args, ids[1:])
	}
	named := word("")
	err := error(nil)
	if takesJob {
		if named, err = q.findByName(ctx, args.About); err != nil {
			return nil, err
		}
	}
	r := &result{}
	switch {
	case named != "":
		args.Job = named
	case (takesJob || tool.Name == jobsTool || tool.Name == reportTool) && q.isAboutAnother():
		r.say("I look up only your own jobs and usage, and nobody's by name.")
		return r, nil
	case takesJob && tool.Name != whyTool && scriptFile().MatchString(q.question.Message):
		r.say("I do not have that script, and none of your recent jobs has its name. Give me its text, or a job's id.")
		return r, nil
	case takesJob && tool.Name != whyTool && args.Job == "" && thisScript().MatchString(plainly(q.question.Message)):
		r.say("No script came with your question. Give me its text, or a job's id.")
		return r, nil
	}
	r, err = q.run(ctx, tool, *args)
	switch {
	case err != nil, !takesJob, args.Job != "", tool.Name == whyTool:
	case q.period.isSet():
		r.parts = slices.Insert(r.parts, 0, part{text: fmt.Sprintf("I took the latest of your jobs %s. For another, give its id.", r.factOf("", "period", q.period))})
	case !namesLast().MatchString(plainly(q.question.Message)):
		r.parts = slices.Insert(r.parts, 0, part{text: "I could not tell which job you mean, so I took the latest. For another, give its id."})
	}
	return r, err
}

var smallNumber = text.Pattern(`(?i)(\b(?:was|is|did|has|does|about|for|and|of|with|to|vs|seff|compare|cancel|why) )(\d{1,2})( ?[?!]| ?$|[.,](?: |$)| (?:and|vs|still|not|so|use|do|go|get|got|run|fail|stop|kill|die|cancel|restart|pend|wait|start|stuck|finish|efficien|wast|next))`)

// markSmallIDs writes "job" before a bare number under 100 that is one of the asker's recent
// jobs. Any other is more likely an amount.
func (q *inquiry) markSmallIDs(ctx context.Context) {
	mark := func(words string) string {
		for at := 0; ; {
			m := smallNumber().FindStringSubmatchIndex(words[at:])
			if m == nil {
				return words
			}
			start := at + m[4]
			end := at + m[5]
			id := words[start:end]
			if jobs, _ := q.latest(ctx); slices.ContainsFunc(jobs, func(j job.Job) bool { return job.ShortID(j.ID) == id }) {
				words = words[:start] + "job " + words[start:]
				end += len("job ")
			}
			at = end
		}
	}
	q.question.Message = mark(q.question.Message)
	for i, turn := range q.question.History {
		q.question.History[i].Question = mark(turn.Question)
	}
}

// runOnEach passes over a later number that is no job, since it may be anything else.
func (q *inquiry) runOnEach(ctx context.Context, tool Tool, args arguments, later []string) (*result, error) {
	const mostLater = 2
	r, err := q.run(ctx, tool, args)
	if err != nil {
		return nil, err
	}
	done := []word{args.Job}
	for _, id := range later[:min(len(later), mostLater)] {
		args.Job = word(id)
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

func (q *inquiry) isAboutAnother() bool {
	const nobody = " today yesterday night morning week weekend month year monday tuesday wednesday thursday friday saturday sunday " +
		"what how where when who it that there here let job run script program "
	m := possessive().FindStringSubmatch(strings.ToLower(q.question.Message))
	return m != nil && m[1] != strings.ToLower(q.visit.User()) && !among(m[1], nobody) && !slices.Contains(strings.Split(monthNames, "|"), m[1])
}

// findByName returns the job that a question calls by its name, as in "my align job", or "".
func (q *inquiry) findByName(ctx context.Context, about string) (word, error) {
	jobs, err := q.latest(ctx)
	words := " " + strings.Join(strings.FieldsFunc(q.question.Message, func(r rune) bool { return strings.ContainsRune(` ,?!"'`, r) }), " ") + " "
	named := slices.DeleteFunc(slices.Clone(jobs), func(j job.Job) bool {
		isCalled := strings.ContainsAny(j.Name, "_.-0123456789") && among(j.Name, words) ||
			among(j.Name+" job", words) || among(j.Name+" run", words) || among("job "+j.Name, words)
		return j.Name == "" || among(j.Name, " my the a this that last next ") || !isCalled
	})
	if len(named) == 0 {
		return "", err
	}
	suits := map[string]func(job.Job) bool{"": hasEnded, aboutStopped: wasStopped, aboutWaiting: func(j job.Job) bool { return j.State == job.Pending }}[about]
	return word(named[max(slices.IndexFunc(named, suits), 0)].ID), err
}
