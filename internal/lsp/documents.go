package lsp

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/filekind"
	"jobcoach/lint"
)

// maxScripts bounds the memory, and the work after a file is saved.
const maxScripts = 100

// document is an open job script.
type document struct {
	content
	uri string
	// path is "" for text that is not in a file.
	path    string
	version int
	// isStale says that the fields below are not about the present text.
	isStale bool

	report lint.Report
	// diagnostics holds those of the script and of the files that it calls, by URI.
	diagnostics map[string][]diagnostic
}

func (s *server) update(uri string, version int, text string) {
	path := pathOf(uri)
	_, wasOpen := s.openURIs[path]
	s.openURIs[path] = uri
	delete(s.scripts, uri)
	if !filekind.IsJob(path, []byte(text)) {
		return
	}
	if len(s.scripts) == maxScripts {
		if !wasOpen {
			s.warn(fmt.Sprintf("only %d open job scripts are checked; close some", maxScripts))
		}
		return
	}
	// One byte too many is enough for the linter to refuse the script.
	if len(text) > script.MaxSize {
		text = strings.Clone(text[:script.MaxSize+1])
	}
	s.scripts[uri] = &document{content: newContent(text), uri: uri, path: path, version: version, isStale: true}
}

func (s *server) close(uri string) {
	delete(s.scripts, uri)
	delete(s.openURIs, pathOf(uri))
}

func (s *server) markAllStale() {
	for _, d := range s.scripts {
		d.isStale = true
	}
}

// forgetScripts follows a lost message, which may have changed any of them. Each is back with its next change.
func (s *server) forgetScripts() {
	clear(s.scripts)
	s.warn(errTooLarge.Error() + "; edit a script to have it checked again")
}

// pathOf returns "" for anything but a file of this machine.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || !filepath.IsAbs(parsed.Path) {
		return ""
	}
	return filepath.Clean(parsed.Path)
}

// uriOf prefers the editor's spelling, since editors escape different characters.
func (s *server) uriOf(path string) string {
	if uri, isOpen := s.openURIs[path]; isOpen {
		return uri
	}
	return (&url.URL{Scheme: "file", Path: path}).String()
}
