package advice

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// WithEdits adds the lines of the job's script as they are and should be.
func WithEdits(a job.Advice, j job.Job, d job.Detail) job.Advice {
	s, err := ScriptOf(d)
	if err != nil {
		return a
	}
	return withEdits(a, j, s)
}

func withEdits(a job.Advice, j job.Job, s *script.Script) job.Advice {
	e := newEditor(s, j)
	r := s.Submission.Request
	switch {
	case a.SuggestedMem > 0:
		a.Overridden = r.Mem > 0 && r.Mem != j.Mem
		a.Instead = e.setMemoryForFewerCores(j, a.SuggestedMem, a.ForCores)
	case a.SuggestedTime > 0:
		a.Overridden = r.Time > 0 && r.Time != j.TimeLimit
		e.setTime(a.SuggestedTime)
	case a.Kind == job.Fragmented && e.isSlurm():
		e.set("nodes", a.SuggestedNodes)
		e.setNodes(a.SuggestedNodes)
		e.update("ntasks-per-node", ceilDiv(r.Ranks(), a.SuggestedNodes))
		if e.Submission.Has("mem") {
			e.setMemory(j.Mem, a.SuggestedNodes, j.Cores)
		}
	case a.SuggestedCores > 0 && a.Lately == 0 && isDecomposed(s):
		a.Instead = fmt.Sprintf("Its OpenFOAM case is split for a fixed number of ranks, so it would fail if only the request changed. "+
			"Set numberOfSubdomains in system/decomposeParDict to %d, split the case again, and ask for as many tasks.", a.SuggestedCores)
	case a.SuggestedCores > 0 && a.Lately == 0 && a.Kind != job.NodeIdle:
		a.Overridden = !r.CoresOpen && max(r.Cores, 1) != j.CoresChosen()
		e.setCores(j, a.SuggestedCores)
		if a.Kind == job.CPUSerial {
			a.Instead = unusedThreadFlag(s)
		}
		if e.dropsTasks {
			a.Instead = "That starts fewer tasks. If each has its own fixed part of the work, make them a job array instead."
		}
		if line := zeroWith(s, a.SuggestedCores); line > 0 {
			a.Instead = fmt.Sprintf("Line %d would then compute 0 or less, so change it too, or keep a core more.", line)
		}
		a.Instead = strings.TrimSpace(a.Instead + " " + cautionOnCores(a, j))
	}
	a.Edits = e.edits()
	a.Overridden = a.Overridden || len(a.Edits) > 0 && isWrapped(s)
	return a
}

// isDecomposed is true of a parallel OpenFOAM run, whose ranks are fixed in a file that we do not edit.
func isDecomposed(s *script.Script) bool {
	return slices.ContainsFunc(s.Runs, func(run script.Run) bool {
		isSolver := strings.HasSuffix(run.Name, "Foam") || run.Name == "foamRun" || run.Name == "snappyHexMesh"
		return isSolver && script.HasArg(run.Args, "-parallel") || run.Name == "runParallel" || run.Name == "decomposePar"
	})
}

func zeroWith(s *script.Script, cores int) (line int) {
	if !s.Mentions("$((") || s.Submission.Request.Tasks > 1 {
		return 0
	}
	return zeroOn(s.Under(directive.RequestOf(job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: cores})))
}

// cautionOnCores says how fewer cores could make the next run fail, or is "".
func cautionOnCores(a job.Advice, j job.Job) string {
	load, _ := j.Load()
	took := float64(j.Elapsed.Value)
	fewer := float64(a.SuggestedCores)
	switch {
	case a.Kind == job.CPUOver:
	case j.State == job.Failed:
		return "This run failed, perhaps before its main work, so go by one that finishes."
	// A mean hides a phase that used all the cores, which fewer would stretch.
	case j.State == job.Completed && a.Kind == job.CPUUnder && j.Profile == nil && j.TimeLimit > 0:
		if worst := job.Seconds(took * (1 + load/fewer*(1-fewer/float64(j.CoresChosen())))); worst > j.TimeLimit {
			return fmt.Sprintf("On fewer cores it may take longer than its limit allows, at worst %s, so raise that too.", job.Seconds(math.Ceil(float64(worst)/900)*900))
		}
	}
	return ""
}

// isWrapped is true of the script that sbatch makes up for --wrap, whose options were all on the command line.
func isWrapped(s *script.Script) bool { return strings.Contains(s.Line(2), "created by sbatch --wrap") }

// Overridden is said of such a job, since a change to its script may do nothing.
const Overridden = "Its request was not that of the script: check the options that you gave when you submitted it."

// IsOverridden reports whether a job's cores, memory or time were not those in its script.
func IsOverridden(s *script.Script, j job.Job) bool {
	r := s.Submission.Request
	return isWrapped(s) || r.Mem > 0 && r.Mem != j.Mem || r.Time > 0 && r.Time != j.TimeLimit || !r.CoresOpen && max(r.Cores, 1) != j.CoresChosen()
}

// ScriptOf reads a job's script.
func ScriptOf(d job.Detail) (*script.Script, error) {
	return script.Parse([]byte(d.Script), script.Submitted{Dialect: directive.Dialect(d.Scheduler)})
}

// Rewrite makes all the suggested changes to one script, where WithEdits makes one.
func Rewrite(s *script.Script, j job.Job, to job.Advice) []job.Edit {
	e := newEditor(s, j)
	if to.SuggestedCores > 0 && !isDecomposed(s) {
		e.setCores(j, to.SuggestedCores)
	}
	if to.SuggestedMem > 0 {
		e.setMemory(onFewerNodes(j, to.SuggestedMem, e.nodes), e.nodes, e.cores)
	}
	if to.SuggestedTime > 0 {
		e.setTime(to.SuggestedTime)
	}
	return e.edits()
}

func unusedThreadFlag(s *script.Script) string {
	for _, run := range s.Runs {
		if run.ThreadFlag() != "" && run.Threads.By == "" && run.Threads.N == 1 {
			return fmt.Sprintf("Or keep the cores and put them to work: %s on line %d uses one, unless you give it a number of threads with %s.",
				run.Name, run.Program.Span.Line, run.ThreadFlag())
		}
	}
	return ""
}

type change struct {
	span text.Span
	with string
}

// editor collects changes to a script's lines.
type editor struct {
	*script.Script
	changes map[int][]change
	added   []job.Edit
	// nodes and cores are those that the memory is shared among.
	nodes, cores int
	// dropsTasks says that a launcher will start fewer copies of a program that may not use MPI.
	dropsTasks bool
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
	minutes := int(limit / 60)
	name := "walltime"
	if e.isSlurm() {
		name = "time"
	}
	e.set(name, fmt.Sprintf("%d:%02d:00", minutes/60, minutes%60))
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
		if words := strings.Fields(after); len(words) == 1 && words[0] == "#SBATCH" || len(words) > 1 && words[0] == "#SBATCH" && words[1][0] == '#' {
			after = ""
		}
		edits = append(edits, job.Edit{Line: number, Before: e.Line(number), After: after})
	}
	return append(edits, e.added...)
}
