package assistant

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"jobcoach/internal/assistant/router"
)

// route maps the question to a call. Where the history cannot be read, no word is taken for a name, and the tool reports why.
func (q *questionState) route(ctx context.Context) router.Call {
	names := func() *router.Names {
		if own, err := q.own(ctx, router.Period{}); err == nil {
			return own.names
		}
		return router.NewNames(nil)
	}
	var history []router.Turn
	for _, turn := range q.question.History {
		// A model's words may name the jobs in another order.
		if _, computed, hasModelText := strings.Cut(turn.Answer, Divider); hasModelText {
			turn.Answer = computed
		}
		history = append(history, router.Turn(turn))
	}
	r := router.Router{Now: time.Now(), Script: q.question.Script, NamesProgram: namesProgram, Names: sync.OnceValue(names), IsTopic: q.isTopic, IsAdmin: q.session.IsAdmin()}
	return r.Route(history, q.question.Message)
}

func (q *questionState) isTopic(word string) bool {
	index, err := q.OpenDocs()
	return err == nil && index.IsTopic(word)
}

// markSmallIDs lets a bare number under 100 count as a job id, if the user has such a job.
func (q *questionState) markSmallIDs(ctx context.Context) {
	isOwnJob := func(id string) bool {
		own, err := q.own(ctx, router.Period{})
		return err == nil && own.withID(router.JobID(id)) != nil
	}
	q.question.Message = router.MarkSmallIDs(q.question.Message, isOwnJob)
	for i, turn := range q.question.History {
		q.question.History[i].Question = router.MarkSmallIDs(turn.Question, isOwnJob)
	}
}

// runRouted runs the router's call, unless the question is about something that we do not have.
func (q *questionState) runRouted(ctx context.Context, name string, args router.Arguments) (*result, error) {
	tool, err := toolNamed(name)
	if err != nil {
		return nil, err
	}
	if r := q.namedOthers(ctx, tool, args); r != nil {
		return r, nil
	}
	takesJob := args.Script == "" && slices.Contains(tool.parameters, "job")
	namesNoJob := args.Name == "" && len(router.JobIDs(q.question.Message)) == 0
	lacksScript := takesJob && slices.Contains(tool.parameters, "script") && namesNoJob
	var refusal string
	switch {
	case namesNoJob && tool.Name != router.ClusterTool && router.MentionsOtherUser(q.question.Message, q.session.User()):
		refusal = "I look up only your own jobs and usage, and nobody's by name."
	case lacksScript && router.MentionsScriptFile(q.question.Message):
		refusal = "I do not have that script, and none of your jobs has its name. Give me its text, or a job's id."
	case lacksScript && args.Job == "" && router.MentionsThisScript(q.question.Message):
		refusal = "No script came with your question. Give me its text, or a job's id."
	case takesJob && tool.Name != router.CompareTool:
		return q.runOnEach(ctx, tool, args)
	default:
		return q.run(ctx, tool, args)
	}
	r := &result{isEmpty: true}
	r.say("%s", refusal)
	return r, nil
}

// runOnEach answers for each id or name. It skips a later number that is no job, since that may be anything else.
func (q *questionState) runOnEach(ctx context.Context, tool Tool, args router.Arguments) (*result, error) {
	const maxJobs = 3
	r, err := q.run(ctx, tool, args)
	if err != nil {
		return nil, err
	}
	subjects := []router.Subject{args.Subject}
	for _, id := range router.JobIDs(q.question.Message) {
		other := args.Subject
		other.Job = router.JobID(id)
		if !slices.Contains(subjects, other) {
			subjects = append(subjects, other)
		}
	}
	if args.OtherName != "" {
		other := args.Subject
		other.Name = args.OtherName
		subjects = append(subjects, other)
	}
	for _, args.Subject = range subjects[1:min(len(subjects), maxJobs)] {
		if next, err := q.run(ctx, tool, args); err == nil {
			r.append(next)
		} else if q.refusal(err, args.Job) == "" {
			return nil, err
		}
	}
	return r, nil
}
