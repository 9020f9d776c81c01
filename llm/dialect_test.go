package llm

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/testutil/llmtest"
)

func refused(message string) llmtest.Reply {
	return llmtest.Reply{Status: 400, Raw: fmt.Sprintf(`{"error":{"message":%q}}`, message)}
}

func TestRefusalsAreLearnedFromAndRemembered(t *testing.T) {
	// Each rule is a part of a body, and the server's refusal of it.
	for name, rules := range map[string][][2]string{
		"one at a time": {
			{`"max_tokens"`, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."},
			{`"temperature"`, "Unsupported value: 'temperature' does not support 0 with this model. Only the default (1) value is supported."},
		},
		"both at once":   {{`"temperature"`, "this model takes max_completion_tokens, and no temperature"}},
		"stream options": {{`"stream_options"`, "Unrecognized request argument supplied: stream_options"}},
		"streaming":      {{`"stream"`, "Your organization must be verified to stream this model."}},
		"instructions":   {{`"system"`, "Unsupported value: 'messages[0].role' does not support 'system' with this model."}},
		"tools":          {{`"model":"gpt-6-sol","stream"`, "To use function tools, use /v1/responses or set reasoning_effort to 'none'."}},
		"its own field":  {{`"reasoning":`, "'messages.2' : property 'reasoning' is unsupported"}},
	} {
		server := llmtest.Scripted(t, func(_ int, r llmtest.Request) llmtest.Reply {
			for _, rule := range rules {
				if strings.Contains(r.Body, rule[0]) {
					return refused(rule[1])
				}
			}
			assert.Contains(t, r.Text(), "Be brief.", name)
			assert.Equal(t, []string{"job"}, r.Tools, name)
			assert.Contains(t, r.Body, `tokens":1000`, name)
			return llmtest.Reply{Text: "ok"}
		})
		client := connect(t, config.LLM{BaseURL: server.URL, Model: "gpt-6-sol"})
		for i := range 2 {
			request := question(fmt.Sprint(i))
			request.Tools, request.Progress = []Tool{jobTool}, func() {}
			request.Messages = append(request.Messages, Message{Role: Assistant, Text: "So", Opaque: Opaque{"reasoning": []byte(`"hm"`)}})
			reply, err := client.Complete(t.Context(), request)
			require.NoError(t, err, name)
			assert.Equal(t, 100, reply.Tokens, name)
		}
		assert.Len(t, server.Bodies(), len(rules)+2, name)
	}
}

func TestADialectThatNeverWorkedIsNotKept(t *testing.T) {
	server := answering(t, refused("bad temperature"))
	client := connect(t, config.LLM{BaseURL: server.URL})
	_, err := client.Complete(t.Context(), question("Hello"))
	assert.ErrorContains(t, err, "bad temperature")
	assert.Len(t, server.Bodies(), 2)
	assert.Zero(t, client.dialect())
}

func TestReasoningGetsRoomUnlessTheSiteSetALimit(t *testing.T) {
	server := llmtest.Scripted(t, func(_ int, r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.Body, `"max_tokens":1000,`) {
			return llmtest.Reply{Raw: `{"choices":[{"message":{},"finish_reason":"length"}],"usage":{"total_tokens":1020,"completion_tokens_details":{"reasoning_tokens":1000}}}`}
		}
		return llmtest.Reply{Text: "ok"}
	})
	reply, err := connect(t, config.LLM{BaseURL: server.URL}).Complete(t.Context(), question("Hello"))
	require.NoError(t, err)
	assert.Equal(t, 1120, reply.Tokens)
	_, err = connect(t, config.LLM{BaseURL: server.URL, MaxTokens: 1000}).Complete(t.Context(), question("Hello"))
	assert.ErrorIs(t, err, ErrCutOff)
}

func TestOpaqueFieldsGoBackUnchanged(t *testing.T) {
	const call = `"tool_calls":[{"id":"c1","type":"function","function":{"name":"job","arguments":"{}"},"extra_content":{"google":{"thought_signature":"sk-abcdefghijklmnopqrstuvwxyz012345"}}}]`
	const whole = `"role":"assistant","reasoning_content":"Let me see.","reasoning_details":[{"data":"a"},{"data":"b"}],` + call
	server := llmtest.Scripted(t, func(_ int, r llmtest.Request) llmtest.Reply {
		if !r.Stream {
			return llmtest.Reply{Raw: `{"choices":[{"message":{"refusal":null,"annotations":[],` + whole + `}}]}`}
		}
		var events string
		for _, delta := range []string{`"reasoning_content":"Let me ","reasoning_details":[{"data":"a"}]`, `"reasoning_content":"see.","reasoning_details":[{"data":"b"}]`, `"reasoning_details":[],` + call} {
			events += `data: {"choices":[{"delta":{` + delta + `},"finish_reason":"stop"}]}` + "\n\n"
		}
		return llmtest.Reply{Raw: events}
	})
	bothWays(t, func(t *testing.T, ask func(*Client, Request) (Reply, error)) {
		client := connect(t, config.LLM{BaseURL: server.URL})
		reply, err := ask(client, question("Hello"))
		require.NoError(t, err)
		body, err := client.Body(Request{Messages: []Message{reply.Message()}})
		require.NoError(t, err)
		var sent struct{ Messages json.RawMessage }
		require.NoError(t, json.Unmarshal(body, &sent))
		assert.JSONEq(t, "[{"+whole+"}]", string(sent.Messages))
	})
}

func TestAModelWhoseToolsNeedTheResponsesAPI(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		result := regexp.MustCompile(`"call_id":"c1","output":"(.*?)","type":"function_call_output"`).FindSubmatch(data)
		switch {
		case r.URL.Path != "/responses":
			http.Error(w, "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead.", http.StatusBadRequest)
		case strings.Contains(string(data), "temperature"):
			http.Error(w, "Unsupported parameter: 'temperature'", http.StatusBadRequest)
		case result == nil:
			assert.Contains(t, string(data), `"store":false`)
			fmt.Fprint(w, `{"output":[{"type":"reasoning","encrypted_content":"x"},{"type":"function_call","call_id":"c1","name":"queue_name","arguments":"{}"}]}`)
		default:
			assert.Contains(t, string(data), `{"type":"reasoning","encrypted_content":"x"},{"arguments":"{}","call_id":"c1"`)
			fmt.Fprintf(w, `{"output":[{"type":"message","content":[{"type":"output_text","text":%q}]}]}`, result[1])
		}
	}))
	defer server.Close()
	assert.NoError(t, connect(t, config.LLM{BaseURL: server.URL}).TryTool(t.Context()))
}

func TestATrialNamesTheStepThatFailed(t *testing.T) {
	call := llmtest.Reply{Calls: []llmtest.Call{{Name: "queue_name"}}}
	for want, replies := range map[string][]llmtest.Reply{
		"asking for a tool call: the model's server cannot handle tool calls": {refused("gemma does not support tools")},
		"it answered in words": {{Text: "No."}},
		"sending the tool's result: the model's server answered 400: no signature": {call, refused("no signature")},
		"its answer lacks the result": {call, {Text: "It is gpu."}},
	} {
		server := llmtest.Scripted(t, func(n int, _ llmtest.Request) llmtest.Reply { return replies[n] })
		assert.ErrorContains(t, connect(t, config.LLM{BaseURL: server.URL}).TryTool(t.Context()), want)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`data: {"choices":[{"delta":{"a":[1],"b":"x","tool_calls":[{"id":"1"}]}}]}` + "\n" + `data: {"choices":[{"delta":{"a":[ ],"b":" "},"finish_reason":"stop"}]}`)
	f.Fuzz(func(t *testing.T, stream string) {
		var b replyBuilder
		_ = b.readStream(strings.NewReader(stream), func() {})
		for _, value := range b.opaque {
			require.True(t, json.Valid(value), "%s", value)
		}
	})
}
