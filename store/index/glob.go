package index

import (
	"strings"
	"unicode/utf8"
)

// glob matches as a job.Filter's names do. Its regular expression is too slow for a million names.
type glob struct {
	pattern string
	// parts lie between the stars, and are nil where the pattern has a ? or no star.
	parts []string
	// literal is the longest text without a wildcard.
	literal string
}

func newGlob(pattern string) glob {
	g := glob{pattern: strings.ToLower(strings.ToValidUTF8(pattern, "?"))}
	for part := range strings.FieldsFuncSeq(g.pattern, func(r rune) bool { return r == '*' || r == '?' }) {
		if len(part) > len(g.literal) {
			g.literal = part
		}
	}
	if strings.Contains(g.pattern, "*") && !strings.Contains(g.pattern, "?") {
		g.parts = strings.Split(g.pattern, "*")
	}
	return g
}

// matches takes a name in lower case.
func (g *glob) matches(name string) bool {
	if g.parts == nil {
		return strings.Contains(name, g.literal) && matchWildcards(g.pattern, name)
	}
	last := len(g.parts) - 1
	rest, begins := strings.CutPrefix(name, g.parts[0])
	if !begins {
		return false
	}
	for _, part := range g.parts[1:last] {
		at := strings.Index(rest, part)
		if at < 0 {
			return false
		}
		rest = rest[at+len(part):]
	}
	return strings.HasSuffix(rest, g.parts[last])
}

// matchWildcards only ever goes back to the last star, so its time is at most the product of the lengths.
func matchWildcards(pattern, name string) bool {
	var afterStar, retry string
	hasStar := false
	for name != "" {
		switch {
		case strings.HasPrefix(pattern, "*"):
			pattern = pattern[1:]
			afterStar, retry, hasStar = pattern, name, true
		case strings.HasPrefix(pattern, "?"):
			pattern, name = pattern[1:], withoutFirstRune(name)
		case pattern != "" && pattern[0] == name[0]:
			pattern, name = pattern[1:], name[1:]
		case hasStar && afterStar == "":
			return true
		case hasStar:
			retry = withoutFirstRune(retry)
			pattern, name = afterStar, retry
		default:
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}

func withoutFirstRune(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[size:]
}
