package llm

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/testutil/llmtest"
)

var jobTool = Tool{"job", "Look up a job.", json.RawMessage(`{"type":"object","properties":{"state":{"enum":["running","pending"]}},"required":["state"]}`)}

func question(message string) Request {
	return Request{User: "alice", Messages: []Message{{Role: System, Text: "Be brief."}, {Role: User, Text: message}}}
}

func connect(t testing.TB, c config.LLM) *Client {
	t.Helper()
	client, err := New(c, nil)
	require.NoError(t, err)
	return client
}

// bothWays runs a test with plain replies and with streamed ones.
func bothWays(t *testing.T, test func(t *testing.T, ask func(*Client, Request) (Reply, error))) {
	t.Run("plain", func(t *testing.T) {
		test(t, func(c *Client, r Request) (Reply, error) { return c.Complete(t.Context(), r) })
	})
	t.Run("streamed", func(t *testing.T) {
		test(t, func(c *Client, r Request) (Reply, error) {
			pieces := 0
			r.Progress = func() { pieces++ }
			reply, err := c.Complete(t.Context(), r)
			require.True(t, err != nil || reply.Cached || pieces > 0, "a reply came without progress")
			return reply, err
		})
	})
}

func TestLlamaServer(t *testing.T) {
	// Without some heat the babble model repeats one token for ever.
	settings := config.LLM{BaseURL: llmtest.Llama(t, "-c", "4096"), Model: "any", Temperature: 1, MaxTokens: 2000}
	require.NoError(t, connect(t, settings).Ping(t.Context()))

	bothWays(t, func(t *testing.T, ask func(*Client, Request) (Reply, error)) {
		t.Run("chat", func(t *testing.T) {
			reply, err := ask(connect(t, settings), question("How efficient was job 102?"))
			require.NoError(t, err)
			require.NotEmpty(t, reply.Text)
			require.Greater(t, reply.Tokens, len("How efficient was job 102?"))
		})
		t.Run("a tool call and its result", func(t *testing.T) {
			client := connect(t, settings)
			request, reply := firstCall(t, client, ask)
			request.Messages = append(request.Messages, Message{Role: Assistant, Text: reply.Text, Calls: reply.Calls})
			for _, call := range reply.Calls {
				require.Equal(t, "job", call.Name)
				require.Regexp(t, `^\{\s*"state"\s*:\s*"(running|pending)"\s*\}$`, call.Arguments)
				request.Messages = append(request.Messages, Message{Role: ToolResult, CallID: call.ID})
			}
			request.Messages[2].Calls[0].Arguments = `{"state": "runn`
			request.Tools = nil
			reply, err := ask(client, request)
			require.NoError(t, err, "an empty result and broken arguments must not spoil the conversation")
			require.NotEmpty(t, reply.Text)
		})
		t.Run("cut off", func(t *testing.T) {
			short := settings
			short.MaxTokens = 2
			reply, err := ask(connect(t, short), question("Tell me everything."))
			require.ErrorIs(t, err, ErrCutOff)
			require.Empty(t, reply.Text)
			require.Positive(t, reply.Tokens)
		})
		t.Run("context overflow", func(t *testing.T) {
			reply, err := ask(connect(t, settings), question(strings.Repeat("long ", 2000)))
			require.ErrorIs(t, err, ErrOverflow)
			require.ErrorContains(t, err, "4096")
			require.Zero(t, reply.Tokens)
		})
	})
}

// firstCall asks until the model happens to call the tool.
func firstCall(t *testing.T, client *Client, ask func(*Client, Request) (Reply, error)) (Request, Reply) {
	for i := range 40 {
		request := question(fmt.Sprintf("Is job %d running?", i))
		request.Tools = []Tool{jobTool}
		if reply, err := ask(client, request); err == nil && len(reply.Calls) > 0 {
			return request, reply
		}
	}
	t.Fatal("the model never called the tool")
	return Request{}, Reply{}
}

func TestLlamaServerWithoutJinja(t *testing.T) {
	request := question("Is job 102 running?")
	request.Tools = []Tool{jobTool}
	_, err := connect(t, config.LLM{BaseURL: llmtest.Llama(t, "--no-jinja")}).Complete(t.Context(), request)
	require.ErrorIs(t, err, ErrNoTools)
}
