package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/config"
)

// The roles of messages.
const (
	System     = "system"
	User       = "user"
	Assistant  = "assistant"
	ToolResult = "tool"
)

const maxRequestBytes = 1 << 20

// Message is one turn of a conversation.
type Message struct {
	Role, Text string
	// Calls are an Assistant's. A ToolResult answers the one that CallID names.
	Calls  []Call
	CallID string
	Opaque Opaque
}

// Call is a model's request to use a tool. Arguments should be JSON, but need not be.
type Call struct {
	ID, Name, Arguments string
	Opaque              Opaque
}

// Tool is offered to the model. Schema describes its arguments.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Request asks for a conversation's next turn.
type Request struct {
	// User owns the budget and the cache entry. The name is not sent.
	User     string
	Messages []Message
	Tools    []Tool
	// Progress, if set, has the reply streamed, and is called for each piece.
	Progress func()
}

// Preview returns the exact body that a new client with these settings would send.
func Preview(c config.LLM, r Request) ([]byte, error) { return encode(c, dialect{}, r) }

func encode(c config.LLM, d dialect, r Request) ([]byte, error) {
	build := chatBody
	if d.usesResponses {
		build = responsesBody
	}
	body, err := json.Marshal(build(c, d, r))
	if err != nil {
		return nil, fmt.Errorf("writing the request to the model: %w", err)
	}
	if len(body) > maxRequestBytes {
		return nil, fmt.Errorf("%w: the request is over the limit of %d KiB", ErrOverflow, maxRequestBytes>>10)
	}
	return body, nil
}

func chatBody(c config.LLM, d dialect, r Request) object {
	body := object{"model": c.Model}
	if d.usesCompletionLimit {
		body["max_completion_tokens"] = maxTokens(c, d)
	} else {
		body["max_tokens"] = maxTokens(c, d)
	}
	if !d.noTemperature {
		body["temperature"] = c.Temperature
	}
	if d.streams(r) {
		body["stream"] = true
	}
	if d.streams(r) && !d.noStreamOptions {
		body["stream_options"] = object{"include_usage": true}
	}
	var messages, tools []object
	for _, m := range r.messagesFor(d) {
		messages = append(messages, m.chatMessage(d))
	}
	body["messages"] = messages
	for _, tool := range r.Tools {
		tools = append(tools, object{"type": "function", "function": tool.function()})
	}
	if tools != nil {
		body["tools"] = tools
	}
	if tools != nil && d.noReasoningWithTools {
		body["reasoning_effort"] = "none"
	}
	return body
}

// messagesFor puts the instructions before the first question where the model has no role for them.
func (r Request) messagesFor(d dialect) []Message {
	if !d.noSystem || len(r.Messages) < 2 || r.Messages[0].Role != System {
		return r.Messages
	}
	first := Message{Role: User, Text: r.Messages[0].Text + "\n\n" + r.Messages[1].Text}
	return append([]Message{first}, r.Messages[2:]...)
}

func (t Tool) function() object {
	if t.Schema == nil {
		t.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return object{"name": t.Name, "description": t.Description, "parameters": t.Schema}
}

func (m Message) chatMessage(d dialect) object {
	message := m.Opaque.restore(object{"role": m.Role}, d)
	if m.Text != "" || len(m.Calls) == 0 {
		message["content"] = m.content()
	}
	if m.CallID != "" {
		message["tool_call_id"] = m.CallID
	}
	var calls []object
	for _, call := range m.Calls {
		function := object{"name": call.Name, "arguments": call.safeArguments()}
		calls = append(calls, call.Opaque.restore(object{"id": call.ID, "type": "function", "function": function}, d))
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}

// content is the only way by which a message's text leaves, so this is where secrets are redacted.
func (m Message) content() string {
	if isObject(m.Text) {
		return redact.RemoveFromJSON(m.Text)
	}
	// Some servers refuse a message that is empty.
	return cmp.Or(redact.Remove(m.Text), " ")
}

// safeArguments mends a model's broken arguments, since llama-server refuses a conversation that repeats them.
func (c Call) safeArguments() string {
	if isObject(c.Arguments) {
		return redact.RemoveFromJSON(c.Arguments)
	}
	return "{}"
}

func isObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}
