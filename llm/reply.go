package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

const (
	longestReply = 64 << 10
	mostCalls    = 32
)

// Reply is a model's turn: text, calls or both.
type Reply struct {
	Text  string
	Calls []Call
	// Tokens is what the request cost, also when it failed. It is an estimate if the
	// server gives no count, and 0 if the reply is Cached.
	Tokens int
	Cached bool
}

// draft is a reply as it arrives.
type draft struct {
	text   strings.Builder
	calls  []Call
	places map[int]int // from a stream's index to the place in calls
	finish openai.FinishReason
	tokens int
	// size includes reasoning, which costs tokens but is not kept.
	size int
}

func (d *draft) fetch(ctx context.Context, api *openai.Client, request openai.ChatCompletionRequest) error {
	response, err := api.CreateChatCompletion(ctx, request)
	if err != nil {
		return err
	}
	d.count(response.Usage)
	if len(response.Choices) == 0 {
		return fmt.Errorf("%w: it holds no message", errUnusable)
	}
	choice := response.Choices[0]
	d.finish = choice.FinishReason
	for i := range choice.Message.ToolCalls {
		choice.Message.ToolCalls[i].Index = &i
	}
	return d.add(choice.Message.Content, choice.Message.ReasoningContent, choice.Message.ToolCalls)
}

func (d *draft) stream(ctx context.Context, api *openai.Client, request openai.ChatCompletionRequest, progress func()) error {
	stream, err := api.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		chunk, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF) && d.finish == "":
			// The library reports a dropped connection as it does a proper end.
			return fmt.Errorf("%w: the stream ended early", errUnusable)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case chunk.Usage != nil:
			d.count(*chunk.Usage)
		}
		if len(chunk.Choices) > 0 {
			choice := chunk.Choices[0]
			d.finish = cmp.Or(choice.FinishReason, d.finish)
			if err := d.add(choice.Delta.Content, choice.Delta.ReasoningContent, choice.Delta.ToolCalls); err != nil {
				return err
			}
			progress()
		}
	}
}

func (d *draft) count(u openai.Usage) {
	const believable = 10_000_000
	d.tokens = min(max(0, u.TotalTokens, u.PromptTokens+u.CompletionTokens), believable)
}

func (d *draft) add(content, reasoning string, calls []openai.ToolCall) error {
	d.text.WriteString(content)
	d.size += len(content) + len(reasoning)
	for _, piece := range calls {
		call := d.call(piece)
		call.ID = cmp.Or(call.ID, piece.ID)
		call.Name = cmp.Or(call.Name, piece.Function.Name)
		call.Arguments += piece.Function.Arguments
		d.size += len(piece.Function.Name) + len(piece.Function.Arguments)
		if len(d.calls) > mostCalls || len(call.ID)+len(call.Name)+len(call.Arguments) > longestReply {
			return fmt.Errorf("%w: it has over %d tool calls, or one over %d KiB", errUnusable, mostCalls, longestReply>>10)
		}
	}
	return nil
}

// call finds the call that a piece continues. Some servers give all calls one index,
// or none, so a new id also starts a new call.
func (d *draft) call(piece openai.ToolCall) *Call {
	index := 0
	if piece.Index != nil {
		index = *piece.Index
	}
	place, known := d.places[index]
	if !known || piece.ID != "" && piece.Function.Name != "" && piece.ID != d.calls[place].ID {
		place = len(d.calls)
		d.calls = append(d.calls, Call{})
		d.places[index] = place
	}
	return &d.calls[place]
}

func (d *draft) reply() (Reply, error) {
	r := Reply{Text: withoutThoughts(d.text.String()), Calls: d.calls}
	switch {
	case d.finish == openai.FinishReasonLength || d.finish == openai.FinishReasonContentFilter:
		return Reply{}, ErrCutOff
	case len(r.Text) > longestReply:
		return Reply{}, fmt.Errorf("%w: it is over the limit of %d KiB", errUnusable, longestReply>>10)
	case r.Text == "" && len(r.Calls) == 0:
		return Reply{}, errEmpty
	}
	for i, call := range r.Calls {
		if call.ID == "" || slices.ContainsFunc(r.Calls[:i], func(c Call) bool { return c.ID == call.ID }) {
			// Mistral's templates demand nine letters and digits.
			r.Calls[i].ID = fmt.Sprintf("call%05d", i)
		}
		r.Calls[i].Arguments = cmp.Or(call.Arguments, "{}")
	}
	return r, nil
}

// withoutThoughts drops a reasoning model's notes to itself. Some chat templates put the
// opening tag in the prompt, so that only the closing one comes back.
func withoutThoughts(s string) string {
	const opening, closing = "<think>", "</think>"
	if before, after, closed := strings.Cut(s, closing); closed && !strings.Contains(before, opening) {
		s = after
	}
	var kept strings.Builder
	for s != "" {
		before, thought, _ := strings.Cut(s, opening)
		kept.WriteString(before)
		_, s, _ = strings.Cut(thought, closing)
	}
	return strings.TrimSpace(kept.String())
}
