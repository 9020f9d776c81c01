package llm

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// ErrIgnoredTool says that the server works, but its model did not use a tool as it was asked to.
var ErrIgnoredTool = errors.New("the model does not use tools")

// TryTool has the model call a tool, and answer from its result. The error names the step that failed.
// It sends no user's data.
func (c *Client) TryTool(ctx context.Context) error {
	request := Request{
		Messages: []Message{
			{Role: System, Text: "This is a test of tool calls. Be brief."},
			{Role: User, Text: "Call queue_name for the gpu queue, and tell me the name that it returns."},
		},
		Tools: []Tool{{"queue_name", "Returns the name of a queue.", json.RawMessage(`{"type":"object","properties":{"kind":{"type":"string"}}}`)}},
		// The pages stream, and servers send calls in another form then.
		Progress: func() {},
	}
	reply, err := c.Complete(ctx, request)
	if err != nil {
		return fmt.Errorf("asking for a tool call: %w", err)
	}
	if len(reply.Calls) == 0 {
		return fmt.Errorf("%w: asked for a call, it answered in words", ErrIgnoredTool)
	}
	name := "q" + strings.ToLower(rand.Text()[:5])
	request.Messages = append(request.Messages, reply.Message())
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, Message{Role: ToolResult, CallID: call.ID, Text: "The name is " + name + "."})
	}
	if reply, err = c.Complete(ctx, request); err != nil {
		return fmt.Errorf("sending the tool's result: %w", err)
	}
	if !strings.Contains(strings.ToLower(reply.Text), name) {
		return fmt.Errorf("%w: it made the call, but its answer lacks the result", ErrIgnoredTool)
	}
	return nil
}
