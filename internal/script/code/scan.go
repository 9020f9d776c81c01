package code

import (
	"strings"

	"jobcoach/internal/text"
)

// scanner splits code into tokens, and drops its comments.
type scanner struct {
	language Language
	source   string
	offset   int
	// line and lineStart are those of offset.
	line, lineStart int
	tokens          []token
	// brackets counts those that are open, and indents holds the depths of Python's open blocks.
	brackets int
	indents  []int
	// comments are the ranges of bytes that hold one.
	comments [][2]int
}

func scan(language Language, source string, firstLine int) *scanner {
	s := &scanner{language: language, source: source, line: firstLine, indents: []int{0}}
	s.tokens = make([]token, 0, len(source)/5)
	s.indent()
	for s.offset < len(source) {
		s.step()
	}
	s.brackets = 0
	s.endLine()
	for range s.indents[1:] {
		s.add(dedentToken, "", s.offset)
	}
	return s
}

func (s *scanner) step() {
	rest := s.source[s.offset:]
	switch c := rest[0]; {
	case c == ' ' || c == '\t' || c == '\r' || c == '\f':
		s.offset++
	case c == '\n':
		s.endLine()
		s.advance(1)
		s.indent()
	case strings.HasPrefix(rest, "\\\n"):
		s.advance(2)
	case s.skipComment(rest):
	case c == '"' || c == '`' || c == '\'' && !s.isTranspose():
		s.quoted(s.offset, "")
	case isDigit(c) || c == '.' && len(rest) > 1 && isDigit(rest[1]):
		s.word(numberToken)
	case isLetter(c) || c == '.' && s.language == R:
		s.word(nameToken)
	default:
		s.operator(rest)
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

// advance moves over text that may hold line breaks.
func (s *scanner) advance(length int) {
	passed := s.source[s.offset : s.offset+length]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		s.line += strings.Count(passed, "\n")
		s.lineStart = s.offset + last + 1
	}
	s.offset += length
}

// add takes a token that starts on the present line and ends at offset.
func (s *scanner) add(kind tokenKind, word string, start int) {
	s.tokens = append(s.tokens, token{kind, word, text.Span{Line: s.line, Start: start - s.lineStart, End: s.offset - s.lineStart}})
}

func (s *scanner) endLine() {
	isJoined := s.language == Python && s.brackets > 0
	if !isJoined && len(s.tokens) > 0 && s.tokens[len(s.tokens)-1].kind != newlineToken {
		s.add(newlineToken, "", s.offset)
	}
}

// indent opens and closes Python's blocks, at the start of a line.
func (s *scanner) indent() {
	if s.language != Python || s.brackets > 0 {
		return
	}
	rest := s.source[s.offset:]
	body := strings.TrimLeft(rest, " \t\f")
	if body == "" || strings.IndexByte("#\n\r", body[0]) >= 0 {
		return
	}
	blanks := rest[:len(rest)-len(body)]
	depth := len(blanks) + 7*strings.Count(blanks, "\t")
	if len(s.tokens) == 0 {
		s.indents[0] = depth // Inline code is often indented as a whole.
	}
	for len(s.indents) > 1 && depth < s.indents[len(s.indents)-1] {
		s.indents = s.indents[:len(s.indents)-1]
		s.add(dedentToken, "", s.offset)
	}
	if depth > s.indents[len(s.indents)-1] {
		s.indents = append(s.indents, depth)
		s.add(indentToken, "", s.offset)
	}
}

func (s *scanner) skipComment(rest string) bool {
	var end string
	switch {
	case s.language == Julia && strings.HasPrefix(rest, "#="):
		end = "=#"
	case s.language == MATLAB && strings.HasPrefix(rest, "%{\n"):
		end = "%}"
	case s.language == MATLAB && rest[0] != '%', s.language != MATLAB && rest[0] != '#':
		return false
	}
	length := strings.IndexByte(rest, '\n')
	if end != "" {
		length = strings.Index(rest[2:], end) + 4
	}
	if length < 0 || end != "" && length < 4 {
		length = len(rest)
	}
	s.comments = append(s.comments, [2]int{s.offset, s.offset + length})
	s.advance(length)
	return true
}

// isTranspose tells Julia's and MATLAB's operator ' from a quote.
func (s *scanner) isTranspose() bool {
	if s.language != Julia && s.language != MATLAB || s.offset == 0 {
		return false
	}
	before := s.source[s.offset-1]
	return isLetter(before) || isDigit(before) || strings.IndexByte(")]}.'", before) >= 0
}

func (s *scanner) word(kind tokenKind) {
	start := s.offset
	for ; s.offset < len(s.source); s.offset++ {
		c := s.source[s.offset]
		isDot := c == '.' && (kind == numberToken || s.language == R)
		isExponent := kind == numberToken && (c == '-' || c == '+') && s.source[s.offset-1]|0x20 == 'e'
		if !isLetter(c) && !isDigit(c) && !isDot && !isExponent {
			break
		}
	}
	word := s.source[start:s.offset]
	startsString := s.offset < len(s.source) && (s.source[s.offset] == '"' || s.source[s.offset] == '\'')
	if startsString && s.language == Python && len(word) <= 2 && strings.Trim(word, "rRbBuUfF") == "" {
		s.quoted(start, word)
		return
	}
	s.add(kind, word, start)
}

// quoted reads a string from its quote on. Its token starts at start, with the prefix.
func (s *scanner) quoted(start int, prefix string) {
	rest := s.source[s.offset:]
	quote := rest[:1]
	if triple := strings.Repeat(quote, 3); s.language != R && s.language != MATLAB && strings.HasPrefix(rest, triple) {
		quote = triple
	}
	endsWithLine := len(quote) == 1 && s.language != R && (s.language != Julia || quote == "'")
	end := len(quote)
	for end < len(rest) && !strings.HasPrefix(rest[end:], quote) && (rest[end] != '\n' || !endsWithLine) {
		if rest[end] == '\\' && s.language != MATLAB {
			end++
		}
		end++
	}
	end = min(end, len(rest))
	t := token{stringToken, rest[len(quote):end], text.Span{Line: s.line, Start: start - s.lineStart}}
	if quote == "`" || strings.ContainsAny(prefix, "fF") {
		t.kind = formatToken
	}
	if strings.HasPrefix(rest[end:], quote) {
		end += len(quote)
	}
	t.at.End = s.offset + end - s.lineStart
	s.tokens = append(s.tokens, t)
	s.advance(end)
}

var longOperators = map[Language][]string{
	Python: {"**=", "//=", ">>=", "<<=", "...", "->", ":=", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "@="},
	R:      {"<<-", "->>", ":::", "::", "<-", "->", ":=", "<=", ">=", "==", "!=", "&&", "||", "|>", "**"},
}

func (s *scanner) operator(rest string) {
	length := 1
	switch c := rest[0]; {
	case c == '(' || c == '[' || c == '{':
		s.brackets++
	case c == ')' || c == ']' || c == '}':
		s.brackets = max(s.brackets-1, 0)
	case c == '%' && s.language == R:
		const maxName = 20
		length = strings.IndexByte(rest[1:min(len(rest), maxName)], '%') + 2
	case c != ',':
		for _, long := range longOperators[s.language] {
			if long[0] == c && strings.HasPrefix(rest, long) {
				length = len(long)
				break
			}
		}
	}
	if strings.Contains(rest[:length], "\n") {
		length = 1
	}
	s.offset += length
	s.add(operatorToken, rest[:length], s.offset-length)
}

// WithoutComments returns code's lines with its comments and documentation strings blanked.
func WithoutComments(language Language, source string) []string {
	s := scan(language, source, 1)
	blanked := []byte(source)
	for _, comment := range s.comments {
		blank(blanked[comment[0]:comment[1]])
	}
	lineStarts := []int{0}
	for line := range strings.Lines(source) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	for i, t := range s.tokens {
		startsStatement := i == 0 || s.tokens[i-1].kind >= newlineToken
		standsAlone := startsStatement && i+1 < len(s.tokens) && s.tokens[i+1].kind == newlineToken
		if language == Python && t.kind == stringToken && standsAlone {
			blank(blanked[lineStarts[t.at.Line-1]:][t.at.Start:t.at.End])
		}
	}
	return strings.Split(string(blanked), "\n")
}

func blank(bytes []byte) {
	for i, c := range bytes {
		if c != '\n' {
			bytes[i] = ' '
		}
	}
}
