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
	"jobcoach/internal/config"
	"jobcoach/internal/text"
	"jobcoach/llm"
)

// The limits on a model's work for one answer.
const (
	mostRounds, mostCalls = 4, 4
	usualPatience         = 40 * time.Second
)

// Patience is how long an answer waits for all of a model's replies together.
func Patience(c config.LLM) time.Duration { return cmp.Or(2*c.Timeout, usualPatience) }

// conversation is what a model has been told, and what its words are held to.
type conversation struct {
	*inquiry
	request llm.Request
	// results begin with the one that the question was routed to.
	results []*result
	called  []llm.Call
}

// converse adds a model's words to the answer, if they pass, and returns the results to show.
func (q *inquiry) converse(ctx context.Context, computed *result) []*result {
	ctx, cancel := context.WithTimeout(ctx, Patience(q.Config))
	defer cancel()
	var checked guard.Checked
	c, err := q.begin(computed, false)
	if err == nil {
		checked, err = c.talk(ctx)
	}
	if errors.Is(err, llm.ErrOverflow) {
		if c, err = q.begin(computed, true); err == nil {
			checked, err = c.talk(ctx)
		}
	}
	q.answer.Worded = checked.Text
	if err != nil {
		q.answer.Note = q.noteOn(err)
	}
	return c.shown(checked)
}

var errUntraced = errors.New("its words could not be traced to your records")

func (q *inquiry) noteOn(err error) string {
	const lead = "The language model had no part in this answer: "
	for _, known := range []error{errUntraced, llm.ErrBudget, llm.ErrPaused, llm.ErrOverflow, llm.ErrCutOff} {
		if errors.Is(err, known) {
			return lead + known.Error() + "."
		}
	}
	q.Warn(err)
	return lead + "it did not answer."
}

// shown drops a guess where the model has found better.
func (c *conversation) shown(checked guard.Checked) []*result {
	const mostShown = 3
	shown := slices.DeleteFunc(slices.Clone(c.results), func(r *result) bool {
		isCited := slices.ContainsFunc(r.sources, func(s Source) bool { return slices.Contains(checked.Cited, s.Number-1) })
		return r.isGuess && !isCited || r != c.results[0] && checked.Text == "" && !c.results[0].isGuess
	})
	if len(shown) == 0 {
		return c.results[:1]
	}
	return shown[:min(len(shown), mostShown)]
}

func (c *conversation) talk(ctx context.Context) (guard.Checked, error) {
	for round, tries := 1, 0; ; round++ {
		if round >= mostRounds {
			c.request.Tools = nil
		}
		c.tell("Asking the language model")
		reply, err := c.Model.Complete(ctx, c.request)
		c.answer.Tokens += reply.Tokens
		switch {
		case errors.Is(err, llm.ErrNoTools) && c.request.Tools != nil:
			c.request.Tools = nil
			continue
		case err != nil:
			return guard.Checked{}, err
		case len(reply.Calls) > 0 && c.request.Tools != nil:
			c.serve(ctx, reply.Calls)
			continue
		}
		c.tell("Checking its words against your records")
		checked, problem := c.check(reply.Text)
		if problem == nil && c.restsOnNothing(checked) {
			return guard.Checked{}, nil
		} else if problem == nil {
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
		c.say(llm.Message{Role: llm.Assistant, Text: text.Clip(cmp.Or(reply.Text, "…"), longestTurn)}, llm.Message{Role: llm.User, Text: again})
	}
}

func (c *conversation) say(messages ...llm.Message) {
	c.request.Messages = append(c.request.Messages, messages...)
}

// serve runs a model's calls. One that it repeats ends its use of tools.
func (c *conversation) serve(ctx context.Context, calls []llm.Call) {
	calls = slices.Clone(calls[:min(len(calls), mostCalls)])
	var replies []llm.Message
	for i, call := range calls {
		reply := "You have had this result. Answer now."
		if same := (llm.Call{Name: call.Name, Arguments: call.Arguments}); slices.Contains(c.called, same) {
			c.request.Tools = nil
		} else {
			c.called, reply = append(c.called, same), c.call(ctx, call)
		}
		calls[i] = echoOf(call)
		replies = append(replies, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: reply})
	}
	c.say(append([]llm.Message{{Role: llm.Assistant, Calls: calls}}, replies...)...)
}

// call adds nothing of its arguments to the evidence, or a model could make its own facts.
func (c *conversation) call(ctx context.Context, call llm.Call) string {
	tool, err := toolNamed(call.Name)
	var args arguments
	if err == nil {
		args, err = tool.forChat().read([]byte(call.Arguments))
	}
	if err == nil && tool.Name == draftTool {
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
	c.results = append(c.results, r)
	return c.brief(r, false)
}

// checkAsked holds a draft's amounts to what was asked for or computed.
func (c *conversation) checkAsked(args arguments) error {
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
	if err == nil && checked.Traced+len(checked.Cited) == 0 && !c.isOnTopic(checked.Text) {
		return guard.Checked{}, errors.New("the reply says nothing about the question")
	}
	return checked, err
}

// restsOnNothing is true where no tool found anything. The guard cannot judge a
// sentence without a figure, and a model would then answer from its own beliefs.
// Figures of an earlier turn may still be explained.
func (c *conversation) restsOnNothing(checked guard.Checked) bool {
	followsUp := c.results[0].isGuess && len(c.question.History) > 0 && checked.Traced > 0
	return !followsUp && !slices.ContainsFunc(c.results, func(r *result) bool { return !r.isEmpty })
}

var contentWord = text.Pattern(`\pL{4,}`)

// isOnTopic asks of a reply without figures that it shares a word with the question or its answer.
func (c *conversation) isOnTopic(reply string) bool {
	known := strings.ToLower(c.question.Message + " " + c.results[0].text(true))
	return slices.ContainsFunc(contentWord().FindAllString(strings.ToLower(reply), -1), func(word string) bool { return strings.Contains(known, word) })
}
