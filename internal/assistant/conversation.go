package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/assistant/guard"
	"jobcoach/internal/assistant/guard/locale"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/config"
	"jobcoach/internal/text"
	"jobcoach/llm"
)

// The limits on a model's work for one answer.
const (
	maxRounds, maxCalls = 4, 4
	defaultTimeout      = 40 * time.Second
)

// Timeout is how long an answer waits for all of a model's replies together.
func Timeout(c config.LLM) time.Duration { return cmp.Or(2*c.Timeout, defaultTimeout) }

// conversation is what a model has been sent, and the results that its reply is checked against.
type conversation struct {
	*questionState
	request llm.Request
	// results begin with the one that the question was routed to.
	results []*result
	// called has each call's name and arguments.
	called []string
}

// askModel adds a model's words to the answer, if they pass, and returns the results to show.
func (q *questionState) askModel(ctx context.Context, computed *result) []*result {
	ctx, cancel := context.WithTimeout(ctx, Timeout(q.Config))
	defer cancel()
	var checked guard.Checked
	c, err := q.newConversation(computed, false)
	if err == nil {
		checked, err = c.complete(ctx)
	}
	if errors.Is(err, llm.ErrOverflow) {
		if c, err = q.newConversation(computed, true); err == nil {
			checked, err = c.complete(ctx)
		}
	}
	q.answer.ModelText = checked.Text
	if err != nil {
		q.answer.Note = q.fallbackNote(err)
	}
	return c.shown(checked)
}

var errUntraced = errors.New("its words could not be traced to your records")

func (q *questionState) fallbackNote(err error) string {
	const lead = "The language model had no part in this answer: "
	for _, known := range []error{errUntraced, llm.ErrBudget, llm.ErrPaused, llm.ErrOverflow, llm.ErrCutOff} {
		if errors.Is(err, known) {
			return lead + known.Error() + "."
		}
	}
	q.Warn(err)
	return lead + "it did not answer."
}

func (c *conversation) complete(ctx context.Context) (guard.Checked, error) {
	for round, tries := 1, 0; ; round++ {
		if round >= maxRounds {
			c.request.Tools = nil
		}
		c.reportProgress("Asking the language model")
		reply, err := c.Model.Complete(ctx, c.request)
		c.answer.Tokens += reply.Tokens
		switch {
		case errors.Is(err, llm.ErrNoTools) && c.request.Tools != nil:
			c.request.Tools = nil
			continue
		case err != nil:
			return guard.Checked{}, err
		case len(reply.Calls) > 0 && c.request.Tools != nil:
			c.runCalls(ctx, reply.Message())
			continue
		}
		c.reportProgress("Checking its words against your records")
		checked, problem := c.check(reply.Text)
		if problem == nil && c.hasNoEvidence(checked) {
			return guard.Checked{}, nil
		}
		if problem == nil {
			return checked, nil
		}
		c.Model.Forget(c.request)
		c.answer.Rejections++
		tries++
		if tries > 1 {
			return guard.Checked{}, errUntraced
		}
		again, err := c.prompt("chat_retry", problem.Error())
		if err != nil {
			return guard.Checked{}, err
		}
		c.addMessages(llm.Message{Role: llm.Assistant, Text: text.Clip(cmp.Or(reply.Text, "…"), maxTurnLength), Opaque: reply.Opaque}, llm.Message{Role: llm.User, Text: again})
	}
}

func (c *conversation) addMessages(messages ...llm.Message) {
	c.request.Messages = append(c.request.Messages, messages...)
}

// runCalls runs a model's calls. One that it repeats ends its use of tools.
func (c *conversation) runCalls(ctx context.Context, turn llm.Message) {
	calls := slices.Clone(turn.Calls[:min(len(turn.Calls), maxCalls)])
	var replies []llm.Message
	for i, call := range calls {
		reply := "You have had this result. Answer now."
		if same := call.Name + call.Arguments; slices.Contains(c.called, same) {
			c.request.Tools = nil
		} else {
			c.called = append(c.called, same)
			reply = c.call(ctx, call)
		}
		calls[i] = sanitizeCall(call)
		replies = append(replies, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: reply})
	}
	c.addMessages(append([]llm.Message{{Role: llm.Assistant, Calls: calls, Opaque: turn.Opaque}}, replies...)...)
}

// call adds nothing of its arguments to the evidence, or a model could make its own facts.
func (c *conversation) call(ctx context.Context, call llm.Call) string {
	tool, err := toolNamed(call.Name)
	var args router.Arguments
	if err == nil {
		args, err = tool.forChat().parseArguments([]byte(call.Arguments))
	}
	if err == nil && tool.Name == router.DraftTool {
		err = c.checkAsked(args)
	}
	if err != nil {
		return err.Error()
	}
	if args.Job == "" {
		args.Script = c.question.Script
	}
	r, err := c.run(ctx, tool, args)
	if err != nil {
		return cmp.Or(c.refusal(err, args.Job), "The records cannot be read now.")
	}
	if slices.ContainsFunc(c.results, func(had *result) bool { return had.text(true) == r.text(true) }) {
		return "That is the result that you were given."
	}
	c.renameClashes(r)
	c.results = append(c.results, r)
	return c.formatResult(r, false)
}

// renameClashes keeps a placeholder from being filled in with an earlier result's figure.
func (c *conversation) renameClashes(r *result) {
	known := c.evidence().Facts
	for i, fact := range r.facts {
		if slices.ContainsFunc(known, func(other guard.Fact) bool { return other.Name == fact.Name && other.Text != fact.Text }) {
			r.facts[i].Name = fmt.Sprintf("call%d_%s", len(c.results), fact.Name)
		}
	}
}

// checkAsked rejects a draft's amounts unless they were asked for or computed.
func (c *conversation) checkAsked(args router.Arguments) error {
	for unit, n := range map[string]float64{
		"minutes": args.Minutes, "cores": float64(args.Cores), "GiB": args.Memory, "GPUs": float64(args.GPUs), "nodes": float64(args.Nodes),
	} {
		if _, err := c.evidence().Check(fmt.Sprintf("%g %s", n, unit)); err != nil && n != 0 && (n != 1 || unit == "minutes") {
			return errors.New("give only the amounts that the user named")
		}
	}
	return nil
}

func (c *conversation) check(reply string) (guard.Checked, error) {
	checked, err := c.evidence().Check(reply)
	if err == nil && checked.Traced+len(checked.Cited) == 0 && !c.isOnTopic(checked) {
		return guard.Checked{}, errors.New("the reply says nothing about the question")
	}
	return checked, err
}

// hasNoEvidence is true where no tool found anything. The guard cannot judge a
// sentence without a figure, and a model would then answer from its own beliefs.
// Figures of an earlier turn may still be explained.
func (c *conversation) hasNoEvidence(checked guard.Checked) bool {
	followsUp := c.results[0].isGuess && len(c.question.History) > 0 && checked.Traced > 0
	return !followsUp && !slices.ContainsFunc(c.results, func(r *result) bool { return !r.isEmpty })
}

var contentWord = text.Pattern(`\pL{4,}`)

// isOnTopic requires a reply without figures to share a word with the question or its answer.
// The answer is in English, so for another language it is enough that the question is in it too.
func (c *conversation) isOnTopic(reply guard.Checked) bool {
	if reply.Language != "en" && reply.Language == locale.Detect(c.question.Message, "en").Code {
		return true
	}
	known := strings.ToLower(c.question.Message + " " + c.results[0].text(true) + " " + c.results[len(c.results)-1].text(true))
	return slices.ContainsFunc(contentWord().FindAllString(strings.ToLower(reply.Text), -1), func(word string) bool { return strings.Contains(known, word) })
}
