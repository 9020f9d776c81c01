package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/config"
)

// The roles of messages.
const (
	System     = openai.ChatMessageRoleSystem
	User       = openai.ChatMessageRoleUser
	Assistant  = openai.ChatMessageRoleAssistant
	ToolResult = openai.ChatMessageRoleTool
)

const maxRequestBytes = 1 << 20

// Message is one turn of a conversation.
type Message struct {
	Role, Text string
	// Calls are an Assistant's. A ToolResult answers the one that CallID names.
	Calls  []Call
	CallID string
}

// Call is a model's request to use a tool. Arguments should be JSON, but need not be.
type Call struct{ ID, Name, Arguments string }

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

// Preview returns the exact body that a client with these settings would send.
func Preview(c config.LLM, r Request) ([]byte, error) { return encode(toOpenAI(c, r)) }

func encode(request openai.ChatCompletionRequest) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, fmt.Errorf("writing the request to the model: %w", err)
	}
	if len(body) > maxRequestBytes {
		return nil, fmt.Errorf("%w: the request is over the limit of %d KiB", ErrOverflow, maxRequestBytes>>10)
	}
	return body, nil
}

// toOpenAI builds every request, so this is where secrets are redacted.
func toOpenAI(c config.LLM, r Request) openai.ChatCompletionRequest {
	// The library leaves out a temperature of 0, and the server would then use its own.
	const nearlyZero = 1e-6
	request := openai.ChatCompletionRequest{Model: c.Model, MaxTokens: maxTokens(c), Temperature: float32(max(c.Temperature, nearlyZero))}
	if openai.NewReasoningValidator().Validate(request) != nil {
		// Some hosted models take neither. Local servers do not all know the newer limit.
		request = openai.ChatCompletionRequest{Model: c.Model, MaxCompletionTokens: maxTokens(c)}
	}
	if r.Progress != nil {
		request.Stream = true
		request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	for _, m := range r.Messages {
		request.Messages = append(request.Messages, m.toOpenAI())
	}
	for _, tool := range r.Tools {
		if tool.Schema == nil {
			tool.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
		request.Tools = append(request.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return request
}

func (m Message) toOpenAI() openai.ChatCompletionMessage {
	message := openai.ChatCompletionMessage{Role: m.Role, ToolCallID: m.CallID}
	if isObject(m.Text) {
		message.Content = redact.RemoveFromJSON(m.Text)
	} else {
		message.Content = redact.Remove(m.Text)
	}
	if len(m.Calls) == 0 {
		// The library leaves out empty content, and servers refuse a message without any.
		message.Content = cmp.Or(message.Content, " ")
	}
	for _, call := range m.Calls {
		// llama-server refuses a conversation that repeats a model's broken arguments.
		function := openai.FunctionCall{Name: call.Name, Arguments: "{}"}
		if isObject(call.Arguments) {
			function.Arguments = redact.RemoveFromJSON(call.Arguments)
		}
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function})
	}
	return message
}

func isObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}
