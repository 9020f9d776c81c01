package edit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

type change struct {
	span text.Span
	with string
}

// editor collects changes to a script's lines.
type editor struct {
	*script.Script
	queue   Queue
	changes map[int][]change
	added   []job.Edit
	notes   []string
	// nodes and cores are those that the memory is shared among.
	nodes, cores int
	// dropsTasks says that a launcher will start fewer copies of a program that may not use MPI.
	dropsTasks bool
	// holdsMemory says that a line about memory only keeps the total as it was.
	holdsMemory bool
}

func newEditor(s *script.Script, j job.Job) *editor {
	e := &editor{Script: s, changes: map[int][]change{}, nodes: max(s.Submission.Request.Nodes, 1), cores: max(j.CoresChosen(), 1)}
	if e.isSlurm() && len(j.Nodes) > 0 {
		e.nodes = len(j.Nodes)
	}
	return e
}

// replace overrules an earlier change to the same span, also where it puts the old text back.
func (e *editor) replace(span text.Span, with string) {
	if span.Line == 0 {
		return
	}
	changes := slices.DeleteFunc(e.changes[span.Line], func(c change) bool { return c.span == span })
	if line := e.Line(span.Line); span.Replace(line, with) != line {
		changes = append(changes, change{span, with})
	}
	e.changes[span.Line] = changes
	if len(changes) == 0 {
		delete(e.changes, span.Line)
	}
}

func (e *editor) directive(name string) (directive.Option, bool) {
	o, ok := e.Submission.Options[name]
	return o, ok && o.Origin == directive.Directive
}

// update changes an option if the script has it, and reports whether it has.
func (e *editor) update(name string, value any) bool {
	o, ok := e.directive(name)
	line := e.Line(o.ValueSpan.Line)
	if ok && o.Value == fmt.Sprint(value) {
		start, end := o.ValueSpan.In(line)
		e.replace(o.ValueSpan, line[start:end]) // with any quotes that it had
	} else if ok {
		e.replace(o.ValueSpan, fmt.Sprint(value))
	}
	return ok
}

func (e *editor) set(name string, value any) {
	if !e.update(name, value) {
		start := "#PBS -l " + name + "="
		if e.isSlurm() {
			start = "#SBATCH --" + name + "="
		}
		e.added = slices.DeleteFunc(e.added, func(earlier job.Edit) bool { return strings.HasPrefix(earlier.After, start) })
		e.added = append(e.added, job.Edit{After: fmt.Sprint(start, value)})
	}
}

func (e *editor) setTime(limit job.Seconds) {
	name := "walltime"
	if e.isSlurm() {
		name = "time"
	}
	written := clock(limit)
	e.set(name, written)
	// Slurm refuses a least time above the limit.
	if least, _ := directive.SlurmTime(e.Submission.Options["time-min"].Value); least > limit {
		e.update("time-min", written)
	}
}

func (e *editor) setCPUTime(limit job.Seconds) {
	if !e.update("-l cput", clock(limit)) {
		e.set("cput", clock(limit))
	}
}

func clock(limit job.Seconds) string {
	minutes := int(limit / 60)
	return fmt.Sprintf("%d:%02d:00", minutes/60, minutes%60)
}

func (e *editor) isSlurm() bool { return e.Submission.Dialect == directive.Slurm }

func (e *editor) edits() []job.Edit {
	var edits []job.Edit
	for _, number := range slices.Sorted(maps.Keys(e.changes)) {
		changes := e.changes[number]
		after := e.Line(number)
		slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(b.span.Start, a.span.Start) })
		for _, c := range changes {
			after = c.span.Replace(after, c.with)
		}
		if isEmptyDirective(after) {
			after = ""
		}
		edits = append(edits, job.Edit{Line: number, Before: e.Line(number), After: after})
	}
	return append(edits, e.added...)
}

func isEmptyDirective(line string) bool {
	words := strings.Fields(line)
	return len(words) > 0 && words[0] == "#SBATCH" && (len(words) == 1 || words[1][0] == '#')
}
