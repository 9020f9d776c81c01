package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var condaWithoutHook = rule{
	id: "conda-without-hook",
	why: `conda activate is a shell function that your login sets up, and a batch script does not inherit it. The command
		fails, and the job carries on in the wrong environment.`,
	bad:   "#SBATCH --time=1:00:00\nconda activate analysis\npython run.py",
	good:  "#SBATCH --time=1:00:00\neval \"$(conda shell.bash hook)\"\nconda activate analysis\npython run.py",
	check: checkConda,
}

// returnsEarly finds the test by which a .bashrc stops in a shell without a terminal.
var returnsEarly = text.Pattern(`(?s)(case \$- in|-z "\$PS1").{0,60}return.*conda`)

func checkConda(s *analysis) []Finding {
	// A login shell, which PBS always starts, may set conda up; so may any module.
	doubt := !s.isSlurm() || containsAny(s.Lines[0], " -l", " --login", " -i", " -el", " -xl") || s.Has("get-user-env") ||
		s.env["BASH_FUNC_conda%%"] != ""
	for _, call := range s.Trace.Calls {
		name := command(call)
		isConda := name == "conda" || name == "mamba" || name == "micromamba"
		verb, _ := moduleVerb(call)
		switch loaded := loadedModules(call); {
		case name == "source" || name == "." || name == "eval":
			if len(call.Args) < 2 || !strings.HasSuffix(call.Args[1].Text, "rc") && !strings.HasSuffix(call.Args[1].Text, "profile") {
				return nil
			}
			profile, read := "", false
			if file := s.pathOf(call.Args[1].Text, 0); file != "" {
				profile, read = s.disk.Read(file)
			}
			if read && !returnsEarly().MatchString(profile) {
				return nil
			}
			doubt = doubt || !read
		case verb == "restore":
			return nil
		case len(loaded) > 0:
			if slices.ContainsFunc(loaded, func(m shell.Word) bool { return !m.Known() || containsAny(m.Text, "conda", "mamba", "forge", "python") }) {
				return nil
			}
		case isConda && len(call.Args) > 1 && call.Args[1].Text == "activate":
			return []Finding{s.missingHook(call, doubt)}
		}
	}
	return nil
}

func (s *analysis) missingHook(call shell.Call, doubt bool) Finding {
	name := command(call)
	hook := `eval "$(` + name + ` shell hook -s bash)"`
	if name == "conda" {
		hook = `eval "$(conda shell.bash hook)"`
	}
	f := newFinding(noteIf(doubt || call.Conditional, Error), call.Args[0].Span,
		name+" activate needs a set-up that a batch script does not inherit", "put "+hook+" before it")
	// mamba before 2.0 has no such hook.
	if f.Severity == Error && s.startsLine(call.Args[0]) && name != "mamba" {
		return f.repairedBy(text.Span{Line: f.span.Line}, s.before(call.Args[0])+hook+"\n")
	}
	return f
}

var shortVerbs = map[string]string{"add": "load", "r": "restore", "sw": "swap", "s": "save", "del": "unload"}

// moduleVerb returns the subcommand of module or ml, and its operands.
func moduleVerb(call shell.Call) (verb string, operands []shell.Word) {
	name := command(call)
	if name != "module" && name != "ml" {
		return "", nil
	}
	operands = slices.DeleteFunc(slices.Clone(call.Args[1:]), func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-") })
	verbs := strings.Fields("load purge reset restore use unuse unload rm swap switch list avail av spider show save try-load whatis help")
	switch {
	case len(operands) == 0:
		return "list", nil
	case shortVerbs[operands[0].Text] != "":
		return shortVerbs[operands[0].Text], operands[1:]
	case name == "ml" && !slices.Contains(verbs, operands[0].Text):
		return "load", operands
	}
	return operands[0].Text, operands[1:]
}

func loadedModules(call shell.Call) []shell.Word {
	if verb, operands := moduleVerb(call); verb == "load" {
		return operands
	}
	return nil
}

var moduleLost = rule{
	id: "module-lost",
	why: `module load changes the shell that runs it. In a pipe or a subshell that change is gone at once, and a later
		module purge undoes it.`,
	bad:   "module load gcc | tee load.log\n./run",
	good:  "module load gcc > load.log\n./run",
	check: checkModulesLast,
}

func checkModulesLast(s *analysis) (findings []Finding) {
	works := map[int]bool{}
	lastIn := map[int]int{}
	for _, run := range s.Runs {
		works[run.Call] = true
		lastIn[run.Subshell] = run.Call
	}
	unused := -1
	for i, call := range s.Trace.Calls[:min(len(s.Trace.Calls), maxCallsChecked)] {
		verb, operands := moduleVerb(call)
		loads := verb == "load" && len(operands) > 0
		inSubshell := call.Subshell != 0 && call.Job == 0
		switch {
		case loads && inSubshell && lastIn[call.Subshell] < i+1 && !s.subshellContinues(i):
			findings = append(findings, newFinding(Error, call.Args[0].Span, "this loads the module in a subshell, so the rest of the script does not get it",
				"take it out of the pipe or the brackets"))
		case loads && !call.Conditional && call.Subshell == 0 && unused < 0:
			unused = i
		case verb == "purge" && unused >= 0 && !call.Conditional && call.Subshell == 0:
			if !s.loadsAgain(i, loadedModules(s.Trace.Calls[unused])[0].Text) {
				findings = append(findings, newFinding(Warning, call.Args[0].Span,
					fmt.Sprintf("this unloads the modules from %s before anything has used them", s.lineName(s.Trace.Calls[unused].Args[0].Span.Line)),
					"purge first, then load"))
			}
			unused = -1
		case works[i] || script.HasArg(call.Args, "activate"):
			unused = -1
		}
	}
	return findings
}

// subshellContinues reports whether a subshell has more commands after a call.
func (s *analysis) subshellContinues(i int) bool {
	calls := s.Trace.Calls
	if i+1 == len(calls) || calls[i+1].Subshell < calls[i].Subshell {
		return false
	}
	next, _ := moduleVerb(calls[i+1])
	return next == "" && (calls[i+1].Subshell == calls[i].Subshell || calls[i+1].Pipeline != calls[i].Pipeline && calls[i].Pipeline == 0)
}

func (s *analysis) loadsAgain(after int, module string) bool {
	name, _, _ := strings.Cut(module, "/")
	return slices.ContainsFunc(s.Trace.Calls[after:min(after+100, len(s.Trace.Calls))], func(call shell.Call) bool {
		return slices.ContainsFunc(loadedModules(call), func(w shell.Word) bool { return strings.HasPrefix(w.Text, name) })
	})
}

var moduleUnknown = rule{
	id: "module-unknown", onMachine: true,
	why: `A module that does not exist is only a message in the log, and the job fails further down. The rule looks in
		MODULEPATH, and stops after module use or a module that opens up more.`,
	bad:   "module load gcc/99\n./run",
	good:  "module load gcc/12.2\n./run",
	check: checkModulesExist,
}

func checkModulesExist(s *analysis) (findings []Finding) {
	folders := strings.FieldsFunc(s.env["MODULEPATH"], func(r rune) bool { return r == ':' })
	if len(folders) == 0 || s.Mentions("MODULEPATH") || s.Has("clusters") {
		return nil
	}
	for _, call := range s.Trace.Calls[:min(len(s.Trace.Calls), maxCallsChecked)] {
		verb, operands := moduleVerb(call)
		if name := command(call); (name == "source" || name == ".") || slices.Contains([]string{"use", "restore", "reset", "swap", "switch"}, verb) {
			break
		}
		for _, module := range operands {
			if verb != "load" || (call.Conditional || call.Tried) && module.Known() {
				continue
			}
			files, known, others := s.findModule(folders, module.Text)
			if isFile := strings.IndexAny(module.Text, "./") == 0; isFile || !module.Known() || !known || s.extendsModulePath(files) {
				return findings
			}
			if len(files) == 0 {
				fix := "module avail lists them"
				if len(others) > 0 {
					fix = "there is " + text.Clip(strings.Join(others, ", "), 100)
				}
				findings = append(findings, newFinding(Error, module.Span, "there is no module "+text.Clip(module.Text, 60), fix))
			}
		}
	}
	return findings
}

// findModule returns the files that a name may mean, and else its other versions.
func (s *analysis) findModule(folders []string, module string) (files []string, known bool, others []string) {
	parent, leaf := path.Split(path.Clean(module))
	for _, folder := range folders {
		names, ok := s.disk.List(path.Join(folder, parent))
		if !ok {
			return nil, false, nil
		}
		for _, name := range names {
			bare := strings.TrimSuffix(name, ".lua")
			matchesVersion := strings.HasPrefix(bare, leaf) || leaf == "default" || leaf == "latest"
			switch {
			case bare == leaf || parent != "" && matchesVersion:
				files = append(files, path.Join(folder, parent, name))
			case bare == ".modulerc":
				if aliases, _ := s.disk.Read(path.Join(folder, parent, name)); strings.Contains(aliases, leaf) {
					return nil, false, nil
				}
			case parent != "" && name[0] != '.' || strings.EqualFold(bare, leaf):
				others = append(others, parent+bare)
			}
		}
	}
	return files, true, others
}

// extendsModulePath reports whether loading a module may make more modules available.
func (s *analysis) extendsModulePath(files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		if versions, _ := s.disk.List(file); len(versions) > 0 {
			for i, version := range versions {
				versions[i] = path.Join(file, version)
			}
			return s.extendsModulePath(versions)
		}
		content, read := s.disk.Read(file)
		return !read || containsAny(content, "modulepath", "module use", "load(", "module load", "depends_on", "depends-on", "inherit", "source")
	})
}

// changesPath reports whether a call may make more programs available.
func changesPath(call shell.Call) bool {
	verb, _ := moduleVerb(call)
	changers := []string{"source", ".", "eval", "alias", "spack", "use", "shopt"}
	return verb != "" || slices.Contains(changers, command(call)) || script.HasArg(call.Args, "activate")
}
