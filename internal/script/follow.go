package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// followCalls has a trace go on into the shell code that the script calls.
func (s *Script) followCalls(opts *shell.Options, r directive.Request) {
	opts.Open = s.openShellCode
	if dir := s.StartDir(); dir != "" {
		opts.Known["PWD"] = dir
	}
	if len(s.how.Env) > 0 && !s.Submission.Has("export", "export-file", "variables") {
		opts.IsUnset = func(name string) bool { return s.how.Env[name] == "" && !setByOthers().MatchString(name) }
	}
	if s.Submission.Dialect != directive.Slurm {
		return
	}
	for _, name := range rankVariables {
		opts.Given[name] = FirstRank
	}
	if r.GPUs > 0 && r.NodeCount() > 0 {
		givenVariables(opts.Given).set(r.GPUs/r.NodeCount(), "SLURM_GPUS_ON_NODE")
	}
}

// setByOthers matches the variables that a scheduler, a launcher, a module or the shell may set.
var setByOthers = text.Pattern(`^(SLURM|PBS_|SGE_|LSB_|NCPUS|NSLOTS|OMP|PMI|CUDA|CONDA|BASH|HOSTNAME|E?UID|T(E)?MP)|RANK|WORLD_SIZE|SCRATCH|(ROOT|HOME|DIR|PATH)$`)

func isSource(args []shell.Word) bool { return args[0].Text == "source" || args[0].Text == "." }

func isShell(name string) bool { return listed("bash sh dash", name) }

// openShellCode returns the script or the inline code that a call runs in a shell.
func (s *Script) openShellCode(call shell.Call, earlier []shell.Call) (shell.Called, bool) {
	if isSource(call.Args) {
		if len(call.Args) < 2 || shell.SetsUpEnvironment(call.Args) {
			return shell.Called{}, false
		}
		called, ok := s.openShellFile(call, earlier, call.Args[1:], true)
		called.Sourced = true
		return called, ok
	}
	if call.Args[0].Text == "eval" {
		return s.openEval(call)
	}
	c := unwrap(call)
	if len(c.args) == 0 {
		return shell.Called{}, false
	}
	called, ok := s.openShell(call, earlier, c.args)
	if ok && c.launch != nil {
		called.Given = map[string]string{}
		for _, name := range rankVariables {
			called.Given[name] = OwnRank
		}
	}
	return called, ok
}

// openEval follows a command that was put together in a variable.
func (s *Script) openEval(call shell.Call) (shell.Called, bool) {
	if len(call.Args) < 2 || strings.HasPrefix(call.Args[1].Text, shell.Unknown) {
		return shell.Called{}, false
	}
	code := call.Args[1]
	for _, arg := range call.Args[2:] {
		code.Text += " " + arg.Text
	}
	return shell.Called{Code: code, Written: s.linesOf(code.Source), Sourced: true}, true
}

func (s *Script) openShell(call shell.Call, earlier []shell.Call, args []shell.Word) (shell.Called, bool) {
	if name := args[0]; !isShell(name.Base()) {
		mayBeScript := strings.Contains(name.Text, "/") && listed(".sh .bash .slurm .sbatch .pbs .job", path.Ext(name.Text))
		if !mayBeScript {
			return shell.Called{}, false
		}
		return s.openShellFile(call, earlier, args, false)
	}
	isInline := false
	for args = args[1:]; len(args) > 0 && strings.HasPrefix(args[0].Text, "-"); args = args[1:] {
		isShort := !strings.HasPrefix(args[0].Text, "--")
		isInline = isInline || isShort && strings.Contains(args[0].Text, "c")
		if isShort && strings.HasSuffix(args[0].Text, "o") && len(args) > 1 {
			args = args[1:]
		}
	}
	here := slices.IndexFunc(call.Redirects, func(r shell.Redirect) bool { return r.Here })
	switch {
	case len(args) == 0 && here >= 0:
		return s.inline(call.Redirects[here].Word, nil)
	case len(args) == 0:
		return shell.Called{}, false
	case isInline:
		return s.inline(args[0], args[1:])
	}
	return s.openShellFile(call, earlier, args, true)
}

func (s *Script) inline(code shell.Word, args []shell.Word) (shell.Called, bool) {
	if len(args) == 0 {
		args = []shell.Word{{Text: "bash"}}
	}
	isReadable := !strings.HasPrefix(strings.TrimSpace(code.Text), shell.Unknown)
	return shell.Called{Code: code, Written: s.linesOf(code.Source), Args: args}, isReadable
}

// linesOf returns the lines that a span runs over.
func (s *Script) linesOf(span text.Span) (lines []string) {
	const maxLines = 500
	for left := span.End; left > 0 && span.Line > 0 && len(lines) < maxLines; {
		line := s.Line(span.Line + len(lines))
		lines = append(lines, line)
		left -= len(line) + 1
	}
	return lines
}

// openShellFile takes the file's name and its arguments. Without a shell named, its #! line decides.
func (s *Script) openShellFile(call shell.Call, earlier []shell.Call, args []shell.Word, hasShell bool) (shell.Called, bool) {
	if extension := path.Ext(args[0].Text); listed(".py .R .r .jl .m .pl", extension) || IsChangedBy(earlier, args[0]) {
		return shell.Called{}, false
	}
	file := s.Called.Find(args[0], call.Dir)
	if file == nil {
		return shell.Called{}, false
	}
	if named := interpreter(file.Lines()[0]); !hasShell && named != "" && !isShell(named) {
		return shell.Called{}, false
	}
	if file.code == "" {
		file.code = strings.ToLower(withoutComments(file.Lines()))
	}
	return shell.Called{Code: shell.Word{Text: file.Text}, FirstLine: file.FirstLine, Args: withKnownPlaces(args)}, true
}

// withKnownPlaces returns nil if an argument may be any number of words, which shifts the rest.
func withKnownPlaces(args []shell.Word) []shell.Word {
	if slices.ContainsFunc(args[1:], func(arg shell.Word) bool { return arg.Text == shell.Unknown && !arg.Single && arg.Variable == "@" }) {
		return nil
	}
	return args
}

// IsChangedBy reports whether one of the calls writes or edits a file of this name, so that the disk has it stale.
func IsChangedBy(calls []shell.Call, file shell.Word) bool {
	const maxCalls = 2000
	name := file.Base()
	isNamed := func(word shell.Word) bool { return strings.HasSuffix(word.Text, name) && word.Base() == name }
	return slices.ContainsFunc(calls[max(len(calls)-maxCalls, 0):], func(call shell.Call) bool {
		last := call.Args[len(call.Args)-1]
		switch call.Args[0].Base() {
		case "sed", "perl", "patch", "tee", "wget", "curl":
			return slices.ContainsFunc(call.Args[1:], isNamed) || writesTo(call, isNamed)
		case "cp", "mv", "ln":
			return isNamed(last) && !isNamed(call.Args[max(len(call.Args)-2, 0)])
		}
		return writesTo(call, isNamed)
	})
}

func writesTo(call shell.Call, isNamed func(shell.Word) bool) bool {
	return slices.ContainsFunc(call.Redirects, func(r shell.Redirect) bool { return r.Write && isNamed(r.Word) })
}

// followedShell is a shell whose commands are listed after it. It takes no time itself.
var followedShell = apps.App{Kind: apps.Filter, Quick: true}

// addRuns adds the work of the calls from first up to end, which the shell of outer runs.
func (s *Script) addRuns(first, end int, outer *Run, catalog *apps.Catalog) {
	for i := first; i < end; i++ {
		call := s.Trace.Calls[i]
		run, isWork := identify(call, catalog)
		run.Call = i
		if outer != nil {
			run = run.within(*outer)
		}
		if call.FollowedUntil == 0 {
			if isWork {
				s.Runs = append(s.Runs, run)
			}
			continue
		}
		// A file of settings may call a site's helpers, which are no work.
		if isWork {
			if !isSource(call.Args) && call.Args[0].Text != "eval" {
				run.App, run.Threads, run.Followed = &followedShell, Count{N: 1, Known: true}, true
				s.Runs = append(s.Runs, run)
			}
			s.addRuns(i+1, call.FollowedUntil, &run, catalog)
		}
		i = call.FollowedUntil - 1
	}
}

// within gives a run the launcher and the container of the shell that starts it.
func (r Run) within(outer Run) Run {
	r.Enclosed = r.Enclosed || outer.Enclosed
	r.Container = cmp.Or(r.Container, outer.Container)
	if r.Launch == nil {
		r.Launch = outer.Launch
	} else if outer.Launch != nil {
		r.Launch.Placed = true
	}
	return r
}
