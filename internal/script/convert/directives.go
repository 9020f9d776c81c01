package convert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// notConverted starts the comment that keeps what was not carried over.
const notConverted = "# not converted: "

func (c *converter) convertDirectives() {
	c.convertLayout()
	for _, convert := range []func(){
		c.convertName, c.convertTime, c.convertQueue, c.convertAccount, c.convertArray, c.convertLogs, c.convertFolder,
		c.convertMail, c.convertDependencies, c.convertExport, c.convertSwitches, c.convertBegin,
	} {
		convert()
	}
	byPlace := func(a, b directive.Option) int {
		return cmp.Or(a.Span.Line-b.Span.Line, a.Span.Start-b.Span.Start, cmp.Compare(a.Name, b.Name))
	}
	for _, o := range slices.SortedFunc(maps.Values(c.options), byPlace) {
		c.convertOther(o)
	}
}

// take returns the first of the named options that the script has, and marks them all as dealt with.
func (c *converter) take(names ...string) (first directive.Option, found bool) {
	for _, name := range slices.Backward(names) {
		if o, ok := c.options[name]; ok {
			first, found = o, true
			c.settle(o)
		}
		delete(c.options, name)
	}
	return first, found
}

// settle records that an option's line had an effect, even if no new line stands for it.
func (c *converter) settle(o directive.Option) {
	if first := c.startOf(o.Span.Line); c.written[first] == nil {
		c.written[first] = []string{}
	}
}

// write adds a directive in place of an old line, or with line 0 after the last.
func (c *converter) write(line int, option string) {
	first := c.startOf(line)
	c.written[first] = append(c.written[first], c.to.Marker()+" "+option)
}

// writeValue adds an option, in the spelling of the target.
func (c *converter) writeValue(line int, slurm, qsub, value string) {
	c.write(line, c.spelling(slurm+"=", qsub)+c.quote(value))
}

func (c *converter) spelling(slurm, qsub string) string {
	if c.to == directive.Slurm {
		return slurm
	}
	return qsub
}

var needsQuotes = text.Pattern(`[\s"'#\\]`)

func (c *converter) quote(value string) string {
	switch {
	case !needsQuotes().MatchString(value) && value != "":
		return value
	case c.to == directive.Slurm:
		return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(value) + `"`
	}
	return `"` + strings.ReplaceAll(value, `"`, `"'"'"`) + `"`
}

// spelled returns an option as it would stand alone in a directive of the old scheduler.
func (c *converter) spelled(o directive.Option) string {
	written := o.Written
	if o.Value != "" {
		written = o.With(o.Value)
	}
	switch {
	case strings.HasPrefix(o.Name, "-W ") || o.Name == "dependency" && c.from != directive.Slurm:
		return "-W " + written
	case !strings.HasPrefix(o.Written, "-"):
		return "-l " + written
	}
	return written
}

// keep leaves an option as a comment.
func (c *converter) keep(o directive.Option) {
	first := c.startOf(o.Span.Line)
	c.written[first] = append(c.written[first], notConverted+c.from.Marker()+" "+c.spelled(o))
}

// lose is for an option without which the job is another.
func (c *converter) lose(o directive.Option, why string) {
	c.keep(o)
	c.differs(o.Span.Line, "%s is not converted: %s", text.Clip(c.spelled(o), 80), why)
}

// drop is for an option without which the job gets and does the same.
func (c *converter) drop(o directive.Option, why string) {
	c.keep(o)
	c.note(o.Span.Line, "%s is not converted: %s", text.Clip(c.spelled(o), 80), why)
}

const (
	// harmless options change neither what a job asks for nor what it computes.
	harmless = ` comment parsable quiet verbose ignore-pbs get-user-env wait-all-nodes open-mode kill-on-invalid-dep profile acctg-freq
		hint nice priority time-min keep remove checkpoint foreground x11 retry kill-delay group_list umask `
	// sharedByQsubs are written alike for PBS and Torque.
	sharedByQsubs = ` keep shell checkpoint priority user interactive x11 quiet group_list umask cput pcput file nice pvmem `
)

var reasons = map[string]string{
	"vmem":   "it limits address space, and reserves no memory; if it was meant as the job's memory, ask for that",
	"pvmem":  "it limits address space, and reserves no memory; if it was meant as the job's memory, ask for that",
	"pmem":   "under PBS it only limits each process; if it was meant as the memory for each core, ask for that",
	"signal": "no signal will come before the time limit",
}

func (c *converter) convertOther(o directive.Option) {
	name := strings.TrimPrefix(o.Name, "-W ")
	isIn := func(list string) bool { return slices.Contains(strings.Fields(list), name) }
	switch {
	case c.from != directive.Slurm && c.to != directive.Slurm && isIn(sharedByQsubs):
		flag, value, hasValue := strings.Cut(c.spelled(o), " ")
		if hasValue {
			flag += " " + c.quote(value)
		}
		c.write(o.Span.Line, flag)
	case name == "shell" && c.to == directive.Slurm:
		c.settle(o)
		c.note(o.Span.Line, "-S is not needed: Slurm takes the shell from the #! line")
	case isIn(harmless), name == "input" && (o.Value == "none" || o.Value == "/dev/null"):
		c.drop(o, "the job asks for the same without it")
	default:
		c.lose(o, cmp.Or(reasons[name], fmt.Sprintf("look in the cluster's documentation for how %s asks for it", c.to.Title())))
	}
}

// replacement returns what stands in the new script for one old directive, with its comment.
func (c *converter) replacement(first, last int) []string {
	lines, hadEffect := c.written[first]
	old := c.original[first-1]
	comment := trailingComment(c.from, c.original[last-1])
	isBare := strings.TrimSpace(strings.TrimSuffix(old[len(markerOf(c.from, old)):], comment)) == ""
	switch {
	case !hadEffect && !isBare:
		c.note(first, "not converted: this directive had no effect, as another one gives the same option")
		for _, line := range c.original[first-1 : last] {
			lines = append(lines, notConverted+line)
		}
		return lines
	case comment == "" || slices.Contains(lines, notConverted+old):
		return lines
	case c.to == directive.Slurm && len(lines) > 0:
		return slices.Concat([]string{lines[0] + comment}, lines[1:])
	}
	// PBS refuses a comment after a directive. The space keeps one such as #PBS from becoming a directive.
	return slices.Concat([]string{"# " + strings.TrimLeft(comment, "# \t")}, lines)
}

// trailingComment returns the comment after a directive, with the blanks before it.
func trailingComment(d directive.Dialect, line string) string {
	var quote byte
	for i := len(markerOf(d, line)); i < len(line); i++ {
		startsWord := i > 0 && (line[i-1] == ' ' || line[i-1] == '\t')
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '#' && startsWord:
			return line[len(strings.TrimRight(line[:i], " \t")):]
		case c == '#' && d == directive.Slurm:
			return line[i:]
		}
	}
	return ""
}
