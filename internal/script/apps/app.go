// Package apps is what we know of programs, as data. The built-in entries are
// Go values only so that they cost nothing at start-up; sites write the same
// fields in YAML.
package apps

import (
	"errors"
	"fmt"
	"slices"

	"jobcoach/internal/job"
)

// App describes how one program, or a family of similar ones, uses a job.
type App struct {
	// Names are commands, each with its subcommand where that matters, as in
	// "bwa mem". A name may end in *. One that ends in .jar matches any jar
	// whose file name starts with it, in any case.
	Names []string `yaml:"names"`
	Kind  Kind     `yaml:"kind"`

	// ThreadFlags take a number of threads, as "-t 8", "-t8" or "-t=8". The
	// first is the one to recommend. A flag that ends in = is a prefix, as "threads=".
	ThreadFlags []string `yaml:"thread_flags"`
	// DefaultThreads is the count without a flag; 0 if the program chooses.
	DefaultThreads int `yaml:"default_threads"`
	// MaxThreads is the most that the program takes as given. Told more, it starts ThreadsAboveMax.
	MaxThreads      int `yaml:"max_threads"`
	ThreadsAboveMax int `yaml:"threads_above_max"`
	// ThreadsPerFile is the most threads that work on one input.
	ThreadsPerFile int `yaml:"threads_per_file"`
	// OpenFlags set the threads in a way that we cannot count, as a file of settings does.
	OpenFlags []string `yaml:"open_flags"`
	// SpreadFlags have the program start work on other nodes. Both kinds match the start of an argument.
	SpreadFlags []string `yaml:"spread_flags"`
	// OpenMP says that OMP_NUM_THREADS sets the count where no flag does.
	OpenMP bool `yaml:"openmp"`
	// RankFlags and RankThreadFlags give the threads as a product, where no thread
	// flag does, as -ntmpi and -ntomp do. The second alone is a lower bound.
	RankFlags       []string `yaml:"rank_flags"`
	RankThreadFlags []string `yaml:"rank_thread_flags"`
	// Quick marks a step that is short beside the work around it, such as indexing.
	Quick bool `yaml:"quick"`

	GPU GPUUse `yaml:"gpu"`
	// GPUFlags make a program need a GPU, as "-nb gpu" does.
	GPUFlags []string `yaml:"gpu_flags"`

	// MemoryFlags take the memory that the program will fill, and MemoryUnit is
	// what a bare number counts.
	MemoryFlags     []string  `yaml:"memory_flags"`
	MemoryUnit      job.Bytes `yaml:"memory_unit"`
	MemoryPerThread bool      `yaml:"memory_per_thread"`
	// MemoryIsTotal says that the flag bounds the whole program, so that it may equal the request.
	MemoryIsTotal bool `yaml:"memory_is_total"`

	// FatalFlags make this build of the program stop at once.
	FatalFlags []string `yaml:"fatal_flags"`
	// GroupFlags take a number that must divide the ranks.
	GroupFlags []string `yaml:"group_flags"`
	// Input names the format of an input file that sets cores or memory.
	Input InputFormat `yaml:"input"`

	// Manual is where the entry was checked.
	Manual string `yaml:"manual"`
}

// Check refuses an entry of a site's that could not work as meant.
func (a *App) Check() error {
	switch kinds := []Kind{Serial, Threaded, MPI, SelfLaunching, Interpreter, Filter, Chore, Opaque}; {
	case len(a.Names) == 0 || slices.Contains(a.Names, ""):
		return errors.New("an application needs names")
	case !slices.Contains(kinds, a.Kind):
		return fmt.Errorf("kind must be one of %v", kinds)
	case !slices.Contains([]GPUUse{NoGPU, MayUseGPU, NeedsGPU, NeedsOneGPU}, a.GPU):
		return errors.New("gpu must be optional, required or one, or be left out")
	case !slices.Contains([]InputFormat{"", Gaussian, ORCA, Abinit, Vina}, a.Input):
		return errors.New("input must be gaussian, orca, abinit or vina")
	case slices.Contains(slices.Concat(a.ThreadFlags, a.MemoryFlags, a.GPUFlags, a.FatalFlags, a.GroupFlags, a.RankFlags, a.RankThreadFlags), ""),
		slices.Contains(a.OpenFlags, ""), slices.Contains(a.SpreadFlags, ""):
		return errors.New("a flag is empty")
	}
	return nil
}

// Kind says how a program spreads over cores and nodes.
type Kind string

// The kinds of program.
const (
	// Serial uses one core.
	Serial Kind = "serial"
	// Threaded uses several cores of one node.
	Threaded Kind = "threaded"
	// MPI uses several cores only when a launcher starts it.
	MPI Kind = "mpi"
	// SelfLaunching starts its own ranks or workers, on any node of the job.
	SelfLaunching Kind = "self-launching"
	// Interpreter runs code that may start workers of its own.
	Interpreter Kind = "interpreter"
	// Filter runs on one core, and barely loads it within a pipeline.
	Filter Kind = "filter"
	// Chore takes next to no time, as cd and mkdir do.
	Chore Kind = "chore"
	// Opaque may start anything, anywhere.
	Opaque Kind = "opaque"
	// Unlisted is any program without an entry. It may use OpenMP, MPI or a GPU.
	Unlisted Kind = ""
)

// GPUUse says whether a program works on a GPU.
type GPUUse string

// The uses of GPUs.
const (
	// NoGPU is the default: no version of the program in common use has GPU code.
	NoGPU GPUUse = ""
	// MayUseGPU depends on the build, the input or the code that is run.
	MayUseGPU GPUUse = "optional"
	// NeedsGPU fails without one, and NeedsOneGPU also cannot use a second.
	NeedsGPU    GPUUse = "required"
	NeedsOneGPU GPUUse = "one"
)

// InputFormat is a kind of input file that we can read.
type InputFormat string

// The input formats.
const (
	Gaussian InputFormat = "gaussian"
	ORCA     InputFormat = "orca"
	Abinit   InputFormat = "abinit"
	Vina     InputFormat = "vina"
)
