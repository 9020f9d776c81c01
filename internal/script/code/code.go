// Package code works out how a job's Python, R, Julia or MATLAB code uses cores and GPUs. It follows
// the code from its start with the job's arguments, and never runs it. What it cannot tell stays unknown.
package code

import (
	"path"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// Language is one that can be read.
type Language string

// The languages.
const (
	Python Language = "Python"
	R      Language = "R"
	Julia  Language = "Julia"
	MATLAB Language = "MATLAB"
)

// LanguageOf goes by a file's name, and returns "" for any other.
func LanguageOf(name string) Language {
	switch path.Ext(name) {
	case ".py":
		return Python
	case ".R", ".r", ".Rscript":
		return R
	case ".jl":
		return Julia
	case ".m":
		return MATLAB
	}
	return ""
}

// File is code, or settings that code reads.
type File struct {
	// Path is absolute, or "" for code that stands in the job's script.
	Path string
	Text string
	// FirstLine numbers the first line in every span.
	FirstLine int
}

// Files gives the other files that code leads to.
type Files interface {
	// Open takes an absolute path.
	Open(path string) (File, bool)
	// Find takes a path as the program would open it, which may hold shell.Unknown.
	Find(name string) (File, bool)
}

// Program is code as a job starts it.
type Program struct {
	Language Language
	// Main is the code, unless Module names it as python -m does.
	Main   File
	Module string
	Args   []shell.Word
	// ImportPath lists the folders that Python searches besides the code's own.
	ImportPath []string
	Files      Files
	// Env holds the variables whose value is known. An empty one is surely unset.
	Env map[string]string
	// GPUs is how many a process sees, or -1 if that is unknown.
	GPUs int
	// Budget may be shared by the programs of one job.
	Budget *Budget
}

// MaxSteps bounds the work of following code. A step is about one token.
const MaxSteps = 600_000

// Budget counts the steps that have been taken.
type Budget struct{ steps int }

// IsSpent says that some code was left unread.
func (b *Budget) IsSpent() bool { return b.steps > MaxSteps }

// allows counts the parsing of a file.
func (b *Budget) allows(file File) bool {
	b.steps += len(file.Text) / 8
	return !b.IsSpent()
}

// Evidence is a place in the code that shows something. The zero value is none.
type Evidence struct {
	// What is the call, as in "DataLoader".
	What string
	At   text.Span
}

// Found reports whether there is evidence.
func (e Evidence) Found() bool { return e.What != "" }

// Count is a number of workers or devices. At is where it is spelled out, which may be among
// the arguments or in a file of settings.
type Count struct {
	Evidence
	N     int
	Known bool
	// Use is the call that takes the number, and Setting its parameter, if it has a name.
	Use     text.Span
	Setting string
	// FromJob says that the number comes from the scheduler, and WholeNode names the call by
	// which it counts all the cores of the node.
	FromJob   bool
	WholeNode string
}

// WorkerKind says what workers do with a core.
type WorkerKind int

// The kinds of worker.
const (
	// Processes compute side by side.
	Processes WorkerKind = iota
	// Loaders prepare data for the main process.
	Loaders
	// Threads are those of a library such as OpenMP.
	Threads
)

// Workers is one place that starts some.
type Workers struct {
	Kind WorkerKind
	Count
	// MayBeUnused says that they are in a method that nothing was seen to call.
	MayBeUnused bool
}

// Trainer is a Trainer or a Fabric of Lightning's.
type Trainer struct {
	Evidence
	// Devices counts those of one node. It has no What where Lightning takes all that it sees.
	Devices, Nodes Count
}

// Model is what code does. A field that starts with May errs towards true; evidence and counts are sure.
type Model struct {
	// Read says that the main code was found.
	Read bool
	// Complete says that all the user's code that runs was followed.
	Complete bool
	// UnknownLibraries lists those in use of which nothing is known.
	UnknownLibraries []string
	// Files holds all the code that was read, the main first.
	Files []File

	Workers []Workers
	// MayUseThreads says that a library may use more cores than Workers shows, as BLAS does.
	MayUseThreads bool
	// OnlyDefinesWorkers says that the code has some in its functions, and calls no function at all.
	OnlyDefinesWorkers bool
	// JuliaThreads is where Julia code would use the threads that its command gives it.
	JuliaThreads Evidence
	// MayRunPrograms says that the code starts other programs, or processes that it does not count.
	MayRunPrograms bool
	// MayReachNodes says that the code can put work on other nodes by itself.
	MayReachNodes bool

	MayUseGPU bool
	// AsksAboutGPU says that the code looks whether it has one, as a test of the set-up does.
	AsksAboutGPU bool
	// UsesGPU is where the code itself puts work on a GPU, and NeedsGPU where it fails without one.
	UsesGPU, NeedsGPU Evidence
	// MayUseManyGPUs says that one start of the code may fill several.
	MayUseManyGPUs bool
	// GPUs is how many one start takes, where the code says so. HighestGPU is the highest that it names.
	GPUs, HighestGPU Count
	// FixedGPUs is where the code sets CUDA_VISIBLE_DEVICES to numbers, and N how many those are.
	FixedGPUs Count
	Trainer   Trainer

	// MayShareWork says that several starts of the code may each take their own part.
	MayShareWork bool
	// Spawns is where the code starts a process for each GPU by itself.
	Spawns Evidence
	// NeedsLauncher is where the code fails unless torchrun or the like has started it.
	NeedsLauncher Evidence

	// Refusal is the first of its arguments that the code refuses.
	Refusal Refusal

	// PicksFromList says that an unknown number picks from a list that is written out. PastEnd is where one of
	// the job's picks an item that its list lacks: What is the list, and N its length.
	PicksFromList bool
	PastEnd       Count
	// Sourced lists the files that R is sure to source from the folder where it starts. What is the path.
	Sourced []Evidence

	// Variables holds the names that the code reads from the environment, with "" for an unknown one.
	Variables map[string]bool
	// UnsetVariable is where the code fails for want of a scheduler's variable, which What names.
	UnsetVariable Evidence
	// Required lists places where the code fails unless it is given the variable that What names.
	Required []Evidence
	// MayDrawRandomly says that two runs may differ.
	MayDrawRandomly bool
}

// IsKnown reports whether nothing can happen that the model lacks.
func (m *Model) IsKnown() bool {
	return m.Complete && len(m.UnknownLibraries) == 0 && !m.MayRunPrograms
}

// Widest returns the place that starts the most workers, none for serial code. It is not ok
// unless that bounds the cores which the code can keep busy.
func (m *Model) Widest() (widest Workers, ok bool) {
	for _, w := range m.Workers {
		if !w.Known {
			return widest, false
		}
		if w.N > widest.N {
			widest = w
		}
	}
	return widest, m.IsKnown() && !m.MayUseThreads
}

// Read follows a program's code.
func Read(p Program) *Model {
	if p.Budget == nil {
		p.Budget = &Budget{}
	}
	if p.Language == Julia || p.Language == MATLAB {
		return readPlain(p)
	}
	e := newEvaluator(p)
	if p.Language == R {
		e.runR()
	} else {
		e.runPython()
	}
	e.runMentioned()
	e.conclude()
	e.model.Complete = e.model.Complete && !p.Budget.IsSpent()
	return e.model
}
