package lint

import (
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
	"jobcoach/lint/internal/disk"
)

// maxCallsChecked bounds the calls whose files are looked into.
const maxCallsChecked = 2000

// history is what the script has done to the file system before each call.
type history struct {
	// dirs holds each call's working folder, or "" where that is unknown.
	dirs []string
	// named holds, for each file name, the first call that may have made or changed it.
	named map[string]int
	// These are the first calls that do any work, that may create files of any
	// name, and that may change PATH.
	firstWork, firstCreator, firstPathChange int
	// assumeCdWorks treats a cd that may fail as successful, as it was in the run before a restart.
	assumeCdWorks bool
}

var fileCreators = strings.Fields(`cp mv ln rsync scp tar unzip git wget curl make cmake sbcast pip install
	CC bazel c++ cargo clang clang++ flang ftn go gradle hipcc javac jupyter meson mpiCC mpic++ mpifort mvn ninja nvc nvc++ nvfortran
	pdm pixi poetry rustc scons uv virtualenv`)

func (s *analysis) history() *history {
	return s.fileHistory.get(func() *history {
		h := &history{named: map[string]int{}, firstWork: maxCallsChecked, firstCreator: maxCallsChecked, firstPathChange: maxCallsChecked}
		dir := s.StartDir()
		h.assumeCdWorks = s.opts.Restarting
		for i, call := range s.Trace.Calls[:min(len(s.Trace.Calls), maxCallsChecked)] {
			h.dirs = append(h.dirs, dir)
			if changesPath(call) {
				h.firstPathChange = min(h.firstPathChange, i)
			}
			dir = h.follow(i, call, dir)
		}
		for _, run := range s.Runs {
			if !run.Is(apps.Filter) {
				h.firstWork = min(h.firstWork, run.Call)
			}
			if run.Is(apps.Opaque) || run.App.Quick && run.Is(apps.Serial) {
				h.firstCreator = min(h.firstCreator, run.Call)
			}
		}
		return h
	})
}

// follow notes what a call may touch, and returns the working folder after it.
func (h *history) follow(i int, call shell.Call, dir string) string {
	name := command(call)
	touch := func(w shell.Word, writes bool) {
		if writes && !w.Known() {
			h.firstCreator = min(h.firstCreator, i)
		}
		for part := range strings.FieldsFuncSeq(w.Text, func(r rune) bool { return r == '/' || r == '=' }) {
			if _, seen := h.named[part]; !seen {
				h.named[part] = i
			}
		}
	}
	for _, redirect := range call.Redirects {
		if redirect.Write {
			touch(redirect.Word, true)
		}
	}
	switch {
	case name == "cd" || name == "pushd":
		mayFail := call.Tried && !h.assumeCdWorks
		if mayFail || len(call.Args) != 2 || call.Context != (shell.Context{}) || call.Args[1].Text == "-" {
			return ""
		}
		return resolve(dir, call.Args[1].Text)
	case name == "popd" || sourcesUnknownFile(call):
		return ""
	case slices.Contains(fileCreators, name):
		h.firstCreator = min(h.firstCreator, i)
	}
	if name != "echo" && name != "cat" && name != "module" {
		for _, arg := range call.Args[1:] {
			touch(arg, name == "mkdir" || name == "chmod" || name == "touch")
		}
	}
	return dir
}

// sourcesUnknownFile reports whether a call sources a file that may do more than make software available.
func sourcesUnknownFile(call shell.Call) bool {
	name := command(call)
	return (name == "source" || name == ".") && !shell.SetsUpEnvironment(call.Args) && call.FollowedUntil == 0
}

// wasNamed reports whether a command before a call had a file's name among its arguments.
func (h *history) wasNamed(file string, call int) bool {
	first, named := h.named[path.Base(file)]
	return named && first < call
}

// resolve returns an absolute path, or "" if the name or the folder is unknown.
func resolve(dir, name string) string {
	switch {
	case name == "" || strings.Contains(name, shell.Unknown) || strings.Contains(name, ":"):
		return ""
	case path.IsAbs(name):
		dir = "/"
	case dir == "":
		return ""
	}
	// Past a link, .. leads elsewhere than the text suggests.
	if strings.Contains(strings.TrimLeft(name, "./"), "..") {
		return ""
	}
	return path.Join(dir, name)
}

func (s *analysis) pathOf(name string, call int) string {
	if h := s.history(); s.opts.Dir != "" && call < len(h.dirs) {
		return resolve(h.dirs[call], name)
	}
	return ""
}

func (s *analysis) exists(name string, run script.Run) bool {
	file := s.pathOf(name, run.Call)
	return file != "" && s.disk.Stat(file).State == disk.File
}

// isTouched reports whether the script, or a job before it, may have made or
// changed a file by the time of a call.
func (s *analysis) isTouched(file string, call int) bool {
	return s.Has("dependency") && !s.opts.Restarting || s.Has("-W stagein") || s.touches(file, call)
}

func (s *analysis) touches(file string, call int) bool {
	h := s.history()
	if h.wasNamed(file, call) {
		return true
	}
	return h.firstCreator < call && (h.wasNamed(path.Dir(file), call) || h.dirs[call] == "" || strings.HasPrefix(file, h.dirs[call]))
}

// textOf returns a file as a run will find it: from a here-document that wrote
// it, or from the disk if nothing changes it first.
func (s *analysis) textOf(file shell.Word, run script.Run) (string, bool) {
	if !file.Known() {
		return "", false
	}
	for _, call := range slices.Backward(s.Trace.Calls[:min(run.Call, maxCallsChecked)]) {
		writes := slices.ContainsFunc(call.Redirects, func(r shell.Redirect) bool { return r.Write && r.Word.Text == file.Text })
		here := slices.IndexFunc(call.Redirects, func(r shell.Redirect) bool { return r.Here })
		catsDocument := writes && here >= 0 && command(call) == "cat"
		if catsDocument && !call.Conditional && !strings.Contains(s.lineStart(call.Args[0].Span.Line), ">>") {
			content := call.Redirects[here].Word.Text
			return content, content != shell.Unknown
		}
		if writes || script.HasArg(call.Args, file.Text) {
			return "", false
		}
	}
	if name := s.pathOf(file.Text, run.Call); name != "" && !s.isTouched(name, run.Call) {
		return s.disk.Read(name)
	}
	return "", false
}

var nodeFolders = strings.Fields("scratch local lscratch tmp ssd nvme mnt state gpfs lustre cvmfs ramdisk jobfs dev proc sys run")

// isNodeOnly reports whether a missing path may well exist on compute nodes.
func (s *analysis) isNodeOnly(missing string) bool {
	for _, folder := range s.site.Additions.NodePaths {
		folder = path.Clean(folder) + "/"
		if strings.HasPrefix(missing+"/", folder) || strings.HasPrefix(folder, missing+"/") {
			return true
		}
	}
	parent := path.Dir(missing)
	if parent == "/" {
		return slices.ContainsFunc(nodeFolders, func(name string) bool { return strings.HasPrefix(missing[1:], name) })
	}
	own := slices.Contains([]string{"/tmp", "/var/tmp", "/dev", "/dev/shm", "/scratch", "/local", "/mnt"}, parent)
	isVirtual := strings.HasPrefix(parent, "/proc") || strings.HasPrefix(parent, "/sys") || strings.HasPrefix(parent, "/dev")
	return isVirtual || own && parent != s.opts.Dir
}

type need int

const (
	running need = iota
	// sourcing is for code, which is read like an input, but is rarely made by an earlier program.
	sourcing
	reading
	entering
	writing
)

// use is one file that a call needs.
type use struct {
	word shell.Word
	need need
}

// inputFlags name an input whichever program takes them.
var inputFlags = strings.Fields("-in -inp -input --input --config -query --readFilesIn -jar")

// namesInput is false for a list or a pattern, which the program takes apart, and for a path inside a container.
func namesInput(run script.Run, flag string, value shell.Word) bool {
	if !slices.Contains(inputFlags, flag) || !strings.Contains(value.Base(), ".") || strings.ContainsAny(value.Text, ", *?[{") {
		return false
	}
	// Some take the dotted name of a module for their settings.
	isModule := flag == "--config" && !containsAny(path.Ext(value.Text), "yaml", "yml", "json", "toml", "ini", "cfg", "conf", "txt", "py")
	return !isModule && !containsAny(run.Program.Base(), "singularity", "apptainer", "podman", "docker", ".sif")
}

// readsOperand reports whether a run is known to read the file that its ith argument names.
func readsOperand(run script.Run, i int) bool {
	arg := run.Args[i].Text
	if strings.HasPrefix(arg, "-") || i > 0 && strings.HasPrefix(run.Args[i-1].Text, "-") {
		return false
	}
	readsAll := slices.Contains([]string{"cat", "zcat", "gzip", "gunzip", "bzip2", "md5sum", "sha256sum"}, run.Name)
	isCopySource := run.Name == "cp" && i < len(run.Args)-1
	isInputFile := run.App.Input != "" && i == 0 && strings.Contains(arg, ".")
	takesFastq := strings.HasPrefix(run.Name, "bwa") || run.Name == "fastqc" || run.Name == "minimap2"
	isFastq := takesFastq && containsAny(path.Base(arg), ".fq", ".fastq")
	return readsAll || isCopySource || isInputFile || isFastq
}

func (s *analysis) usesOf(run script.Run) (uses []use) {
	if strings.Contains(run.Program.Text, "/") && !run.Enclosed {
		uses = append(uses, use{run.Program, running})
	}
	if file, ok := run.Code(); ok && file != run.Program && !run.Enclosed {
		uses = append(uses, use{file, sourcing})
	}
	likelyInput := -1
	if s.opts.Restarting && !run.Is(apps.Filter) {
		likelyInput = firstInputName(run)
	}
	for i, arg := range run.Args {
		previous := ""
		if i > 0 {
			previous = run.Args[i-1].Text
		}
		if !run.Enclosed && (readsOperand(run, i) || i == likelyInput || namesInput(run, previous, arg)) {
			uses = append(uses, use{arg, reading})
		}
	}
	if l := run.Launch; l != nil {
		if _, moves := script.Flag(l.Args, "--chdir", "-D", "-wdir", "--wdir"); moves {
			uses = slices.DeleteFunc(uses, func(u use) bool { return !path.IsAbs(u.word.Text) })
		}
	}
	return append(uses, redirectUses(s.Trace.Calls[run.Call])...)
}

var fileName = text.Pattern(`^[^-=\s][^=\s]*\.[A-Za-z][A-Za-z0-9]{0,6}$`)

// firstInputName guesses that the first argument that reads like a file is an
// input, unless it follows an option for output. It returns -1 if there is none.
func firstInputName(run script.Run) int {
	ownCode, _ := run.Code()
	for i, arg := range run.Args {
		afterOutput := i > 0 && strings.HasPrefix(run.Args[i-1].Text, "-") && containsAny(run.Args[i-1].Text, "-o", "out", "log", "save", "-m")
		if arg != ownCode && !afterOutput && fileName().MatchString(arg.Text) {
			return i
		}
	}
	return -1
}

func redirectUses(call shell.Call) (uses []use) {
	for _, redirect := range call.Redirects {
		if redirect.Write {
			uses = append(uses, use{redirect.Word, writing})
		} else if !redirect.Here {
			uses = append(uses, use{redirect.Word, reading})
		}
	}
	return uses
}
