package llm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxReplyBytes = 64 << 10
	maxCalls      = 32
)

// Reply is a model's turn: text, calls or both.
type Reply struct {
	Text   string
	Calls  []Call
	Opaque Opaque
	// Tokens is what the request cost, also when it failed. It is the most that it can have
	// cost if the server gives no count, and 0 if the reply is Cached.
	Tokens int
	Cached bool
}

// Message is the reply as the conversation's next turn.
func (r Reply) Message() Message {
	return Message{Role: Assistant, Text: r.Text, Calls: r.Calls, Opaque: r.Opaque}
}

// replyBuilder is a reply as it arrives.
type replyBuilder struct {
	text        strings.Builder
	calls       []Call
	opaque      Opaque
	places      map[int]int // from a stream's index to the place in calls
	finish      string
	tokens      int
	hasReasoned bool
}

// addCall continues the call of that index. Some servers give all calls one index,
// or none, so a new id also starts a new call.
func (b *replyBuilder) addCall(index int, piece Call) error {
	place, known := b.places[index]
	if !known || piece.ID != "" && piece.Name != "" && piece.ID != b.calls[place].ID {
		place = len(b.calls)
		b.calls = append(b.calls, Call{})
		b.places[index] = place
	}
	call := &b.calls[place]
	call.ID = cmp.Or(call.ID, piece.ID)
	call.Name = cmp.Or(call.Name, piece.Name)
	call.Arguments += piece.Arguments
	call.Opaque.add(piece.Opaque, "index", "id", "type", "function")
	if len(b.calls) > maxCalls || len(call.ID)+len(call.Name)+len(call.Arguments) > maxReplyBytes {
		return fmt.Errorf("%w: it has over %d tool calls, or one over %d KiB", errUnusable, maxCalls, maxReplyBytes>>10)
	}
	return nil
}

// ranOutReasoning is true of a reply whose limit went on reasoning.
func (b *replyBuilder) ranOutReasoning() bool {
	showsReasoning := b.opaque["reasoning_content"] != nil || b.opaque["reasoning"] != nil || strings.Contains(b.text.String(), "think>")
	return b.finish == "length" && (b.hasReasoned || showsReasoning)
}

func (b *replyBuilder) reply() (Reply, error) {
	r := Reply{Text: stripThinking(b.text.String()), Calls: b.calls, Opaque: b.opaque}
	switch {
	case b.finish == "length" || b.finish == "content_filter":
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
