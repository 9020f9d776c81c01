package lsp

import (
	"slices"
	"strings"

	"jobcoach/lint"
)

// The kinds of action.
const (
	quickFix = "quickfix"
	fixAll   = "source.fixAll.jobcoach"
)

func (s *server) codeActions(uri string, at textRange, only []string) []codeAction {
	actions := []codeAction{}
	d := s.scripts[uri]
	if d == nil {
		return actions
	}
	if isWanted(quickFix, only) {
		actions = append(actions, s.fixes(d, at)...)
		actions = append(actions, s.silencers(d, at)...)
	}
	if isWanted(fixAll, only) {
		actions = append(actions, s.fixOfAll(d)...)
	}
	return actions
}

// isWanted follows the protocol, where "source" also asks for "source.fixAll".
func isWanted(kind string, only []string) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(asked string) bool { return strings.HasPrefix(kind+".", asked+".") })
}

func (s *server) fixes(d *document, at textRange) (actions []codeAction) {
	for _, f := range d.report.Findings {
		if len(f.Edits) == 0 {
			continue
		}
		shown := diagnosticOf(f, d.content)
		if !shown.Range.sharesLine(at) {
			continue
		}
		var edits []textEdit
		for _, e := range f.Edits {
			edits = append(edits, textEdit{textRange{d.fromLinter(e.Line, e.Column), d.fromLinter(e.EndLine, e.EndColumn)}, e.Text})
		}
		actions = append(actions, codeAction{
			Title: "Fix: " + f.Fix, Kind: quickFix, Diagnostics: []diagnostic{shown}, IsPreferred: true, Edit: s.edit(d, edits...),
		})
	}
	return actions
}

// silencers are not offered for errors, with which the job would still fail.
func (s *server) silencers(d *document, at textRange) (actions []codeAction) {
	offered := map[string]bool{"": true}
	for _, shown := range d.diagnostics[d.uri] {
		if shown.Severity == severityError || offered[shown.Code] || !shown.Range.sharesLine(at) {
			continue
		}
		offered[shown.Code] = true
		comment := "# jobcoach disable=" + shown.Code
		insertion := textEdit{NewText: comment + "\n"}
		if strings.HasPrefix(d.text, "#!") {
			end := d.wholeLine(0).End
			insertion = textEdit{textRange{end, end}, "\n" + comment}
		}
		actions = append(actions, codeAction{
			Title: "Silence " + shown.Code + " in this script", Kind: quickFix, Diagnostics: []diagnostic{shown}, Edit: s.edit(d, insertion),
		})
	}
	return actions
}

// fixOfAll is lint --fix. Line endings are left to the editor, which would undo an edit of them.
func (s *server) fixOfAll(d *document) []codeAction {
	hasEdits := slices.ContainsFunc(d.report.Findings, func(f lint.Finding) bool { return len(f.Edits) > 0 })
	if !hasEdits || strings.Contains(d.text, "\r") {
		return nil
	}
	fixed, err := lint.Fix([]byte(d.text), s.Options)
	if err != nil || string(fixed) == d.text {
		return nil
	}
	return []codeAction{{Title: "Make all of jobcoach's certain fixes", Kind: fixAll, Edit: s.edit(d, d.changeTo(string(fixed)))}}
}

// changeTo spares the equal lines at both ends, so that the cursor and marks there stay.
func (c content) changeTo(text string) textEdit {
	before, after := strings.SplitAfter(c.text, "\n"), strings.SplitAfter(text, "\n")
	start, end := 0, len(c.text)
	for min(len(before), len(after)) > 0 && before[0] == after[0] {
		start += len(before[0])
		before, after = before[1:], after[1:]
	}
	for min(len(before), len(after)) > 0 && before[len(before)-1] == after[len(after)-1] {
		end -= len(before[len(before)-1])
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return textEdit{textRange{c.positionAt(start), c.positionAt(end)}, strings.Join(after, "")}
}

func (s *server) edit(d *document, edits ...textEdit) workspaceEdit {
	if s.takesVersions {
		return workspaceEdit{DocumentChanges: []documentEdit{{versionedDocument{d.uri, d.version}, edits}}}
	}
	return workspaceEdit{Changes: map[string][]textEdit{d.uri: edits}}
}
