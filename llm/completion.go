package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
)

// completion is a whole reply of the chat API, or a streamed piece of one.
type completion struct {
	Choices []struct {
		Message, Delta json.RawMessage
		Finish         string `json:"finish_reason"`
	}
	Usage usage
	Error any
}

type usage struct {
	Total      int `json:"total_tokens"`
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Details    struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

// content is a string, or a list of parts of which only the text is kept.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		if part.Type == "text" || part.Type == "output_text" {
			*c += content(part.Text)
		}
	}
	return nil
}

var errNotChat = fmt.Errorf("%w: it is not the JSON of the chat API", errUnusable)

// readStream reads server-sent events.
func (b *replyBuilder) readStream(body io.Reader, progress func()) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 2*maxResponseBytes)
	for lines.Scan() {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if !isData {
			continue
		}
		if string(bytes.TrimSpace(data)) == "[DONE]" {
			break
		}
		if err := b.addCompletion(data); err != nil {
			return err
		}
		progress()
	}
	if lines.Err() == nil && b.finish == "" {
		return fmt.Errorf("%w: the stream ended early", errUnusable)
	}
	return lines.Err()
}

func (b *replyBuilder) addWhole(data []byte) error {
	err := b.addCompletion(data)
	if err == nil && b.places == nil {
		return fmt.Errorf("%w: it holds no message", errUnusable)
	}
	return err
}

func (b *replyBuilder) addCompletion(data []byte) error {
	var c completion
	if json.Unmarshal(data, &c) != nil {
		return errNotChat
	}
	if c.Error != nil {
		return refusalOf(data)
	}
	b.count(c.Usage)
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	b.finish = cmp.Or(choice.Finish, b.finish)
	if b.places == nil {
		b.places = map[int]int{}
	}
	if choice.Delta != nil {
		return b.addMessage(choice.Delta, true)
	} else if choice.Message != nil {
		return b.addMessage(choice.Message, false)
	}
	return nil
}

func (b *replyBuilder) count(u usage) {
	const maxPlausible = 10_000_000
	b.tokens = min(max(b.tokens, u.Total, u.Prompt+u.Completion), maxPlausible)
	// Gemini counts its reasoning only in the total.
	b.hasReasoned = b.hasReasoned || u.Details.Reasoning > 0 || u.Prompt > 0 && u.Total > u.Prompt+u.Completion
}

func (b *replyBuilder) addMessage(data []byte, isPiece bool) error {
	var fields Opaque
	var message struct {
		Content content
		Calls   []json.RawMessage `json:"tool_calls"`
	}
	if cmp.Or(json.Unmarshal(data, &fields), json.Unmarshal(data, &message)) != nil {
		return errNotChat
	}
	b.text.WriteString(string(message.Content))
	b.opaque.add(fields, "role", "content", "tool_calls", "function_call", "refusal", "annotations", "audio", "index", "channel", "token_id")
	for i, raw := range message.Calls {
		var fields Opaque
		var piece struct {
			Index    int
			ID       string
			Function struct{ Name, Arguments string }
		}
		if cmp.Or(json.Unmarshal(raw, &fields), json.Unmarshal(raw, &piece)) != nil {
			return errNotChat
		}
		if !isPiece {
			piece.Index = i
		}
		if err := b.addCall(piece.Index, Call{piece.ID, piece.Function.Name, piece.Function.Arguments, fields}); err != nil {
			return err
		}
	}
	return nil
}
