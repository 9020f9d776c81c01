package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/code"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

const (
	// maxCodeReads bounds the runs of a script whose code is read.
	maxCodeReads = 50
	// minCoresToReadCode keeps a note about one spare core from showing at each submission.
	minCoresToReadCode = 4
)

var unreadCode = &code.Model{}

// modelOf returns what a run's Python, R, Julia or MATLAB code does. For any other run it knows nothing.
func (s *analysis) modelOf(run script.Run) *code.Model {
	if m := s.models[run.Call]; m != nil {
		return m
	}
	entry, ok := s.EntryOf(run)
	if !ok {
		return unreadCode
	}
	if len(s.models) == maxCodeReads {
		s.reachLimit("the code of only the first %d programs was read", maxCodeReads)
		return unreadCode
	}
	if s.models == nil {
		s.models = map[int]*code.Model{}
	}
	m := s.ReadCode(run, entry, code.Program{Env: s.variablesOf(run), GPUs: s.gpusSeenBy(run), Budget: &s.codeBudget})
	if s.codeBudget.IsSpent() {
		s.reachLimit("only the first %d steps of the called code were followed", code.MaxSteps)
	}
	s.models[run.Call] = m
	return m
}

// variablesOf also says that a launcher's variables are unset, where nothing may have set them.
func (s *analysis) variablesOf(run script.Run) map[string]string {
	known := s.KnownVariables(run)
	// Some sites' containers get them from Slurm's.
	isPlainSrun := run.Launch != nil && run.Launch.Name == "srun" && !run.Enclosed && !s.runsInContainer()
	isPlainStart := s.Launcher(run) == nil && (run.Launch == nil || isPlainSrun)
	if isPlainStart && !s.Mentions("RANK", "WORLD_SIZE") && !slices.ContainsFunc(s.Trace.Calls, sourcesUnknownFile) {
		for _, name := range []string{"RANK", "LOCAL_RANK", "WORLD_SIZE"} {
			known[name] = s.env[name]
		}
	}
	return known
}

// gpusPerNode is 0 where that is unknown.
func (s *analysis) gpusPerNode() int {
	if nodes := s.Request.NodeCount(); nodes > 0 && s.Request.GPUs%nodes == 0 {
		return max(s.Request.GPUs/nodes, 0)
	}
	return 0
}

// gpusSeenBy returns how many GPUs one process of a run sees, or -1 if that is unknown.
func (s *analysis) gpusSeenBy(run script.Run) int {
	if s.hasNoGPU() {
		return 0
	}
	mayBeBound := run.Launch != nil && (s.Has("gpus-per-task", "gpu-bind", "ntasks-per-gpu", "tres-per-task") || s.Mentions("--gpu", "--gres"))
	if s.gpusPerNode() == 0 || mayBeBound || s.Mentions(script.GPUsVariable+"=") {
		return -1
	}
	return s.gpusPerNode()
}

// codeMentions reports whether a word stands in a run's code, outside its comments. It is for
// code that was not understood whole, and only ever a reason to stay silent.
func (s *analysis) codeMentions(run script.Run, words ...string) bool {
	entry, ok := s.EntryOf(run)
	if !ok {
		return s.otherCodeMentions(run, words...)
	}
	return slices.ContainsFunc(s.modelOf(run).Files, func(file code.File) bool {
		return containsAny(file.Text, words...) && containsAny(strings.Join(code.WithoutComments(entry.Language, file.Text), "\n"), words...)
	})
}

// otherCodeMentions is for languages that have no reader, such as Perl.
func (s *analysis) otherCodeMentions(run script.Run, words ...string) bool {
	file, ok := run.Code()
	if !ok || !run.Is(apps.Interpreter) {
		return false
	}
	content, _ := s.textOf(file, run)
	return containsAny(content, words...)
}

// workName is what its author calls a run: the file of code, or else the program.
func (s *analysis) workName(run script.Run) string {
	entry, _ := s.EntryOf(run)
	if file, ok := run.Code(); ok && entry.Name() == "" {
		return cmp.Or(file.Base(), run.Name)
	}
	return cmp.Or(entry.Name(), run.Name)
}

// threadsOfCode returns the most cores that a run's code can keep busy, where it shows that.
func (s *analysis) threadsOfCode(run script.Run) (threads script.Count, doubt, ok bool) {
	if !run.Is(apps.Interpreter) || s.Request.Cores < minCoresToReadCode {
		return threads, false, false
	}
	m := s.modelOf(run)
	widest, isBounded := m.Widest()
	switch {
	case !isBounded, m.OnlyDefinesWorkers, s.Mentions("MC_CORES") || s.env["MC_CORES"] != "":
		return threads, false, false
	case run.Name == "julia":
		return s.threadsOfJulia(run, m)
	case run.Threads.By != "" && run.Threads.By != script.OpenMPVariable:
		return threads, false, false // The flag knows better.
	case widest.N <= 1:
		return script.Count{N: 1, Known: true}, false, true
	}
	threads = script.Count{N: widest.N, Known: true, By: s.workersName(widest)}
	threads.Word.Span = widest.At
	return threads, false, true
}

// threadsOfJulia has a doubt where the code asks for no threads, since a product of matrices takes those of BLAS.
func (s *analysis) threadsOfJulia(run script.Run, m *code.Model) (threads script.Count, doubt, ok bool) {
	_, hasProcesses := script.Flag(run.Args, "-p", "--procs", "--machine-file")
	if hasProcesses || len(m.Workers) > 0 {
		return threads, false, false
	}
	threads, isSet := script.Flag(run.Args, "-t", "--threads")
	if word, inherits := s.Trace.Calls[run.Call].Env[script.JuliaVariable]; inherits && !isSet {
		threads, isSet = script.CountOf(script.JuliaVariable, word), true
	}
	if isSet {
		return threads, false, threads.Known
	}
	return script.Count{N: 1, Known: true}, !strings.HasPrefix(m.JuliaThreads.What, "@"), s.env[script.JuliaVariable] == ""
}

// workersName says how code starts its workers, as in "DataLoader with num_workers=16".
func (s *analysis) workersName(w code.Workers) string {
	name := w.What
	switch {
	case strings.HasPrefix(w.Setting, "-"):
		name = fmt.Sprintf("%s with %s %d", w.What, w.Setting, w.N)
	case w.Setting != "":
		name = fmt.Sprintf("%s with %s=%d", w.What, w.Setting, w.N)
	case strings.HasSuffix(w.What, "_NUM_THREADS"):
		name = fmt.Sprintf("%s=%d", w.What, w.N)
	default:
		name += fmt.Sprintf("(%d)", w.N)
	}
	if w.Use.Line != w.At.Line {
		name += " on " + s.lineName(w.Use.Line)
	}
	return name
}

var optionDefinition = text.Pattern(`(?:add_argument|option)\(.*?["'](--[\w-]+)["']`)

// workersFix says how to take the count from the job, in the language of the place where it is set.
func (s *analysis) workersFix(run script.Run, w code.Workers) string {
	entry, _ := s.EntryOf(run)
	variable := s.coresVariable("")
	file := s.Called.At(w.At.Line)
	option := optionDefinition().FindStringSubmatch(s.lineStart(w.At.Line))
	switch {
	case w.Setting == "chains":
		return "run as many chains at once as the job has cores"
	case strings.HasPrefix(w.Setting, "-"), slices.ContainsFunc(entry.Args, func(arg shell.Word) bool { return arg.Source.Line == w.At.Line }):
		return "write " + variable + " here"
	case option != nil:
		return fmt.Sprintf("give %s the option %s %s", s.workName(run), option[1], variable)
	case file != nil && code.LanguageOf(file.Path) == "":
		return "make this number fit the job's cores"
	case entry.Language == code.Python:
		return "take the number from the job, with len(os.sched_getaffinity(0))"
	case entry.Language == code.R:
		return fmt.Sprintf(`take the number from the job, with as.integer(Sys.getenv("%s"))`, variable[1:])
	}
	return "take the number from the job's variable " + variable[1:]
}
