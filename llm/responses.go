package llm

import (
	"encoding/json"
	"fmt"

	"jobcoach/internal/config"
)

// outputField is the opaque field that holds the items of a reply from /responses.
const outputField = "output"

// responsesBody is for OpenAI's Responses API, the only one in which some models take tools.
func responsesBody(c config.LLM, d dialect, r Request) object {
	var input, tools []any
	for _, m := range r.Messages {
		input = append(input, m.responseItems()...)
	}
	for _, tool := range r.Tools {
		function := tool.function()
		function["type"] = "function"
		function["strict"] = false // Strict schemas allow no optional argument.
		tools = append(tools, function)
	}
	// Unless told otherwise the provider keeps the conversation.
	body := object{"model": c.Model, "input": input, "max_output_tokens": maxTokens(c, d), "store": false, "include": []string{"reasoning.encrypted_content"}}
	if tools != nil {
		body["tools"] = tools
	}
	if !d.noTemperature {
		body["temperature"] = c.Temperature
	}
	return body
}

func (m Message) responseItems() (items []any) {
	if m.Role == ToolResult {
		return []any{object{"type": "function_call_output", "call_id": m.CallID, "output": m.content()}}
	}
	var reasoning []json.RawMessage
	_ = json.Unmarshal(m.Opaque[outputField], &reasoning) // Most messages have none.
	for _, item := range reasoning {
		items = append(items, item)
	}
	if m.Text != "" || len(m.Calls) == 0 {
		items = append(items, object{"role": m.Role, "content": m.content()})
	}
	for _, call := range m.Calls {
		items = append(items, object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.safeArguments()})
	}
	return items
}

func (b *replyBuilder) addResponse(data []byte) error {
	var response struct {
		Status string
		Output []json.RawMessage
		Usage  usage
	}
	if err := json.Unmarshal(data, &response); err != nil {
		return fmt.Errorf("%w: it is not the JSON of the Responses API", errUnusable)
	}
	b.places = map[int]int{}
	b.count(response.Usage)
	if response.Status == "incomplete" {
		b.finish = "length"
	}
	for i, raw := range response.Output {
		var item struct {
			Type, Name, Arguments string
			CallID                string `json:"call_id"`
			Content               content
		}
		_ = json.Unmarshal(raw, &item) // One of another shape is of no use to us.
		switch item.Type {
		case "message":
			b.text.WriteString(string(item.Content))
		case "reasoning":
			b.hasReasoned = true
			b.opaque.add(Opaque{outputField: fmt.Appendf(nil, "[%s]", raw)})
		case "function_call":
			if err := b.addCall(i, Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments}); err != nil {
				return err
			}
		}
	}
	return nil
}
