// Package lsp is a language server for job scripts: findings as one types, quick fixes, and help on hover.
package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"jobcoach/lint"
)

// typingPause is how long the text must rest before it is checked.
const typingPause = 150 * time.Millisecond

// Config is what every check starts from.
type Config struct {
	// Options are completed with a Dir for each script.
	Options lint.Options
	Version string
	// Warning is shown to the user at the start, unless it is empty.
	Warning string
}

// server does one thing at a time, so an answer is always about the latest text.
type server struct {
	Config
	out io.Writer
	// writeErr is the first failure to write, which ends the session.
	writeErr error

	isInitialized, isShutDown bool
	// takesVersions says that the editor can refuse an edit made for an older text.
	takesVersions bool
	roots         []string

	// scripts holds the open job scripts by URI, and openURIs the editor's spelling of any open file's path.
	scripts  map[string]*document
	openURIs map[string]string
	// published holds what the editor shows now, by URI.
	published map[string][]diagnostic
}

type received struct {
	body []byte
	err  error
}

// Serve answers an editor until it says to exit, or its stream ends.
func Serve(in io.Reader, out io.Writer, config Config) error {
	s := &server{Config: config, out: out, scripts: map[string]*document{}, openURIs: map[string]string{}}
	done := make(chan struct{})
	defer close(done)
	messages := receive(in, done)
	var rested <-chan time.Time
	for s.writeErr == nil {
		select {
		case <-rested:
			s.refresh()
		case m := <-messages:
			switch {
			case errors.Is(m.err, errTooLarge):
				s.forgetScripts()
			case errors.Is(m.err, io.EOF):
				return nil
			case m.err != nil:
				return m.err
			case s.handle(m.body):
				return s.exit()
			}
			rested = time.After(typingPause)
		}
	}
	return s.writeErr
}

func receive(in io.Reader, done <-chan struct{}) <-chan received {
	messages := make(chan received)
	go func() {
		reader := bufio.NewReader(in)
		for {
			body, err := readMessage(reader)
			select {
			case messages <- received{body, err}:
			case <-done:
				return
			}
			if err != nil && !errors.Is(err, errTooLarge) {
				return
			}
		}
	}()
	return messages
}

func (s *server) exit() error {
	if !s.isShutDown {
		return errors.New("the editor sent exit before shutdown")
	}
	return nil
}

func (s *server) handle(body []byte) (mustExit bool) {
	var r request
	if err := json.Unmarshal(body, &r); err != nil {
		s.send(map[string]any{"id": nil, "error": responseError{parseError, err.Error()}})
		return false
	}
	if r.Method == "exit" {
		return true
	}
	result, failure := s.call(r)
	switch {
	case r.ID == nil || r.Method == "": // Neither a notification nor a response is answered.
	case failure != nil:
		s.send(map[string]any{"id": r.ID, "error": failure})
	default:
		s.send(map[string]any{"id": r.ID, "result": result})
	}
	return false
}

func (s *server) call(r request) (result any, failure *responseError) {
	// One odd text must not end the help for all the others.
	defer func() {
		if cause := recover(); cause != nil {
			failure = &responseError{internalError, fmt.Sprint(cause)}
		}
	}()
	var p params
	switch {
	case s.isShutDown:
		return nil, &responseError{invalidRequest, "the server has shut down"}
	case !s.isInitialized && r.Method != "initialize":
		return nil, &responseError{serverNotInitialized, "send initialize first"}
	case r.Params != nil && json.Unmarshal(r.Params, &p) != nil:
		return nil, &responseError{invalidParams, "the parameters do not fit " + r.Method}
	}
	switch r.Method {
	case "initialize":
		return s.initialize(p), nil
	case "initialized":
		s.warn(s.Warning)
	case "shutdown":
		s.isShutDown = true
	case "textDocument/didOpen":
		s.update(p.TextDocument.URI, p.TextDocument.Version, p.TextDocument.Text)
	case "textDocument/didChange":
		for _, change := range p.ContentChanges {
			s.update(p.TextDocument.URI, p.TextDocument.Version, change.Text)
		}
	case "textDocument/didSave", "workspace/didChangeWatchedFiles":
		s.markAllStale() // Any script may call the file.
	case "textDocument/didClose":
		s.close(p.TextDocument.URI)
	case "textDocument/hover":
		s.refresh()
		return s.hover(p.TextDocument.URI, p.Position), nil
	case "textDocument/codeAction":
		s.refresh()
		return s.codeActions(p.TextDocument.URI, p.Range, p.Context.Only), nil
	default:
		return nil, &responseError{methodNotFound, "jobcoach does not offer " + r.Method}
	}
	return nil, nil
}

func (s *server) initialize(p params) any {
	s.isInitialized = true
	s.takesVersions = p.Capabilities.Workspace.WorkspaceEdit.DocumentChanges
	s.roots = []string{pathOf(p.RootURI)}
	for _, folder := range p.WorkspaceFolders {
		s.roots = append(s.roots, pathOf(folder.URI))
	}
	const wholeText = 1
	return map[string]any{
		"serverInfo": map[string]any{"name": "jobcoach", "version": s.Version},
		"capabilities": map[string]any{
			"positionEncoding":   "utf-16",
			"textDocumentSync":   map[string]any{"openClose": true, "change": wholeText, "save": true},
			"hoverProvider":      true,
			"codeActionProvider": map[string]any{"codeActionKinds": []string{quickFix, fixAll}},
		},
	}
}

func (s *server) send(fields map[string]any) {
	if s.writeErr == nil {
		s.writeErr = writeMessage(s.out, fields)
	}
}

func (s *server) notify(method string, params any) {
	s.send(map[string]any{"method": method, "params": params})
}

func (s *server) warn(message string) {
	if message != "" {
		s.notify("window/showMessage", map[string]any{"type": severityWarning, "message": "jobcoach: " + message})
	}
}
