// Package llmtest gives a test an OpenAI-compatible server of its own, on loopback:
// one that follows a script, or a real llama-server whose model babbles.
package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	openai "github.com/sashabaranov/go-openai"
)

// Request is what the server was sent.
type Request struct {
	Messages []Message
	// Tools are the names of those on offer.
	Tools  []string
	Stream bool
	Header http.Header
	Body   string
}

// Message is one turn of a request.
type Message struct {
	Role, Text string
	Calls      []Call
	CallID     string
}

// Call is a tool call. A reply's gets an ID if it has none.
type Call struct{ ID, Name, Arguments string }

// Last returns the last message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Text returns the text of all messages.
func (r Request) Text() string {
	var all strings.Builder
	for _, m := range r.Messages {
		all.WriteString(m.Text + "\n")
	}
	return all.String()
}

// Reply is what the server does. Text and Calls go out streamed or plain, as was asked.
type Reply struct {
	Text  string
	Calls []Call
	// Finish replaces the usual reason, as with "length".
	Finish string
	// Tokens is the usage to report: 100 if it is 0, and none if it is negative.
	Tokens int
	// Stall says nothing until the client gives up or the test ends.
	Stall bool
	// With Status or Raw, those and Header are the whole response.
	Status int
	Header http.Header
	Raw    string
}

// Server is a scripted server.
type Server struct {
	// URL is for llm.base_url.
	URL string

	script func(n int, r Request) Reply
	ended  <-chan struct{}
	mu     sync.Mutex
	bodies []string
}

// Scripted answers request number n, counted from 0, as script says. Concurrent
// requests run the script concurrently.
func Scripted(t testing.TB, script func(n int, r Request) Reply) *Server {
	t.Helper()
	s := &Server{script: script, ended: t.Context().Done()}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.complete)
	routes.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"object":"list","data":[{"id":"scripted"}]}`)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Bodies returns the requests so far, exactly as they came.
func (s *Server) Bodies() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	request, err := read(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	n := len(s.bodies)
	s.bodies = append(s.bodies, request.Body)
	s.mu.Unlock()

	reply := s.script(n, request)
	maps.Copy(w.Header(), reply.Header)
	switch {
	case reply.Stall:
		select {
		case <-r.Context().Done():
		case <-s.ended:
		}
	case reply.Status != 0 || reply.Raw != "":
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		fmt.Fprint(w, reply.Raw)
	case request.Stream:
		reply.stream(w, n)
	default:
		message := object{"role": "assistant", "content": reply.Text, "tool_calls": reply.calls(n)}
		_ = json.NewEncoder(w).Encode(object{"choices": []object{{"message": message, "finish_reason": reply.finish()}}, "usage": reply.usage()})
	}
}

func read(r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	var sent openai.ChatCompletionRequest
	if err = cmp.Or(err, json.Unmarshal(body, &sent)); err != nil {
		return Request{}, err
	}
	request := Request{Stream: sent.Stream, Header: r.Header, Body: string(body)}
	for _, m := range sent.Messages {
		message := Message{Role: m.Role, Text: m.Content, CallID: m.ToolCallID}
		for _, call := range m.ToolCalls {
			message.Calls = append(message.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
		}
		request.Messages = append(request.Messages, message)
	}
	for _, tool := range sent.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	return request, nil
}

type object = map[string]any

// stream sends text and arguments in small pieces, as real servers do.
func (r Reply) stream(w http.ResponseWriter, n int) {
	const pieceLength = 5
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(chunk object) {
		data, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	delta := func(d object) { send(object{"choices": []object{{"delta": d}}}) }
	for piece := range slices.Chunk([]rune(r.Text), pieceLength) {
		delta(object{"content": string(piece)})
	}
	for i, call := range r.calls(n) {
		arguments := call.Function.Arguments
		call.Index, call.Function.Arguments = &i, ""
		delta(object{"tool_calls": []openai.ToolCall{call}})
		for piece := range slices.Chunk([]rune(arguments), pieceLength) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": string(piece)}}}})
		}
	}
	send(object{"choices": []object{{"delta": object{}, "finish_reason": r.finish()}}})
	send(object{"choices": []object{}, "usage": r.usage()})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (r Reply) calls(n int) (calls []openai.ToolCall) {
	for i, call := range r.Calls {
		function := openai.FunctionCall{Name: call.Name, Arguments: call.Arguments}
		calls = append(calls, openai.ToolCall{ID: cmp.Or(call.ID, fmt.Sprintf("call-%d-%d", n, i)), Type: openai.ToolTypeFunction, Function: function})
	}
	return calls
}

func (r Reply) finish() string {
	if len(r.Calls) > 0 {
		return cmp.Or(r.Finish, "tool_calls")
	}
	return cmp.Or(r.Finish, "stop")
}

func (r Reply) usage() object {
	if r.Tokens < 0 {
		return nil
	}
	return object{"total_tokens": cmp.Or(r.Tokens, 100)}
}
