// Package convert rewrites a job script for another scheduler. It changes the directives and
// what the body takes from the scheduler, and keeps every other byte.
package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// Note is something that the script's owner should know of a conversion.
type Note struct {
	// Line is in the original, or 0 for the script as a whole.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Differs says that the job is not the same until a person has seen to this.
	Differs bool `json:"differs"`
}

// Result is a converted script.
type Result struct {
	From, To      directive.Dialect
	Script        string
	Before, After Request
	Notes         []Note
}

// Differs reports whether anything that matters could not be carried over.
func (r Result) Differs() bool {
	return slices.ContainsFunc(r.Notes, func(n Note) bool { return n.Differs })
}

// converter holds one conversion. Its lines are numbered as the original's.
type converter struct {
	*script.Script
	from, to directive.Dialect
	// original holds the lines as they were, while Script lacks the directives that the scheduler refuses.
	original []string
	// directives maps the first line of each directive to its last, and starts each line that continues one to its first.
	directives, starts map[int]int
	// options are those that nothing has taken yet.
	options map[string]directive.Option
	// written holds the new lines for each old directive, and under 0 those that follow the last.
	written map[int][]string
	// preamble holds the commands that go before the first of the script's own.
	preamble []string
	layout   layout
	notes    []Note
	// standIns maps a meaning to the variable that the preamble sets for it.
	standIns map[meaning]string
}

const maxSize = 1 << 20

// Script converts source. If from is "", the script shows which scheduler it is for.
func Script(source []byte, from, to directive.Dialect) (Result, error) {
	if len(source) > maxSize {
		return Result{}, fmt.Errorf("the script is larger than %s, the most that can be converted", job.Bytes(maxSize))
	}
	s, err := script.Parse(source, script.Submitted{Dialect: from})
	if err != nil {
		return Result{}, err
	}
	if len(s.Submission.Limits) > 0 {
		return Result{}, fmt.Errorf("cannot be converted: %s", s.Submission.Limits[0])
	}
	from = cmp.Or(from, dialectOf(s, to))
	if from == "" {
		return Result{}, whyNoDialect(s)
	}
	if from == to {
		asked := requestOf(directive.Read(directive.Input{Dialect: to, Lines: s.Lines}))
		already := Note{Message: "nothing was changed: this already is a script for " + to.Title()}
		return Result{From: from, To: to, Script: string(source), Before: asked, After: asked, Notes: []Note{already}}, nil
	}
	c := &converter{from: from, to: to, original: s.Lines, written: map[int][]string{}, standIns: map[meaning]string{}}
	if s.CarriageReturn.Line > 0 || s.HasBOM {
		c.note(0, "the script now has Unix line endings and no byte-order mark, as schedulers need")
	}
	if err := c.readAccepted(); err != nil {
		return Result{}, err
	}
	c.convertDirectives()
	converted := c.assemble(c.convertBody())
	if strings.HasSuffix(string(source), "\n") || s.CarriageReturn.Line > 0 {
		converted += "\n"
	}
	r := Result{From: from, To: to, Script: converted, Before: requestOf(c.Submission)}
	r.After = c.verify(r.Before, converted)
	r.Notes = c.sortedNotes()
	return r, nil
}

func (c *converter) note(line int, format string, args ...any) {
	c.notes = append(c.notes, Note{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *converter) differs(line int, format string, args ...any) {
	c.notes = append(c.notes, Note{Line: line, Message: fmt.Sprintf(format, args...), Differs: true})
}

// sortedNotes are in the order of their lines, with those on the whole script last.
func (c *converter) sortedNotes() []Note {
	const maxNotes, maxLength = 100, 400
	seen := map[Note]bool{}
	var notes []Note
	for _, n := range c.notes {
		n.Message = text.Visible(text.Clip(n.Message, maxLength))
		if !seen[n] {
			notes = append(notes, n)
		}
		seen[n] = true
	}
	last := len(c.original) + 1
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Compare(cmp.Or(a.Line, last), cmp.Or(b.Line, last)) })
	if len(notes) <= maxNotes {
		return notes
	}
	rest := Result{Notes: notes[maxNotes:]}
	return append(notes[:maxNotes], Note{Message: fmt.Sprintf("%d more notes are not shown", len(rest.Notes)), Differs: rest.Differs()})
}

// assemble joins the new directives, the preamble and the body.
func (c *converter) assemble(body []string) string {
	var lines []string
	if !strings.HasPrefix(body[0], "#!") {
		lines = c.newShebang()
	}
	groups := c.directives
	last := 0
	for first := range groups {
		last = max(last, first)
	}
	if last == 0 && strings.HasPrefix(body[0], "#!") {
		last = 1
	}
	if last == 0 {
		lines = append(lines, c.written[0]...)
	}
	// A comment straight above the first command stays with it.
	start := c.Submission.FirstCommand
	for start > max(last, groups[last])+1 && strings.HasPrefix(body[start-2], "# ") {
		start--
	}
	for number := 1; number <= len(body); number++ {
		first := number
		if number == start {
			lines = append(lines, c.preamble...)
		}
		if end, isDirective := groups[first]; isDirective {
			lines = append(lines, c.replacement(first, end)...)
			number = end
		} else {
			lines = append(lines, body[number-1])
		}
		if first == last {
			lines = append(lines, c.written[0]...)
		}
	}
	return strings.Join(lines, "\n")
}
