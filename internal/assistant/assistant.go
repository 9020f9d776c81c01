// Package assistant answers a user's questions about their jobs. Code computes every answer;
// a model, if there is one, adds an explanation that the guard has traced to it.
package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"jobcoach/internal/assistant/docsearch"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/llm"
	"jobcoach/prompts"
)

// Assistant is safe for concurrent use.
type Assistant struct {
	Config config.LLM
	// Model is nil where there is none.
	Model   *llm.Client
	Prompts *prompts.Set
	// Manual opens the documentation, which few questions need.
	Manual func() (*docsearch.Index, error)
	// Warn hears why a model was not used, and of pages that could not be read.
	Warn func(error)
}

// New reads the prompts, and sends nothing.
func New(c config.LLM, model *llm.Client, warn func(error)) (*Assistant, error) {
	set, err := prompts.Load(c.Prompts)
	if err != nil {
		return nil, err
	}
	return &Assistant{c, model, set, sync.OnceValues(func() (*docsearch.Index, error) {
		index, skipped, err := docsearch.Open(c.Docs, c.DocsURL)
		if err != nil {
			warn(fmt.Errorf("llm.docs: %w", err))
			index, _, err = docsearch.Open("", "")
		}
		if len(skipped) > 0 {
			warn(errors.Join(skipped...))
		}
		return index, err
	}), warn}, nil
}

// Answer is Markdown with no markup but code blocks and lists.
type Answer struct {
	// Text is the whole answer: Worded, if there is any, and then Computed.
	Text string `json:"answer"`
	// Worded is the model's part, which has passed the guard.
	Worded   string   `json:"model_text,omitempty"`
	Computed string   `json:"computed"`
	Sources  []Source `json:"sources,omitempty"`
	// Note says why a model that is configured had no part in it.
	Note string `json:"note,omitempty"`
	// Tools are those that were run, and Rejections the replies that the guard refused.
	Tools      []string `json:"tools,omitempty"`
	Rejections int      `json:"guard_rejections,omitempty"`
	Tokens     int      `json:"tokens,omitempty"`
}

// Divider stands between the two parts of an answer.
const Divider = "A language model wrote the words above. What follows is computed:"

// inquiry is the work on one question.
type inquiry struct {
	*Assistant
	visit    service.Session
	question Question
	language string
	typedIDs []string
	period   period
	progress func(string)

	doing  string
	own    []job.Job
	pages  []docsearch.Passage
	answer Answer
}

// Answer tells progress, unless that is nil, what it is doing; never a model's words. Its error
// is desk.ErrInvalid for a question beyond the limits, or a failure of the records.
func (a *Assistant) Answer(ctx context.Context, visit service.Session, question Question, progress func(string)) (Answer, error) {
	q, computed, err := a.compute(ctx, visit, question, progress)
	if err != nil {
		return Answer{}, err
	}
	shown := []*result{computed}
	if a.Model != nil {
		shown = q.converse(ctx, computed)
	}
	return q.assemble(shown), nil
}

// Preview returns the first request that a question would send to the model, and sends nothing.
func (a *Assistant) Preview(ctx context.Context, visit service.Session, question Question) ([]byte, error) {
	q, computed, err := a.compute(ctx, visit, question, nil)
	if err != nil {
		return nil, err
	}
	c, err := q.begin(computed, false)
	if err != nil {
		return nil, err
	}
	return llm.Preview(a.Config, c.request)
}

func (a *Assistant) compute(ctx context.Context, visit service.Session, question Question, progress func(string)) (*inquiry, *result, error) {
	question, err := question.checked()
	if err != nil {
		return nil, nil, err
	}
	q := &inquiry{Assistant: a, visit: visit, question: question, progress: progress, typedIDs: jobIDsIn(question.Message)}
	for _, turn := range question.History {
		q.typedIDs = append(q.typedIDs, jobIDsIn(turn.Question)...)
	}
	q.markSmallIDs(ctx)
	chosen, _ := visit.MailChoice(ctx)
	q.language = cmp.Or(chosen.Language, a.Config.Language)
	r := routeOf(q.question, time.Now())
	q.period = r.period
	if r.tool == "" {
		return q, q.refuseOrder(r.args.Job), nil
	}
	tool, _ := toolNamed(r.tool)
	computed, err := q.runOnSubject(ctx, tool, &r.args)
	if words := q.refusal(err, r.args.Job); words != "" {
		computed = &result{isEmpty: true}
		err = nil
		computed.say("%s", words)
	}
	if err == nil && computed.isGuess && computed.sources == nil {
		computed.add(abilities)
	}
	return q, computed, err
}

const abilities = `I can tell you about your own jobs. Try "how efficient was job 1234?", "why is my job waiting?", "why was my job stopped?", ` +
	`"what should I request for this script?", "how was my month?" or "write me a GROMACS script".`

func (q *inquiry) tell(doing string) {
	if q.progress != nil && doing != q.doing {
		q.doing = doing
		q.progress(doing)
	}
}

func (q *inquiry) run(ctx context.Context, tool Tool, args arguments) (*result, error) {
	q.tell(tool.doing)
	if !slices.Contains(q.answer.Tools, tool.Name) {
		q.answer.Tools = append(q.answer.Tools, tool.Name)
	}
	return tool.run(q, ctx, args)
}

func (q *inquiry) assemble(shown []*result) Answer {
	a := q.answer
	var parts []string
	for _, r := range shown {
		parts = append(parts, r.text(true))
		for _, source := range r.sources {
			if !slices.Contains(a.Sources, source) {
				a.Sources = append(a.Sources, source)
			}
		}
	}
	slices.SortFunc(a.Sources, func(x, y Source) int { return cmp.Compare(x.Number, y.Number) })
	a.Computed = strings.Join(parts, "\n\n")
	a.Text = a.Computed
	if a.Worded != "" {
		a.Text = a.Worded + "\n\n" + Divider + "\n\n" + a.Computed
	}
	return a
}
