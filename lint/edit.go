package lint

import (
	"unicode/utf8"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// Edit replaces the script's text from one position up to another. Positions count as a Finding's do.
type Edit struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
	Text      string `json:"text"`
}

func editsOf(s *script.Script, repairs []directive.Repair) (edits []Edit) {
	for _, r := range repairs {
		e := Edit{Text: r.With}
		e.Line, e.Column = position(s, r.Span.Line, r.Span.Start)
		e.EndLine, e.EndColumn = position(s, r.Span.Line, r.Span.End)
		edits = append(edits, e)
	}
	return edits
}

// position takes a count of bytes that may run on into the next lines.
func position(s *script.Script, line, bytes int) (int, int) {
	for bytes > len(s.Line(line)) && line <= len(s.Lines) {
		bytes -= len(s.Line(line)) + 1
		line++
	}
	if line > len(s.Lines) {
		return line, 1
	}
	return line, utf8.RuneCountInString(s.Line(line)[:bytes]) + 1
}
