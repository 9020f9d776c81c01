package script

import (
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script/code"
	"jobcoach/internal/script/shell"
)

// Entry is where a run's own code starts: in a file, in a module, or in the command itself.
type Entry struct {
	Language code.Language
	File     shell.Word
	Module   shell.Word
	Inline   shell.Word
	// Args are the code's, without those of the interpreter or launcher.
	Args []shell.Word
}

// Name is the file or the module, or "" for inline code.
func (e Entry) Name() string {
	if e.File.Text != "" {
		return e.File.Base()
	}
	if e.Module.Known() {
		return e.Module.Text
	}
	return ""
}

// EntryOf returns the Python, R, Julia or MATLAB code that a run starts.
func (s *Script) EntryOf(run Run) (Entry, bool) {
	var e Entry
	isPython := strings.HasPrefix(run.Name, "python") || listed("ipython pypy pypy3", run.Name)
	switch launcher := LauncherOf(run); {
	case launcher != nil:
		return launcher.Entry, launcher.Entry.Language != ""
	case code.LanguageOf(run.Name) != "":
		return Entry{Language: code.LanguageOf(run.Name), File: run.Program, Args: run.Args}, true
	case isPython, run.Name == "" && strings.Contains(strings.ToLower(run.Program.Variable), "py"):
		e = interpreterEntry(code.Python, run.Args, "-c", "-W -X")
	case run.Name == "Rscript":
		e = interpreterEntry(code.R, run.Args, "-e", "")
	case run.Name == "R":
		e = entryOfR(run.Args)
	case run.Name == "julia":
		e = interpreterEntry(code.Julia, run.Args, "-e", "-t --threads -p --procs -J --sysimage --machine-file -C")
	case run.Name == "matlab":
		command, _ := Flag(run.Args, "-batch", "-r")
		e = Entry{Language: code.MATLAB, Inline: command.Word}
	default:
		return e, false
	}
	if e.File.Text+e.Module.Text+e.Inline.Text == "" {
		e.takeInput(s.Trace.Calls[run.Call].Redirects)
	}
	return e, e.File.Text+e.Module.Text+e.Inline.Text != ""
}

func (e *Entry) takeInput(redirects []shell.Redirect) {
	for _, r := range redirects {
		if r.Here {
			e.Inline = r.Word
		} else if !r.Write {
			e.File = r.Word
		}
	}
}

// interpreterEntry takes the option that gives inline code, and those that take another value.
func interpreterEntry(language code.Language, args []shell.Word, inline, valued string) Entry {
	e := Entry{Language: language}
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0].Text; {
		case arg == "-":
			e.Args = args[1:]
			return e
		case !strings.HasPrefix(arg, "-") && e.Inline.Text == "":
			e.File, e.Args = args[0], args[1:]
			return e
		case !strings.HasPrefix(arg, "-") || language == code.Python && e.Inline.Text != "":
			e.Args = args
			return e
		case len(args) == 1:
		case language == code.Python && listed("-m -um", arg):
			e.Module, e.Args = args[1], args[2:]
			return e
		case arg == inline && e.Inline.Text != "":
			args = args[1:]
			e.Inline.Text += "\n" + args[0].Text
		case arg == inline:
			args = args[1:]
			e.Inline = args[0]
		case listed(valued, arg):
			args = args[1:]
		}
	}
	return e
}

// entryOfR reads R CMD BATCH, R -f and R -e.
func entryOfR(args []shell.Word) Entry {
	e := Entry{Language: code.R}
	if inline, ok := Flag(args, "-e"); ok {
		e.Inline = inline.Word
	}
	if file, ok := Flag(args, "-f", "--file"); ok {
		e.File = file.Word
	}
	isBatch := len(args) > 2 && args[0].Text == "CMD" && args[1].Text == "BATCH"
	if at := slices.IndexFunc(args, func(w shell.Word) bool { return code.LanguageOf(w.Text) == code.R }); isBatch && at >= 0 {
		e.File = args[at]
	}
	if at := slices.IndexFunc(args, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "--args") }); at >= 0 {
		e.Args = args[at+1:]
		if args[at].Text != "--args" {
			e.Args = []shell.Word{{Text: shell.Unknown}} // several in one word
		}
	}
	return e
}

// ReadCode follows the code that a run starts. The rest of the program comes from the caller,
// but for its files and its arguments.
func (s *Script) ReadCode(run Run, entry Entry, p code.Program) *code.Model {
	call := s.Trace.Calls[run.Call]
	p.Language, p.Args = entry.Language, entry.Args
	p.Files = codeFiles{s.Called, call.Dir}
	for folder := range strings.SplitSeq(call.Dir+":"+call.Env["PYTHONPATH"].Text, ":") {
		folder = shell.Resolve(call.Dir, folder)
		if !strings.Contains(folder, shell.Unknown) {
			p.ImportPath = append(p.ImportPath, folder)
		}
	}
	p.ImportPath = slices.Compact(append(p.ImportPath, s.Called.near...))
	var isFound bool
	switch {
	case entry.File.Text != "":
		p.Main, isFound = s.fileOfCode(entry.File, run.Call)
	case entry.Module.Text != "":
		p.Module, isFound = entry.Module.Text, entry.Module.Known()
	default:
		p.Main, isFound = inlineFile(entry.Inline), entry.Inline.Text != shell.Unknown
	}
	if !isFound {
		return &code.Model{}
	}
	return code.Read(p)
}

// fileOfCode returns a file as a call will find it: from the here-document that wrote it, or from the disk.
func (s *Script) fileOfCode(name shell.Word, call int) (code.File, bool) {
	const maxCalls = 2000
	earlier := s.Trace.Calls[max(call-maxCalls, 0):call]
	for _, writer := range slices.Backward(earlier) {
		if !IsChangedBy([]shell.Call{writer}, name) {
			continue
		}
		here := slices.IndexFunc(writer.Redirects, func(r shell.Redirect) bool { return r.Here })
		appends := slices.ContainsFunc(writer.Redirects, func(r shell.Redirect) bool { return r.Keeps })
		if writer.Args[0].Text != "cat" || here < 0 || appends || writer.Conditional {
			return code.File{}, false
		}
		return inlineFile(writer.Redirects[here].Word), true
	}
	return asCode(s.Called.Find(name, s.Trace.Calls[call].Dir))
}

// inlineFile puts a name in the place of what the shell fills in.
func inlineFile(w shell.Word) code.File {
	known := strings.NewReplacer(ArrayIndex, "unknown", FirstRank, "unknown", OwnRank, "unknown", shell.Unknown, "unknown")
	return code.File{Text: known.Replace(w.Text), FirstLine: w.Source.Line}
}

// codeFiles are the called files as a program in some folder sees them.
type codeFiles struct {
	called *CalledFiles
	dir    string
}

func (f codeFiles) Open(name string) (code.File, bool) {
	if !path.IsAbs(name) {
		return code.File{}, false
	}
	return asCode(f.called.Open(name))
}

// Find allows for a program that has changed its folder.
func (f codeFiles) Find(name string) (code.File, bool) {
	file := f.called.Find(shell.Word{Text: name}, f.dir)
	if file == nil && !path.IsAbs(name) {
		file = f.called.Find(shell.Word{Text: name}, shell.Unknown)
	}
	return asCode(file)
}

func asCode(file *CalledFile) (code.File, bool) {
	if file == nil {
		return code.File{}, false
	}
	return code.File{Path: file.Path, Text: file.Text, FirstLine: file.FirstLine}, true
}

// KnownVariables returns those of a run's environment whose value is known, with "" for one that is surely unset.
func (s *Script) KnownVariables(run Run) map[string]string {
	known := map[string]string{}
	for name, value := range s.given {
		if !strings.Contains(value, shell.Unknown) && name != OpenMPVariable && !s.Mentions(name+"=") {
			known[name] = value
		}
	}
	if run.Launch != nil {
		// A step has its own counts.
		for name := range known {
			if known[name] == "" || len(run.Launch.Args) > 0 {
				delete(known, name)
			}
		}
	}
	if threads := s.Trace.Calls[run.Call].Env[OpenMPVariable]; threads.Text != "" && threads.Known() {
		known[OpenMPVariable] = threads.Text
	}
	return known
}
