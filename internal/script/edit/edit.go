// Package edit changes the lines of a job script so that it makes another request.
package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// Result is one set of edits, to be made together.
type Result struct {
	Edits []job.Edit
	// Notes say what else the owner has to see to.
	Notes []string
	// Made is the part of the request that the edits make.
	Made job.Recommended
}

// Queue is what a job's queue means for the lines that make a request.
type Queue struct {
	// MinNodes is the fewest nodes or chunks that it takes.
	MinNodes   int
	WholeNodes bool
	// MemPerCore says that its default memory comes with each core.
	MemPerCore bool
}

// Request returns the edits that turn a job's request into another.
// Fewer cores or nodes keep the job's total memory, unless that is changed too.
func Request(s *script.Script, j job.Job, to job.Recommended, queue Queue) Result {
	e := newEditor(s, j)
	e.queue = queue
	var chunksMem job.Bytes
	if e.hasUnlikeChunks() {
		to, chunksMem = e.changeUnlikeChunks(j, to)
	}
	to = e.changeGPUs(j, to)
	j.GPUs = cmp.Or(to.GPUs, j.GPUs)
	if to.Cores > 0 && isDecomposed(s) {
		e.note("Its OpenFOAM case is split for a fixed number of ranks, so it would fail if only the request changed. "+
			"Set numberOfSubdomains in system/decomposeParDict to %d, split the case again, and ask for as many tasks.", to.Cores)
		to.Cores, to.Nodes = 0, 0
	}
	switch {
	case e.keepsItsTasks(to):
		e.cores = to.Cores
		e.packOnto(j, to.Nodes)
		to.Cores = 0
	case to.Cores > 0:
		e.setCores(j, to.Cores, to.Nodes)
		e.noteFewerCores(to.Cores)
		if e.cores > to.Cores {
			e.note("The lines ask for %d cores, so that its tasks and nodes get equal shares.", e.cores)
			to.Cores = e.cores
		}
	case to.Nodes > 0 && e.isSlurm():
		e.packOnto(j, to.Nodes)
	case to.Nodes > 0:
		e.note("Ask for fewer and larger chunks, or add the line: #PBS -l place=pack")
		to.Nodes = 0
	}
	if to.Mem > 0 {
		e.setMemory(to.Mem)
	} else if e.holdsMemory {
		e.note("The line on memory keeps its %s, which would otherwise shrink with the cores.", j.Mem)
	}
	if to.Time > 0 {
		e.setTime(to.Time)
	}
	if to.CPUTime > 0 {
		e.setCPUTime(to.CPUTime)
	}
	to.Mem = cmp.Or(chunksMem, to.Mem)
	return Result{Edits: e.edits(), Notes: e.notes, Made: to}
}

// keepsItsTasks is true where the script's tasks all fit on fewer whole nodes.
func (e *editor) keepsItsTasks(to job.Recommended) bool {
	isOnFewerNodes := e.isSlurm() && e.queue.WholeNodes && to.Nodes > 0
	return isOnFewerNodes && to.Cores >= max(e.Submission.Request.Cores, 1)
}

// Apply returns the script's text after the edits. New lines follow the last directive.
func Apply(s *script.Script, edits []job.Edit) string {
	lines := slices.Clone(s.Lines)
	var added []string
	for _, edit := range edits {
		if edit.Line == 0 {
			added = append(added, edit.After)
		} else {
			lines[edit.Line-1] = edit.After
		}
	}
	return strings.Join(slices.Insert(lines, HeaderEnd(s), added...), "\n") + "\n"
}

// HeaderEnd returns the number of the line after which Apply adds lines.
func HeaderEnd(s *script.Script) (end int) {
	if strings.HasPrefix(s.Line(1), "#!") {
		end = 1
	}
	for _, option := range s.Submission.Options {
		end = max(end, option.Span.Line)
	}
	return end
}

// IsOverridden reports whether a job's cores, memory or time were not those in its script.
func IsOverridden(s *script.Script, j job.Job) bool {
	r := s.Submission.Request
	// sbatch makes up a script for --wrap, whose options were all on the command line.
	isWrapped := strings.Contains(s.Line(2), "created by sbatch --wrap")
	otherMemory := r.Mem > 0 && r.Mem != j.Mem
	otherTime := r.Time > 0 && r.Time != j.TimeLimit
	otherCores := !r.CoresOpen && max(r.Cores, 1) != j.CoresChosen()
	return isWrapped || otherMemory || otherTime || otherCores
}

// isDecomposed is true of a parallel OpenFOAM run, whose ranks are fixed in a file that we do not edit.
func isDecomposed(s *script.Script) bool {
	return slices.ContainsFunc(s.Runs, func(run script.Run) bool {
		isSolver := strings.HasSuffix(run.Name, "Foam") || run.Name == "foamRun" || run.Name == "snappyHexMesh"
		return isSolver && script.HasArg(run.Args, "-parallel") || run.Name == "runParallel" || run.Name == "decomposePar"
	})
}

func (e *editor) note(format string, args ...any) {
	e.notes = append(e.notes, fmt.Sprintf(format, args...))
}

func (e *editor) noteFewerCores(cores int) {
	zeroLine := e.lineComputingZero(cores)
	switch {
	case zeroLine > 0:
		e.note("Line %d would then compute 0 or less, so change it too, or keep a core more.", zeroLine)
	case e.dropsTasks:
		e.note("That starts fewer tasks. If each has its own fixed part of the work, make them a job array instead.")
	case cores == 1:
		e.noteUnusedThreadFlag()
	}
}

func (e *editor) lineComputingZero(cores int) int {
	if !e.Mentions("$((") || e.Submission.Request.Tasks > 1 {
		return 0
	}
	return e.Under(directive.RequestOf(job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: cores})).LineComputingZero()
}

func (e *editor) noteUnusedThreadFlag() {
	for _, run := range e.Runs {
		if run.ThreadFlag() != "" && run.Threads.By == "" && run.Threads.N == 1 {
			e.note("Or keep the cores and put them to work: %s on line %d uses one, unless you give it a number of threads with %s.",
				run.Name, run.Program.Span.Line, run.ThreadFlag())
			return
		}
	}
}
