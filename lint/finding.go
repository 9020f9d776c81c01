package lint

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// Severity says how sure and how costly a finding is.
type Severity string

// The severities.
const (
	// Error is rejected, ignored or bound to fail.
	Error Severity = "error"
	// Warning is probably wasteful or wrong.
	Warning Severity = "warning"
	// Note is worth a look.
	Note Severity = "note"
)

// Finding is one mistake and its remedy.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Path is set where the mistake is in a file that the script calls. It is absolute.
	Path string `json:"path,omitempty"`
	// Line and Column count from 1, the column in characters. Both are 0 for a
	// mistake on the command line or in the environment.
	Line   int `json:"line,omitempty"`
	Column int `json:"column,omitempty"`
	// EndLine and EndColumn are just past the last character.
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
	Message   string `json:"message"`
	Fix       string `json:"fix"`
	// Edits to the script fix the mistake when all are made. They are there only where the remedy is certain.
	Edits []Edit `json:"edits,omitempty"`

	span   text.Span
	source string
	// shownPath is Path as seen from the folder of submission.
	shownPath string
	// repairs fix the mistake, where the remedy is certain.
	repairs []directive.Repair
	// done says what the repairs do, where Fix offers more than that.
	done string
}

func newFinding(severity Severity, span text.Span, message, fix string) Finding {
	return Finding{Severity: severity, span: span, Message: message, Fix: fix}
}

func (f Finding) repairedBy(span text.Span, with string) Finding {
	if span.Line > 0 {
		f.repairs = append(f.repairs, directive.Repair{Span: span, With: with})
	}
	return f
}

// repeats reports whether a finding duplicates an earlier one, as in a loop or a function.
func (f Finding) repeats(earlier Finding) bool {
	return f.span == earlier.span && (f.span.Line > 0 || f.Message == earlier.Message)
}

// noteIf lowers a severity to Note where there is room for doubt.
func noteIf(doubt bool, severity Severity) Severity {
	if doubt {
		return Note
	}
	return severity
}

// errorIf is Error where the job is sure to fail, and otherwise Warning.
func errorIf(sure bool) Severity {
	if sure {
		return Error
	}
	return Warning
}

func (f Finding) withPosition(s *script.Script) Finding {
	const maxLength = 400
	f.Message = text.Visible(text.Clip(f.Message, maxLength))
	f.Fix = text.Visible(text.Clip(f.Fix, maxLength))
	if f.span.Line == 0 {
		return f
	}
	f.source = s.Line(f.span.Line)
	start, end := f.span.In(f.source)
	f.Line = f.span.Line
	f.Column = utf8.RuneCountInString(f.source[:start]) + 1
	f.EndColumn = f.Column + utf8.RuneCountInString(f.source[start:end])
	if file := s.Called.At(f.span.Line); file != nil {
		f.Path, f.shownPath = file.Path, file.Name
		f.Line -= file.FirstLine - 1
		f.repairs = nil // Only the script itself is ever changed.
	}
	f.EndLine = f.Line
	f.Edits = editsOf(s, f.repairs)
	return f
}

// Text renders the findings for a terminal: for each its place, the source
// line underlined, and the fix; then the limits that were reached.
// Control characters in the script are escaped.
func (r Report) Text() string {
	var b strings.Builder
	for _, f := range r.Findings {
		place := fmt.Sprintf("%s:%d:%d", cmp.Or(f.shownPath, f.Path, r.Path), f.Line, f.Column)
		if f.Line == 0 {
			place = r.Path + " (as submitted)"
		}
		fmt.Fprintf(&b, "%s: %s: %s [%s]\n", text.Visible(place), f.Severity, f.Message, f.Rule)
		if f.Line > 0 {
			line, underline := f.excerpt()
			number := fmt.Sprintf("%4d", f.Line)
			fmt.Fprintf(&b, "%s | %s\n%*s | %s\n", number, line, len(number), "", underline)
		}
		if f.Path != "" {
			fmt.Fprintf(&b, "  run by: %s\n", text.Visible(r.Path))
		}
		fmt.Fprintf(&b, "  fix: %s\n\n", f.Fix)
	}
	return b.String() + r.limitsText()
}

func (r Report) limitsText() string {
	var b strings.Builder
	for _, limit := range r.LimitsReached {
		fmt.Fprintf(&b, "%s: not fully checked, a limit was reached: %s\n", text.Visible(r.Path), limit)
	}
	return b.String()
}

// excerpt cuts a long line down to the part around the finding.
func (f Finding) excerpt() (line, underline string) {
	const context = 80
	start, end := f.span.In(f.source)
	before := []rune(text.Visible(strings.ToValidUTF8(f.source[max(start-4*context-4, 0):start], "?")))
	if len(before) > context {
		before = append([]rune("…"), before[len(before)-context:]...)
	}
	marked := text.Visible(text.Clip(f.source[start:end], context))
	width := &runewidth.Condition{}
	return string(before) + marked + text.Visible(text.Clip(f.source[end:], context)),
		strings.Repeat(" ", width.StringWidth(string(before))) + strings.Repeat("^", max(width.StringWidth(marked), 1))
}
