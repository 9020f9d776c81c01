package lint

import (
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// placeholder is how the examples in a cluster's manual mark what to fill in.
var placeholder = text.Pattern(`<[A-Za-z][\w:/.-]*(?: [\w:/.-]+)*>|\[(?i:your)[\w -]*\]`)

const placeholderFix = "put your own value in its place, without the brackets"

// placeholderAt returns the placeholder that overlaps a span, if there is one.
func (s *analysis) placeholderAt(at text.Span) (string, text.Span) {
	line := s.lineStart(at.Line)
	for _, m := range placeholder().FindAllStringIndex(line, -1) {
		if m[0] < at.End && at.Start < m[1] {
			return line[m[0]:m[1]], text.Span{Line: at.Line, Start: m[0], End: m[1]}
		}
	}
	return "", at
}

// explainPlaceholders gives the true cause where the scheduler refuses part of a placeholder,
// and adds those that it takes for names.
func (s *analysis) explainPlaceholders(refused []Finding) []Finding {
	for i, f := range refused {
		if written, span := s.placeholderAt(f.span); written != "" {
			refused[i] = newFinding(f.Severity, span, s.Dialect.Command()+" refuses this: "+written+" is a placeholder", placeholderFix+", or remove the line")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		o := s.Options[name]
		if o.Origin != directive.Directive || !strings.ContainsAny(o.Value, "<[") || name == "comment" || name == "wrap" {
			continue
		}
		if written, span := s.placeholderAt(o.ValueSpan); written != "" {
			refused = append(refused, newFinding(Warning, span,
				written+" is a placeholder, and is taken just as it is written", placeholderFix+", or remove the line"))
		}
	}
	return refused
}
