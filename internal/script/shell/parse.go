package shell

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

// Limits beyond which a script is left alone rather than followed.
const (
	maxParserFrames = 5000
	maxTreeDepth    = 1000
	maxStatements   = 400_000
	// maxTokens bounds one top-level statement, whose whole tree is held in memory.
	maxTokens     = 500_000
	maxCalls      = 20_000
	maxSteps      = 2_000_000
	maxValueBytes = 4096
	maxArguments  = 4096
	maxCallDepth  = 16
	// smallScript is too short to strain the stack or the memory.
	smallScript = 16 << 10
)

var errUnreadable = errors.New("the parser cannot read this script")

// Follow traces a bash script that has Unix line endings.
func Follow(source string, opts Options) Trace {
	source = endComments(parsable(source))
	trace, err := follow(source, opts)
	if err != nil && !errors.Is(err, errUnreadable) && strings.Contains(source, "[") && declaresKeys().MatchString(source) {
		source = plainKeys(source)
		trace, err = follow(source, opts)
	}
	// The parser is stricter than bash about the text of here-documents.
	if err != nil && !errors.Is(err, errUnreadable) && strings.Contains(source, "<<") {
		if again, errAgain := follow(blankHereDocuments(source), opts); errAgain == nil {
			return again
		}
	}
	if err != nil {
		trace.Error = syntaxError(err, source)
	}
	return trace
}

// follow takes the script a line of statements at a time, as bash does, so
// that text after a final exit is never checked.
func follow(source string, opts Options) (trace Trace, err error) {
	w := newWalker(opts)
	defer func() {
		if recover() != nil {
			err = errUnreadable
		}
		w.trace.Complete = w.trace.Complete && err == nil
		w.noteFinalLimits(errors.Is(err, errUnreadable))
		trace = w.trace
	}()
	var line []*syntax.Stmt
	input := &boundedReader{Reader: strings.NewReader(source), small: len(source) < smallScript}
	statements := 0
	for stmt, parseErr := range syntax.NewParser().StmtsSeq(input) {
		statements++
		if parseErr != nil || statements > maxStatements {
			err = cmp.Or(parseErr, errUnreadable)
			break
		}
		// A here-document is read only when its whole line has been.
		if len(line) > 0 && stmt.Pos().Line() != line[0].Pos().Line() {
			w.topLevel(line)
			line = line[:0]
			input.tokens = 0
		}
		line = append(line, stmt)
	}
	w.topLevel(line)
	if err == nil && !w.tooDeep {
		w.trace.ReadTo = strings.Count(source, "\n") + 1
	}
	w.trace.Exits = w.exited
	if w.exited {
		err = nil
	}
	return w.trace, err
}

// boundedReader stops the recursive parser before it fills the memory or
// overflows the stack: those are not panics that one can recover from.
type boundedReader struct {
	io.Reader
	small  bool
	tokens int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.small {
		return r.Reader.Read(p)
	}
	var frame [1]uintptr
	if runtime.Callers(maxParserFrames, frame[:]) > 0 || r.tokens > maxTokens {
		return 0, errUnreadable
	}
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if strings.IndexByte(" \t\n;|&$'\"`(<>+-*,", c) >= 0 && (i == 0 || c > ' ' || p[i-1] > ' ') {
			r.tokens++
		}
	}
	return n, err
}

// parsable replaces bytes that bash accepts and the parser does not, one for
// one, so that positions hold.
func parsable(source string) string {
	if utf8.ValidString(source) && !slices.ContainsFunc([]string{"\x00", "\r", "\ufffd"}, func(odd string) bool { return strings.Contains(source, odd) }) {
		return source
	}
	out := []byte(source)
	for i := 0; i < len(out); {
		r, size := utf8.DecodeRune(out[i:])
		if r == utf8.RuneError || r == 0 || r == '\r' {
			copy(out[i:i+size], "???")
		}
		i += size
	}
	return string(out)
}

// endComments blanks a backslash at the end of a comment. Bash ignores it, but the
// parser joins the next line on.
func endComments(source string) string {
	if !strings.Contains(source, "\\\n") {
		return source
	}
	var ended strings.Builder
	ended.Grow(len(source))
	for line := range strings.Lines(source) {
		code, comment, _ := strings.Cut(line, "#")
		startsWord := code == "" || strings.HasSuffix(code, " ") || strings.HasSuffix(code, "\t")
		isComment := startsWord && !strings.ContainsAny(code, "'\"`\\{") &&
			strings.Count(comment, `"`)%2 == 0 && strings.Count(comment, "'")%2 == 0
		if isComment && strings.HasSuffix(comment, "\\\n") {
			line = line[:len(line)-2] + " \n"
		}
		ended.WriteString(line)
	}
	return ended.String()
}

var (
	declaresKeys = text.Pattern(`\b(declare|typeset|local) +(-\w+ +)*-\w*A`)
	arrayKey     = text.Pattern(`\[[^][\n"'(` + "`" + `]+\]\+?=|\$\{#?\w+\[[^][\n"'(@*` + "`" + `]+\]`)
)

// plainKeys overwrites the keys of arrays, such as [sample.1], which the parser reads as arithmetic.
func plainKeys(source string) string {
	return arrayKey().ReplaceAllStringFunc(source, func(use string) string {
		start := strings.IndexByte(use, '[') + 1
		end := strings.IndexByte(use, ']')
		key := strings.Repeat("0", end-start)
		if strings.Contains(use[start:end], "$") {
			key = strings.ReplaceAll(use[start:end], ".", "+") // its variables are still read
		}
		return use[:start] + key + use[end:]
	})
}

var hereDocument = text.Pattern(`(?:^|[^<])<<-?\s*['"\\]?(\w+)`)

func blankHereDocuments(source string) string {
	lines := strings.Split(source, "\n")
	delimiter := ""
	start := 0
	for i, line := range lines {
		switch {
		case delimiter == "":
			if m := hereDocument().FindStringSubmatch(line); m != nil {
				delimiter = m[1]
				start = i + 1
			}
		case strings.TrimLeft(line, "\t") == delimiter:
			for j := start; j < i; j++ {
				lines[j] = "x"
			}
			delimiter = ""
		}
	}
	return strings.Join(lines, "\n")
}

func spanOf(n syntax.Node) text.Span {
	from := n.Pos()
	to := n.End()
	span := text.Span{Line: int(from.Line()), Start: max(int(from.Col())-1, 0)}
	span.End = span.Start + int(to.Offset()) - int(from.Offset())
	return span
}
