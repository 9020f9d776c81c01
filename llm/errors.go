package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/config"
	"jobcoach/internal/text"
)

// The failures that a caller can do something about.
var (
	ErrCutOff   = errors.New("the model's reply was cut off; see llm.max_tokens")
	ErrOverflow = errors.New("the conversation is too long for the model")
	ErrBudget   = errors.New("today's allowance of the model is used up")
	ErrPaused   = errors.New("requests to the model are paused after repeated failures")
	ErrNoTools  = errors.New("the model's server cannot handle tool calls")
)

var (
	errUnusable = errors.New("the model's reply cannot be used")
	errEmpty    = errors.New("the model's reply is empty")
)

// Servers share no codes for these two failures, so their messages are matched.
var (
	overflowMessage = text.Pattern(`(?i)exceed_context_size|context[ _](length|size|window)|maximum model length|prompt is too long`)
	noToolsMessage  = text.Pattern(`(?i)--jinja|unsupported param: tool|tool.choice|support (tool|function)|pars\w+ (tool.call|input)|tool.call.pars`)
)

// failure is a failed attempt, with a message that is safe to show.
type failure struct {
	// kind is an error that callers test for, or nil.
	kind    error
	message string
	// retryable says that another attempt may succeed.
	retryable bool
}

func (f *failure) Error() string { return f.message }

func (f *failure) Unwrap() error { return f.kind }

// classify sorts an attempt's error. status is the reply's, or 0 if none came.
func (c *Client) classify(ctx context.Context, err error, status int, withTools bool) *failure {
	if errors.Is(ctx.Err(), context.Canceled) {
		return &failure{kind: context.Canceled, message: "the request to the model was cancelled"}
	} else if ctx.Err() != nil {
		return &failure{kind: context.DeadlineExceeded, message: "the model did not answer in time"}
	}
	serverText := err.Error()
	_, refused := errors.AsType[refusal](err)
	shown := c.sanitize(serverText)
	_, unanswered := errors.AsType[*netError](err)
	_, broken := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errUnusable):
		return &failure{kind: errUnusable, message: serverText}
	case !refused && (unanswered || broken || errors.Is(err, io.ErrUnexpectedEOF)):
		return &failure{message: "reaching the model: " + shown, retryable: true}
	case !refused:
		return &failure{kind: errUnusable, message: fmt.Sprintf("%v: %s", errUnusable, shown)}
	case status == http.StatusRequestEntityTooLarge || status != http.StatusTooManyRequests && overflowMessage().MatchString(serverText):
		return &failure{kind: ErrOverflow, message: fmt.Sprintf("%v: %s", ErrOverflow, shown)}
	case withTools && noToolsMessage().MatchString(serverText):
		return &failure{kind: ErrNoTools, message: fmt.Sprintf("%v: %s", ErrNoTools, shown)}
	}
	message := fmt.Sprintf("the model's server answered %d: %s", status, cmp.Or(shown, http.StatusText(status)))
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		message += "; check llm.api_key_file or " + config.LLMKeyVariable
	case http.StatusNotFound:
		message += "; check llm.model, and llm.base_url, which usually ends in /v1"
	}
	return &failure{message: message, retryable: status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= 500}
}

// refusal is the server's own reason for not answering, which may be empty.
type refusal string

func (r refusal) Error() string { return string(r) }

func refusalOf(body []byte) refusal {
	// Older vLLM has the message at the top, Ollama a string for the error, and Gemini a list of errors.
	plain := strings.TrimSpace(string(body))
	var outer struct {
		Message any
		Error   json.RawMessage
	}
	_ = json.Unmarshal([]byte(strings.Trim(plain, "[]")), &outer) // What is no JSON is shown as it is.
	var inner struct{ Message, Type string }
	if json.Unmarshal(outer.Error, &inner.Message) != nil {
		_ = json.Unmarshal(outer.Error, &inner)
	}
	top, _ := outer.Message.(string)
	switch {
	case strings.HasPrefix(plain, "<"):
		return ""
	case inner.Message != "" && inner.Type != "":
		return refusal(inner.Message + " (" + inner.Type + ")")
	}
	return refusal(cmp.Or(inner.Message, top, plain))
}

// sanitize redacts and clips a server's message, which may repeat the key.
func (c *Client) sanitize(s string) string {
	if c.key != "" {
		s = strings.ReplaceAll(s, c.key, redact.Mark)
	}
	return text.Visible(text.Clip(redact.Remove(text.Clip(s, 4000)), 300))
}
