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

	"jobcoach/internal/assistant/docsearch"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/config"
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
	// OpenDocs opens the documentation, which few questions need.
	OpenDocs func() (*docsearch.Index, error)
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
	// Text is the whole answer: ModelText, if there is any, and then Computed.
	Text string `json:"answer"`
	// ModelText is the model's part, which has passed the guard.
	ModelText string   `json:"model_text,omitempty"`
	Computed  string   `json:"computed"`
	Sources   []Source `json:"sources,omitempty"`
	// Jobs are those that Computed names, in its order.
	Jobs []JobLink `json:"jobs,omitempty"`
	// Note says why a model that is configured had no part in it.
	Note string `json:"note,omitempty"`
	// Tools are those that were run, and Rejections the replies that the guard refused.
	Tools      []string `json:"tools,omitempty"`
	Rejections int      `json:"guard_rejections,omitempty"`
	Tokens     int      `json:"tokens,omitempty"`
}

// JobLink has a URL where a server has a page for the job.
type JobLink struct {
	ID  string `json:"id"`
	URL string `json:"url,omitempty"`
}

// Divider stands between the two parts of an answer.
const Divider = "A language model wrote the words above. What follows is computed:"

// questionState holds the state of answering one question.
type questionState struct {
	*Assistant
	session  service.Session
	question Question
	language string
	typedIDs []string
	progress func(string)

	status string
	// history is nil until it is needed. hasReadFurther says that a period has widened it.
	history        *ownJobs
	hasReadFurther bool
	pages          []docsearch.Passage
	answer         Answer
}

// Answer reports each step to progress, which may be nil and never gets a model's text. Its error
// is service.ErrInvalid for a question beyond the limits, or a failure of the records.
func (a *Assistant) Answer(ctx context.Context, session service.Session, question Question, progress func(string)) (Answer, error) {
	q, computed, err := a.compute(ctx, session, question, progress)
	if err != nil {
		return Answer{}, err
	}
	shown := []*result{computed}
	if a.Model != nil {
		shown = q.askModel(ctx, computed)
	}
	return q.assemble(shown), nil
}

// Preview returns the first request that a question would send to the model, and sends nothing.
func (a *Assistant) Preview(ctx context.Context, session service.Session, question Question) ([]byte, error) {
	q, computed, err := a.compute(ctx, session, question, nil)
	if err != nil {
		return nil, err
	}
	c, err := q.newConversation(computed, false)
	if err != nil {
		return nil, err
	}
	return llm.Preview(a.Config, c.request)
}

func (a *Assistant) compute(ctx context.Context, session service.Session, question Question, progress func(string)) (*questionState, *result, error) {
	question, err := question.validate()
	if err != nil {
		return nil, nil, err
	}
	q := &questionState{Assistant: a, session: session, question: question, progress: progress, typedIDs: router.JobIDs(question.Message)}
	for _, turn := range question.History {
		q.typedIDs = append(q.typedIDs, router.JobIDs(turn.Question)...)
	}
	q.markSmallIDs(ctx)
	chosen, _ := session.MailChoice(ctx)
	q.language = cmp.Or(chosen.Language, a.Config.Language)
	call := q.route(ctx)
	if call.Tool == "" {
		return q, q.refuseAction(call.Args.Job), nil
	}
	if call.Tool == router.Help {
		help := &result{isEmpty: true}
		help.say(helpText)
		return q, help, nil
	}
	computed, err := q.runRouted(ctx, call.Tool, call.Args)
	if err == nil && computed.isEmpty && call.Otherwise != "" {
		computed, err = q.runRouted(ctx, call.Otherwise, call.Args)
		if err == nil && !computed.isEmpty {
			computed.parts = slices.Insert(computed.parts, 0, part{text: notUnderstood})
		}
	}
	hasNoJobs := q.history != nil && len(q.history.Jobs) == 0
	if err == nil && computed.isEmpty && hasNoJobs && call.Tool != router.DocsTool {
		q.addGuide(ctx, computed)
	}
	if message := q.refusal(err, call.Args.Job); message != "" {
		computed = &result{isEmpty: true}
		err = nil
		computed.say("%s", message)
	}
	if err == nil && computed.isGuess && computed.sources == nil {
		computed.add(helpText)
	}
	return q, computed, err
}

const notUnderstood = "I have no page on that, so here is what your records show."

const helpText = `I can tell you about your own jobs. Try "why did my job fail?", "how efficient was my last job?", "what should I change?", ` +
	`"why is my job waiting?", "fix this script" or "write me a GROMACS script".`

// reportProgress lets go of the history between tools: it may be large, and a model slow.
func (q *questionState) reportProgress(status string) {
	if !slices.ContainsFunc(Tools(), func(tool Tool) bool { return tool.status == status }) {
		q.history = nil
	}
	if q.progress != nil && status != q.status {
		q.status = status
		q.progress(status)
	}
}

func (q *questionState) run(ctx context.Context, tool Tool, args router.Arguments) (*result, error) {
	q.reportProgress(tool.status)
	if !slices.Contains(q.answer.Tools, tool.Name) {
		q.answer.Tools = append(q.answer.Tools, tool.Name)
	}
	r, err := tool.run(q, ctx, args)
	words, isAnswer := errors.AsType[unanswered](err)
	if !isAnswer {
		return r, err
	}
	r = &result{isEmpty: true}
	r.say("%s", words)
	if miss, _ := errors.AsType[nearMiss](err); miss.job != "" {
		q.goOn(ctx, r, miss, args)
	}
	return r, nil
}

func (q *questionState) assemble(shown []*result) Answer {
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
	for _, id := range router.AnsweredJobs(a.Computed) {
		a.Jobs = append(a.Jobs, JobLink{ID: string(id)})
	}
	a.Text = a.Computed
	if a.ModelText != "" {
		a.Text = a.ModelText + "\n\n" + Divider + "\n\n" + a.Computed
	}
	return a
}
