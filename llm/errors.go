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

	openai "github.com/sashabaranov/go-openai"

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

// classify classifies an error of the library. status is the reply's, or 0 if none came.
func (c *Client) classify(ctx context.Context, err error, status int, withTools bool) *failure {
	if errors.Is(ctx.Err(), context.Canceled) {
		return &failure{kind: context.Canceled, message: "the request to the model was cancelled"}
	} else if ctx.Err() != nil {
		return &failure{kind: context.DeadlineExceeded, message: "the model did not answer in time"}
	}
	serverText, refused := serverMessage(err)
	shown := c.sanitize(serverText)
	_, unanswered := errors.AsType[*netError](err)
	_, broken := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errUnusable):
		return &failure{kind: errUnusable, message: unusable(err)}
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

// unusable drops what the library has put before our own message.
func unusable(err error) string {
	_, why, _ := strings.Cut(err.Error(), errUnusable.Error())
	return errUnusable.Error() + why
}

// serverMessage returns the server's reason for a refusal, or else the error's own text.
func serverMessage(err error) (serverText string, refused bool) {
	if plain, ok := errors.AsType[*openai.RequestError](err); ok {
		// Older vLLM has the message at the top, and Ollama a string for the error.
		var body struct{ Message, Error string }
		if json.Unmarshal(plain.Body, &body) == nil && body.Message+body.Error != "" {
			return cmp.Or(body.Message, body.Error), true
		}
		serverText = strings.TrimSpace(string(plain.Body))
		if strings.HasPrefix(serverText, "<") {
			return "", true
		}
		return serverText, true
	}
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		if api.Type != "" {
			return api.Message + " (" + api.Type + ")", true
		}
		return api.Message, true
	}
	return err.Error(), false
}

// sanitize redacts and clips a server's message, which may repeat the key.
func (c *Client) sanitize(s string) string {
	if c.key != "" {
		s = strings.ReplaceAll(s, c.key, redact.Mark)
	}
	return text.Visible(text.Clip(redact.Remove(text.Clip(s, 4000)), 300))
}
