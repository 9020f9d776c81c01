package convert

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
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
	for first, last := range c.directiveLines() {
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

var (
	schedulerVariable = text.Pattern(`\b(?:SLURMD?_\w+|PBS_\w+|NCPUS)\b`)
	setsNCPUS         = text.Pattern(`(?m)(?:^|;|\b(?:export|set|local|let|then)\s)\s*NCPUS\s*=|setenv\s+NCPUS`)
	usedAsNumber      = text.Pattern(`\(\(|\b(?:expr|tail|let)\s|ID: ?-?\d`)
	onlyPrints        = text.Pattern("^\\s*(?:echo|printf)\\b[^>|;&`]*$")
)

func (c *converter) renameVariables(b *body) (changes []change) {
	isOwnNCPUS := c.from != directive.PBS || setsNCPUS().MatchString(b.text)
	found := map[string]string{}
	for _, m := range schedulerVariable().FindAllStringIndex(b.text, -1) {
		at := stretch{m[0], m[1]}
		name := b.at(at)
		isForeign := strings.HasPrefix(name, "SLURM") != (c.from == directive.Slurm)
		isOwn := name == "NCPUS" && (isOwnNCPUS || strings.HasPrefix(b.text[at.end:], "="))
		if b.isFixed[at.start] || isForeign || isOwn {
			continue
		}
		number := b.lineAt(at.start)
		line := text.Clip(c.Line(number), 1000)
		renamed, isKnown := found[name]
		if !isKnown {
			renamed = c.counterpart(name)
			found[name] = renamed
		}
		// An id of qsub ends in the server's name.
		if renamed == "PBS_JOBID" && c.from == directive.Slurm && usedAsNumber().MatchString(line) {
			renamed = cmp.Or(c.variableFor(jobNumber), renamed)
		}
		if renamed == "" {
			c.noteUnset(b, at, line)
		} else {
			changes = append(changes, change{at, renamed})
		}
	}
	return changes
}

// noteUnset names a variable that has no counterpart, unless it is only being set here.
func (c *converter) noteUnset(b *body, at stretch, line string) {
	name, number := b.at(at), b.lineAt(at.start)
	switch {
	case onlyPrints().MatchString(line):
		c.note(number, "%s does not set $%s, so this prints nothing for it", c.to.Title(), name)
	case strings.HasPrefix(b.text[at.end:], "="), c.Mentions(name + "="):
	default:
		c.differs(number, "%s does not set $%s, and nothing in the request stands in for it", c.to.Title(), name)
	}
}

var (
	slurmCommand = text.Pattern(`\b(?:sbatch|salloc|squeue|scancel|scontrol|sacct|sstat|sinfo|sbcast|seff|srun)\b`)
	qsubCommand  = text.Pattern(`\b(?:qsub|qstat|qdel|qalter|qhold|qrls|pbsnodes|pbsdsh|pbs_tmrsh)\b`)
)

// noteCommands names the old scheduler's commands that are still there.
func (c *converter) noteCommands(b *body) {
	const onlyReport = " squeue sacct sstat sinfo seff qstat pbsnodes "
	pattern := qsubCommand()
	if c.from == directive.Slurm {
		pattern = slurmCommand()
	} else if c.to != directive.Slurm {
		return
	}
	for _, m := range pattern.FindAllStringIndex(b.text, -1) {
		name, number := b.text[m[0]:m[1]], b.lineAt(m[0])
		line := text.Clip(c.Line(number), 1000)
		isInName := m[0] > 0 && strings.ContainsAny(b.text[m[0]-1:m[0]], ".-") || strings.HasPrefix(b.text[m[1]:], ".")
		isMessage := onlyPrints().MatchString(line) && !strings.Contains(line, "$(")
		switch {
		case b.isFixed[m[0]] || isInName || isMessage:
		case text.InList(name, onlyReport) && strings.HasPrefix(strings.TrimSpace(line), name):
			c.note(number, "%s has no %s, so this line will only print an error", c.to.Title(), name)
		default:
			c.differs(number, "%s has no %s, and this use of it is not converted", c.to.Title(), name)
		}
	}
}

var temporaryFolder = text.Pattern(`\$\{?TMPDIR\b`)

// noteTemporaryFolder is for PBS, which gives each job a $TMPDIR of its own. Elsewhere that may be /tmp, or unset.
func (c *converter) noteTemporaryFolder() {
	at := slices.IndexFunc(c.Lines, func(line string) bool { return directive.IsCommand(line) && temporaryFolder().MatchString(line) })
	if at >= 0 && c.from == directive.PBS && !c.Mentions("TMPDIR=") {
		c.differs(at+1, "PBS gave the job a $TMPDIR of its own, and emptied it afterwards: check that the new cluster does too")
	}
}

func (c *converter) noteCalledCode() {
	index := script.IndexVariables[c.from]
	if c.hasArray() && !c.Mentions(index) {
		c.note(0, "if the code that this script calls reads $%s, change that to $%s", index, script.IndexVariables[c.to])
	}
}
