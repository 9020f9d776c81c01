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
	maxReplyBytes = 64 << 10
	maxCalls      = 32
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

// replyBuilder is a reply as it arrives.
type replyBuilder struct {
	text   strings.Builder
	calls  []Call
	places map[int]int // from a stream's index to the place in calls
	finish openai.FinishReason
	tokens int
	// size includes reasoning, which costs tokens but is not kept.
	size int
}

func (b *replyBuilder) fetch(ctx context.Context, api *openai.Client, request openai.ChatCompletionRequest) error {
	response, err := api.CreateChatCompletion(ctx, request)
	if err != nil {
		return err
	}
	b.count(response.Usage)
	if len(response.Choices) == 0 {
		return fmt.Errorf("%w: it holds no message", errUnusable)
	}
	choice := response.Choices[0]
	b.finish = choice.FinishReason
	for i := range choice.Message.ToolCalls {
		choice.Message.ToolCalls[i].Index = &i
	}
	return b.add(choice.Message.Content, choice.Message.ReasoningContent, choice.Message.ToolCalls)
}

func (b *replyBuilder) stream(ctx context.Context, api *openai.Client, request openai.ChatCompletionRequest, progress func()) error {
	stream, err := api.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		chunk, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF) && b.finish == "":
			// The library reports a dropped connection as it does a proper end.
			return fmt.Errorf("%w: the stream ended early", errUnusable)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case chunk.Usage != nil:
			b.count(*chunk.Usage)
		}
		if len(chunk.Choices) > 0 {
			choice := chunk.Choices[0]
			b.finish = cmp.Or(choice.FinishReason, b.finish)
			if err := b.add(choice.Delta.Content, choice.Delta.ReasoningContent, choice.Delta.ToolCalls); err != nil {
				return err
			}
			progress()
		}
	}
}

func (b *replyBuilder) count(u openai.Usage) {
	const maxPlausible = 10_000_000
	b.tokens = min(max(0, u.TotalTokens, u.PromptTokens+u.CompletionTokens), maxPlausible)
}

func (b *replyBuilder) add(content, reasoning string, calls []openai.ToolCall) error {
	b.text.WriteString(content)
	b.size += len(content) + len(reasoning)
	for _, piece := range calls {
		call := b.call(piece)
		call.ID = cmp.Or(call.ID, piece.ID)
		call.Name = cmp.Or(call.Name, piece.Function.Name)
		call.Arguments += piece.Function.Arguments
		b.size += len(piece.Function.Name) + len(piece.Function.Arguments)
		if len(b.calls) > maxCalls || len(call.ID)+len(call.Name)+len(call.Arguments) > maxReplyBytes {
			return fmt.Errorf("%w: it has over %d tool calls, or one over %d KiB", errUnusable, maxCalls, maxReplyBytes>>10)
		}
	}
	return nil
}

// call finds the call that a piece continues. Some servers give all calls one index,
// or none, so a new id also starts a new call.
func (b *replyBuilder) call(piece openai.ToolCall) *Call {
	index := 0
	if piece.Index != nil {
		index = *piece.Index
	}
	place, known := b.places[index]
	if !known || piece.ID != "" && piece.Function.Name != "" && piece.ID != b.calls[place].ID {
		place = len(b.calls)
		b.calls = append(b.calls, Call{})
		b.places[index] = place
	}
	return &b.calls[place]
}

func (b *replyBuilder) reply() (Reply, error) {
	r := Reply{Text: stripThinking(b.text.String()), Calls: b.calls}
	switch {
	case b.finish == openai.FinishReasonLength || b.finish == openai.FinishReasonContentFilter:
		return Reply{}, ErrCutOff
	case len(r.Text) > maxReplyBytes:
		return Reply{}, fmt.Errorf("%w: it is over the limit of %d KiB", errUnusable, maxReplyBytes>>10)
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

// stripThinking drops a model's <think> blocks. Some chat templates put the
// opening tag in the prompt, so that only the closing one comes back.
func stripThinking(s string) string {
	const opening, closing = "<think>", "</think>"
	if before, after, closed := strings.Cut(s, closing); closed && !strings.Contains(before, opening) {
		s = after
	}
	var db strings.Builder
	for s != "" {
		before, thought, _ := strings.Cut(s, opening)
		db.WriteString(before)
		_, s, _ = strings.Cut(thought, closing)
	}
	return strings.TrimSpace(db.String())
}
