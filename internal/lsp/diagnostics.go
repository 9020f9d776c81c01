package lsp

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/lint"
)

var severities = map[lint.Severity]int{lint.Error: severityError, lint.Warning: severityWarning, lint.Note: severityInformation}

// refresh checks the scripts that have changed, and tells the editor what differs.
func (s *server) refresh() {
	if s.isShutDown {
		return
	}
	current := map[string][]diagnostic{}
	for _, uri := range slices.Sorted(maps.Keys(s.scripts)) {
		d := s.scripts[uri]
		if d.isStale {
			s.diagnose(d)
			// An editor moves its marks with the text, so even equal findings are sent again.
			if len(s.published[uri]) > 0 {
				s.published[uri] = nil
			}
		}
		for file, diagnostics := range d.diagnostics {
			current[file] = append(current[file], diagnostics...)
		}
	}
	for uri := range s.published {
		if current[uri] == nil {
			s.notify("textDocument/publishDiagnostics", publishedDiagnostics{uri, []diagnostic{}})
		}
	}
	for uri, diagnostics := range current {
		if !reflect.DeepEqual(diagnostics, s.published[uri]) {
			s.notify("textDocument/publishDiagnostics", publishedDiagnostics{uri, diagnostics})
		}
	}
	s.published = current
}

func (s *server) diagnose(d *document) {
	report, err := s.check(d)
	d.report = report
	d.isStale = false
	d.diagnostics = map[string][]diagnostic{}
	inform := func(message string) {
		d.add(d.uri, diagnostic{Range: d.wholeLine(0), Severity: severityInformation, Source: "jobcoach", Message: message})
	}
	if err != nil && strings.TrimSpace(d.text) != "" {
		inform("not checked: " + strings.TrimPrefix(err.Error(), d.path+": "))
	}
	for _, limit := range report.LimitsReached {
		inform("not fully checked, a limit was reached: " + limit)
	}
	for _, f := range report.Findings {
		if f.Path == "" {
			d.add(d.uri, diagnosticOf(f, d.content))
		} else {
			s.addInCalledFile(d, f)
		}
	}
}

func (d *document) add(uri string, found diagnostic) {
	d.diagnostics[uri] = append(d.diagnostics[uri], found)
}

func diagnosticOf(f lint.Finding, in content) diagnostic {
	at := textRange{in.fromLinter(f.Line, f.Column), in.fromLinter(f.EndLine, f.EndColumn)}
	if at.Start == at.End {
		at = in.wholeLine(at.Start.Line)
	}
	return diagnostic{Range: at, Severity: severities[f.Severity], Code: f.Rule, Source: "jobcoach", Message: f.Message + "\nfix: " + f.Fix}
}

// addInCalledFile marks both files, since the user may have only one of them in view.
func (s *server) addInCalledFile(d *document, f lint.Finding) {
	source, _ := script.ReadRegularFile(f.Path) // If it has just gone, its first line is marked.
	there := diagnosticOf(f, newContent(string(source)))
	here := there
	here.Range = d.wholeLine(d.lineThatNames(f.Path))
	here.Message = fmt.Sprintf("%s:%d: %s", filepath.Base(f.Path), f.Line, there.Message)
	here.Related = []relatedInformation{{location{s.uriOf(f.Path), there.Range}, "the code that the job runs"}}
	there.Message = fmt.Sprintf("when run by %s: %s", filepath.Base(d.path), there.Message)
	there.Related = []relatedInformation{{location{d.uri, here.Range}, "the job script"}}
	d.add(d.uri, here)
	d.add(s.uriOf(f.Path), there)
}

// lineThatNames returns the first line of code with a file's name, or else the script's first line.
func (d *document) lineThatNames(path string) int {
	base := filepath.Base(path)
	module := strings.TrimSuffix(base, filepath.Ext(base))
	for _, name := range []string{base, module} {
		for number := range d.editorLines {
			line := strings.TrimSpace(d.line(number))
			if !strings.HasPrefix(line, "#") && strings.Contains(line, name) {
				return number
			}
		}
	}
	return 0
}
