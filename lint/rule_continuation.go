package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var brokenContinuation = rule{
	id: "broken-continuation",
	why: `A backslash joins two lines only as the very last character. Without one, with a space or a comment after it, or
		with a comment or a blank line next, the command ends without the rest of its options, which are run as a command.`,
	bad:   "./run --in a.dat \\ # the input\n  --out b.dat",
	good:  "./run --in a.dat \\\n  --out b.dat",
	check: checkContinuations,
}

func checkContinuations(s *analysis) (findings []Finding) {
	for i := 1; i < len(s.Trace.Calls) && len(findings) < maxFindingsPerRule; i++ {
		before := s.Trace.Calls[i-1]
		next := s.Trace.Calls[i].Args[0]
		if f, ok := s.textAfterBackslash(before, next); ok {
			findings = append(findings, f)
		} else if s.isStrayOption(next) && !s.isStrayOption(before.Args[0]) {
			findings = append(findings, s.strayOption(next))
		}
	}
	return findings
}

var afterBackslash = text.Pattern(`\s\\(\s+(#.*)?)$`)

func (s *analysis) textAfterBackslash(call shell.Call, next shell.Word) (Finding, bool) {
	// The shell takes the escaped space for the start of one more argument.
	at := slices.IndexFunc(call.Args, func(w shell.Word) bool { return w.Text == " " || strings.HasPrefix(w.Text, " #") })
	if at < 1 {
		return Finding{}, false
	}
	number := call.Args[at].Span.Line
	m := afterBackslash().FindStringSubmatchIndex(s.lineStart(number))
	if m == nil || next.Span.Line != number+1 {
		return Finding{}, false
	}
	span := text.Span{Line: number, Start: m[2] - 1, End: m[3]}
	f := newFinding(Error, span, "something follows this backslash, so the command ends here and the next line is not part of it",
		"make the backslash the last character of the line")
	switch continues := strings.HasPrefix(next.Text, "-") || s.wholeLine(number+1).Start > s.wholeLine(call.Args[0].Span.Line).Start; {
	case m[4] >= 0:
		f.Fix = "move the comment above the command, so that the backslash ends the line"
	case continues:
		f = f.repairedBy(text.Span{Line: number, Start: m[2], End: m[3]}, "")
	default:
		// Joining the lines would swallow what may be a command of its own.
		f.Fix = "remove the backslash if the command ends here, or else the space after it"
	}
	return f, true
}

var optionName = text.Pattern(`^--?[A-Za-z0-9]`)

// isStrayOption is true of a command that is spelled as an option, first on its line.
func (s *analysis) isStrayOption(program shell.Word) bool {
	if !strings.HasPrefix(program.Text, "-") || !s.IsBash() || s.Trace.Error != nil {
		return false
	}
	return optionName().MatchString(s.written(program)) && strings.TrimSpace(s.before(program)) == ""
}

func (s *analysis) strayOption(option shell.Word) Finding {
	above := option.Span.Line - 1
	cause := s.lineName(above) + " does not end in a backslash"
	fix := fmt.Sprintf("end %s with one", s.lineName(above))
	switch line := strings.TrimSpace(s.lineStart(above)); {
	case line == "":
		cause = "a blank line ends the command above"
		fix = "remove the blank line"
	case line[0] == '#':
		cause = "a comment ends the command above, backslash or not"
		fix = "move the comment out of the command"
	case strings.Contains(line, " #"):
		fix = fmt.Sprintf("move the comment off %s, and end that line with a backslash", s.lineName(above))
	}
	return newFinding(Error, option.Span, fmt.Sprintf("%s is run as a command: %s", s.written(option), cause), fix)
}
