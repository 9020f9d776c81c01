package script

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// Run is a program that the script starts to do work, seen through any
// launcher or wrapper.
type Run struct {
	shell.Context
	// Call is the run's place in Trace.Calls.
	Call int
	// Name is the program, with its subcommand where that matters, or "".
	Name    string
	Program shell.Word
	Args    []shell.Word
	App     *apps.App
	Threads Count
	// Launch is nil for a program that the script starts directly.
	Launch *Launch
	// Enclosed is set within a container or conda environment, whose files and
	// programs are not ours.
	Enclosed bool
	// Container is nil outside one.
	Container *Container
	// Followed marks a shell whose commands are runs of their own.
	Followed bool
}

// Is reports whether the run's program is of one of the kinds.
func (r Run) Is(kinds ...apps.Kind) bool { return slices.Contains(kinds, r.App.Kind) }

// ThreadFlag returns how a listed program is told to use more threads, or "".
func (r Run) ThreadFlag() string {
	if r.Is(apps.Threaded) && len(r.App.ThreadFlags) > 0 {
		return r.App.ThreadFlags[0]
	}
	return ""
}

// Code returns the file of code that an interpreter is given, if it is given one.
func (r Run) Code() (shell.Word, bool) {
	if !r.Is(apps.Interpreter) && r.Name != "bash" && r.Name != "sh" {
		return shell.Word{}, false
	}
	if strings.Contains(r.Name, ".") && !strings.HasPrefix(r.Name, "python") {
		return r.Program, true
	}
	for _, arg := range r.Args {
		switch {
		case isPlainSwitch(arg):
		case strings.HasPrefix(arg.Text, "-") || !strings.Contains(arg.Base(), "."):
			return shell.Word{}, false
		default:
			return arg, true
		}
	}
	return shell.Word{}, false
}

// InlineCode returns the code that an interpreter is given with -c or -e. After the name
// of a script or a module, such an option is that program's own.
func (r Run) InlineCode() (string, bool) {
	var parts []string
	for args := r.ownArgs(); len(args) > 1 && (args[0].Text == "-c" || args[0].Text == "-e"); args = args[2:] {
		parts = append(parts, args[1].Text)
	}
	return strings.Join(parts, "\n"), parts != nil
}

// ReadsCodeFromInput reports whether an interpreter is given nothing else to run.
func (r Run) ReadsCodeFromInput() bool {
	args := r.ownArgs()
	return len(args) == 0 || args[0].Text == "-" || !slices.ContainsFunc(args, func(arg shell.Word) bool { return !strings.HasPrefix(arg.Text, "-") })
}

// ownArgs are an interpreter's arguments from the first that may say what it runs.
func (r Run) ownArgs() []shell.Word {
	args := r.Args
	for len(args) > 0 && isPlainSwitch(args[0]) {
		args = args[1:]
	}
	return args
}

func isPlainSwitch(arg shell.Word) bool {
	return slices.Contains([]string{"-u", "-O", "-B", "-x", "--vanilla", "--no-save", "--no-restore", "--slave", "--quiet", "--verbose"}, arg.Text)
}

var longChore = apps.App{Kind: apps.Filter}

// identify returns the work that a call does, if it does any.
func identify(call shell.Call, catalog *apps.Catalog) (Run, bool) {
	sourcesSetup := isSource(call.Args) && (shell.SetsUpEnvironment(call.Args) || isSettings(call.Args))
	if call.Hook || sourcesSetup {
		return Run{}, false
	}
	c := unwrap(call)
	run := Run{Context: call.Context, Launch: c.launch, Program: call.Args[0], Enclosed: c.enclosed, Container: c.container}
	if len(c.args) == 0 {
		_, run.App = catalog.Find("", "")
		return run, c.launch != nil
	}
	run.Program = c.args[0]
	run.Args = c.args[1:]
	run.Name, run.App = catalog.Find(run.Program.Base(), firstText(run.Args))
	if jar, ok := Flag(run.Args, "-jar"); ok && run.Name == "java" {
		if name, app := catalog.Find(jar.Word.Base(), ""); app.Kind != apps.Interpreter && name != "" {
			run.Name, run.App = name, app
		}
	}
	if file, ok := run.Code(); ok && run.Is(apps.Interpreter) && file != run.Program && path.IsAbs(file.Text) {
		// An installed tool may be started through its interpreter.
		if name, app := catalog.Find(file.Base(), ""); app.Kind == apps.Threaded && !app.Quick {
			run.Args = run.Args[slices.Index(run.Args, file)+1:]
			run.Name, run.App, run.Program = name, app, file
			run.Enclosed = true // The file need not be executable.
		}
	}
	if module, rest, ok := pythonModule(run); ok {
		run.Args = rest
		run.Name, run.App = catalog.Find(module, firstText(rest))
	}
	run = run.refined(catalog)
	if isHousekeeping(run, catalog) {
		if !call.Endless && !sleepsLong(c.args) || call.Captured {
			return run, false
		}
		run.App = &longChore
	}
	run.Threads = threadsOf(run, c.openMP)
	return run, true
}

// moduleCommands are the commands that python -m stands for.
var moduleCommands = map[string]string{
	"torch.distributed.run": "torchrun", "torch.distributed.launch": "torchrun",
	"accelerate.commands.launch": "accelerate", "deepspeed.launcher.runner": "deepspeed",
	"vllm.entrypoints.openai.api_server": "vllm serve", "vllm.entrypoints.api_server": "vllm serve",
	"pip": "pip", "venv": "virtualenv", "snakemake": "snakemake", "multiqc": "multiqc", "cutadapt": "cutadapt",
}

func pythonModule(run Run) (command string, args []shell.Word, ok bool) {
	at := slices.IndexFunc(run.Args, func(w shell.Word) bool { return w.Text != "-u" })
	if !strings.HasPrefix(run.Name, "python") || at < 0 || at+1 == len(run.Args) || run.Args[at].Text != "-m" {
		return "", nil, false
	}
	command, ok = moduleCommands[run.Args[at+1].Text]
	return command, run.Args[at+2:], ok
}

var settingsName = text.Pattern(`(?i)module|load|conda|env|setup|init|profile|vars|paths|conf|cfg|param|setting|variables|activate|rc$|func|util|helper|common|^_?lib`)

// isSettings reports whether a sourced file is named as one that does no work.
// It may still change any variable.
func isSettings(args []shell.Word) bool {
	isSites := len(args) == 2 && (isInstalled(args[1].Text) || strings.HasPrefix(args[1].Text, "/opt/")) && path.IsAbs(args[1].Text)
	return isSites || len(args) > 1 && settingsName().MatchString(args[1].Base())
}

func firstText(args []shell.Word) string {
	if len(args) == 0 {
		return ""
	}
	return args[0].Text
}

func isHousekeeping(run Run, catalog *apps.Catalog) bool {
	switch {
	case run.Captured && (run.Is(apps.Filter, apps.Serial) || run.Name == "sort"):
		return true
	case run.Captured && firstText(run.Args) == "shell.bash":
		return true
	case len(run.Args) == 1 && HasArg(run.Args, "--version", "-version", "--help", "-V"):
		return true
	case run.Name == "cat" && len(run.Args) == 1 && (run.Args[0].Variable == "PBS_NODEFILE" || run.Args[0].Variable == "0"):
		return true
	case run.Name == "find":
		return !HasArg(run.Args, "-exec", "-execdir") || HasArg(run.Args, "rm")
	case run.Name == "xargs":
		at := slices.IndexFunc(run.Args, func(w shell.Word) bool { return len(w.Text) > 1 && w.Text[0] >= 'a' && w.Text[0] <= 'z' })
		_, app := catalog.Find(firstText(run.Args[max(at, 0):]), "")
		return at >= 0 && app.Kind == apps.Chore
	}
	return run.Is(apps.Chore)
}

// sleepsLong distinguishes a sleep that holds the cores from a short pause.
func sleepsLong(args []shell.Word) bool {
	if args[0].Base() != "sleep" || len(args) < 2 || !args[1].Known() {
		return false
	}
	seconds, err := strconv.ParseFloat(strings.TrimSuffix(args[1].Text, "s"), 64)
	return err != nil || seconds >= 60
}

func threadsOf(run Run, openMP *shell.Word) Count {
	app := run.App
	if count, ok := Flag(run.Args, app.ThreadFlags...); ok {
		return count
	}
	if count, ok := namedCount(run.Args); ok && run.Is(apps.Unlisted, apps.Interpreter) {
		return count
	}
	ranks, _ := Flag(run.Args, app.RankFlags...)
	each, _ := Flag(run.Args, app.RankThreadFlags...)
	if ranks.Known && each.Known {
		each.By = ranks.By + " " + ranks.Word.Text + " " + each.By
		each.N = ranks.N * each.N
		return each
	}
	if openMP != nil && app.OpenMP {
		return CountOf(OpenMPVariable, *openMP)
	}
	isSerialTar := run.Name == "tar" && !mayCompressInParallel(run.Args)
	isPureMPI := run.Is(apps.MPI) && !app.OpenMP && len(app.ThreadFlags) == 0
	if run.Is(apps.Serial, apps.Filter) || isSerialTar || isPureMPI {
		return Count{N: 1, Known: true}
	}
	if app.DefaultThreads == 0 || mayHideFlag(run.Args) {
		return Count{}
	}
	return Count{N: app.DefaultThreads, Known: true}
}

var threadsName = text.Pattern(`(?i)^(n|num|nb)?_?(threads?|cpus?|cores)$`)

// namedCount finds a count by the variable that holds it, as in "-t $THREADS",
// where we do not know the program's flags.
func namedCount(args []shell.Word) (Count, bool) {
	for i := 1; i < len(args); i++ {
		flag := args[i-1].Text
		followsFlag := strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=")
		if followsFlag && args[i].Variable != "" && threadsName().MatchString(args[i].Variable) {
			return CountOf(flag, args[i]), true
		}
	}
	return Count{}, false
}

// mayCompressInParallel is false for a tar that starts no more than gzip or bzip2.
func mayCompressInParallel(args []shell.Word) bool {
	return len(args) == 0 || !args[0].Known() || strings.ContainsAny(args[0].Text, "IJa") || slices.ContainsFunc(args, func(w shell.Word) bool {
		choosesCompressor := w.Text == "-I" || w.Text == "-J" || strings.HasPrefix(w.Text, "--use")
		return choosesCompressor || strings.HasSuffix(w.Text, "xz") || strings.Contains(w.Text, "zst")
	})
}

var optionsName = text.Pattern(`(?i)opt|arg|flag|par|thread|extra|cpu|core|proc|multi|cmd|mode|setting|conf|^[mn]?[tp]$|^[@*]?$`)

var fileName = text.Pattern(`(?i)file|dir|path|read|sample|fast[aq]|f[aq]\d?$|[bs]am|vcf|ref|genome|index|prefix|name|^in(put)?\d?$|^out(put)?$|^[rf]\d?$`)

// mayHideFlag reports whether an argument that we cannot see may be a flag and its
// number. One that follows an option is its value, and one named as a file is a file.
// One that the script has read from a list, or been given as $1, is an input too.
func mayHideFlag(args []shell.Word) bool {
	for i, arg := range args {
		afterOption := i > 0 && strings.HasPrefix(args[i-1].Text, "-")
		mayBeWords := arg.Text == shell.Unknown && !afterOption && !arg.Single
		if mayBeWords && (arg.Outside && !fileName().MatchString(arg.Variable) || optionsName().MatchString(arg.Variable)) {
			return true
		}
	}
	return false
}
