package convert

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/text"
)

type language int

const (
	bourneShell language = iota
	cShell
	otherLanguage
)

func (c *converter) language() language {
	switch {
	case c.IsBash() || c.Interpreter == "ksh" || c.Interpreter == "zsh":
		return bourneShell
	case strings.HasSuffix(c.Interpreter, "csh"):
		return cShell
	}
	return otherLanguage
}

// stretch is the bytes of a body from start up to end.
type stretch struct{ start, end int }

// change replaces a stretch. It never adds or removes a line.
type change struct {
	stretch
	with string
}

// body is a script's text, and which of it is code.
type body struct {
	text string
	// starts holds the offset of each line.
	starts []int
	// isFixed marks the bytes that stay: comments, and scripts that this one writes for other jobs.
	isFixed []bool
	// calls are the simple commands, each as its words.
	calls [][]stretch
}

func (b *body) lineAt(offset int) int { return sort.SearchInts(b.starts, offset+1) }

func (b *body) at(s stretch) string { return b.text[s.start:s.end] }

func (b *body) fix(s stretch) {
	for i := s.start; i < min(s.end, len(b.isFixed)); i++ {
		b.isFixed[i] = true
	}
}

func (c *converter) readBody(lines []string) *body {
	b := &body{text: strings.Join(lines, "\n")}
	b.isFixed = make([]bool, len(b.text))
	offset := 0
	for _, line := range lines {
		b.starts = append(b.starts, offset)
		offset += len(line) + 1
	}
	// The trace has met the parser's limits on depth and size, so a script that it read to the end is safe to parse.
	isReadable := c.language() == bourneShell && c.Trace.Error == nil && c.Trace.ReadTo >= len(c.Lines) && len(c.Trace.Limits) == 0
	if !isReadable || !b.parse() {
		b.split(lines)
	}
	return b
}

func stretchOf(node syntax.Node) stretch {
	return stretch{int(node.Pos().Offset()), int(node.End().Offset())}
}

var holdsDirective = text.Pattern(`(?m)^\s*#(PBS|SBATCH)\s`)

func (b *body) parse() bool {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(b.text+"\n"), "")
	if err != nil {
		return false
	}
	within := func(node syntax.Node) stretch {
		s := stretchOf(node)
		return stretch{min(s.start, len(b.text)), min(max(s.start, s.end), len(b.text))}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Comment:
			b.fix(within(node))
		case *syntax.Redirect:
			if node.Hdoc != nil && holdsDirective().MatchString(b.at(within(node.Hdoc))) {
				b.fix(within(node.Hdoc))
			}
		case *syntax.CallExpr:
			var words []stretch
			for _, word := range node.Args {
				words = append(words, within(word))
			}
			b.calls = append(b.calls, words)
		}
		return true
	})
	return true
}

var wordInLine = text.Pattern("(?:\"[^\"]*\"|'[^']*'|`[^`]*`|[^\\s\"'`])+")

// split takes each line for one command, in a language that we cannot parse.
func (b *body) split(lines []string) {
	for i, line := range lines {
		var words []stretch
		for _, m := range wordInLine().FindAllStringIndex(line, -1) {
			if line[m[0]] == '#' {
				b.fix(stretch{b.starts[i] + m[0], b.starts[i] + len(line)})
				break
			}
			words = append(words, stretch{b.starts[i] + m[0], b.starts[i] + m[1]})
		}
		b.calls = append(b.calls, words)
	}
}

// with returns the lines after some changes. Of two that overlap, the first is made.
func (b *body) with(changes []change) []string {
	slices.SortStableFunc(changes, func(x, y change) int { return cmp.Compare(x.start, y.start) })
	var changed strings.Builder
	done := 0
	for _, one := range changes {
		if one.start >= done {
			changed.WriteString(b.text[done:one.start] + one.with)
			changed.WriteString(strings.Repeat(" \\\n", strings.Count(b.at(one.stretch), "\n")))
			done = one.end
		}
	}
	return strings.Split(changed.String()+b.text[done:], "\n")
}

// convertBody returns the script's lines, with all but the directives converted.
func (c *converter) convertBody() []string {
	lines := slices.Clone(c.Lines)
	for first, last := range c.directives {
		for number := first; number <= last; number++ {
			lines[number-1] = "#"
		}
	}
	for i, line := range lines {
		lines[i] = c.disarm(i+1, line)
	}
	c.keepThreads()
	for _, step := range []func(*body) []change{c.convertIdioms, c.convertLaunchers, c.renameVariables} {
		b := c.readBody(lines)
		lines = b.with(step(b))
	}
	c.noteCommands(c.readBody(lines))
	c.noteTemporaryFolder()
	c.noteCalledCode()
	return lines
}
