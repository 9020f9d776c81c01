package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

// syntaxError describes err, or returns nil where bash may disagree with it.
func syntaxError(err error, source string) *SyntaxError {
	var pos syntax.Pos
	var message string
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		pos, message = parseErr.Pos, parseErr.Text
	} else if langErr, ok := errors.AsType[syntax.LangError](err); ok {
		pos = langErr.Pos
		message = "bash does not have " + langErr.Feature
	}
	if !pos.IsValid() || pos.Line() == 0 || opensSubshellWithDoubleParen(source, int(pos.Offset())) {
		return nil
	}
	if quote, mark := unclosedQuote(source, int(pos.Line())); mark != "" {
		return &SyntaxError{quote, "a line ends without closing quote `" + mark + "`"}
	}
	column := max(int(pos.Col())-1, 0)
	return &SyntaxError{text.Span{Line: int(pos.Line()), Start: column, End: column + 1}, message}
}

// opensSubshellWithDoubleParen reports whether offset lies in a "((" that is closed by two
// separate brackets. Bash then reads two subshells, where the parser sees arithmetic.
func opensSubshellWithDoubleParen(source string, offset int) bool {
	const reach = 1000
	end := min(offset+3, len(source))
	from := max(end-reach, 0)
	open := strings.LastIndex(source[from:end], "((")
	if open < 0 {
		return false
	}
	inner := closingBracket(source, from+open+2)
	if inner < 0 {
		return false
	}
	outer := closingBracket(source, inner+1)
	return outer > inner+1 && offset <= outer
}

// closingBracket returns the first ) from start on that no ( since then has opened, or -1.
func closingBracket(source string, start int) int {
	depth := 0
	for i := start; i < len(source); i++ {
		switch source[i] {
		case '(':
			depth++
		case ')':
			depth--
			if depth < 0 {
				return i
			}
		}
	}
	return -1
}

// unclosedQuote finds the one line whose quote, once closed, fixes the script. Such a
// quote pairs with the next one, so the parser fails only some lines further on.
func unclosedQuote(source string, failedLine int) (span text.Span, mark string) {
	const maxTries = 8
	if len(source) >= smallScript {
		return span, ""
	}
	lines := strings.Split(source, "\n")
	tries := 0
	for i, line := range lines[:min(failedLine, len(lines))] {
		at := openQuote(line)
		if at < 0 {
			continue
		}
		tries++
		if tries > maxTries {
			return span, ""
		}
		lines[i] += line[at : at+1]
		_, err := follow(strings.Join(lines, "\n"), Options{})
		lines[i] = line
		if err == nil && mark != "" {
			return span, ""
		} else if err == nil {
			span = text.Span{Line: i + 1, Start: at, End: len(line)}
			mark = line[at : at+1]
		}
	}
	return span, mark
}

// openQuote returns where a line opens a quote that it does not close, or -1.
func openQuote(line string) int {
	open := -1
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && (open < 0 || line[open] == '"'):
			i++
		case open >= 0 && c == line[open]:
			open = -1
		case open >= 0:
		case c == '"' || c == '\'':
			open = i
		case c == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t'):
			return -1
		}
	}
	return open
}
