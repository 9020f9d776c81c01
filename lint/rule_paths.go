package lint

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
	"jobcoach/lint/internal/disk"
)

// neededFile is a use of a file, and what is there now.
type neededFile struct {
	use
	path  string
	entry disk.Entry
}

// neededFiles leaves out whatever the script only tries, or may make first.
func (s *analysis) neededFiles() []neededFile {
	return s.fileNeeds.get(func() (needed []neededFile) {
		runs := map[int]script.Run{}
		otherFiles := s.Has("clusters") || s.runsInContainer()
		for _, run := range s.Runs[:min(len(s.Runs), maxCallsChecked)] {
			runs[run.Call] = run
		}
		for i, call := range s.Trace.Calls[:len(s.history().dirs)] {
			uses := redirectUses(call)
			switch run, isRun := runs[i]; {
			case call.Conditional || call.Tried && !s.opts.Restarting || otherFiles:
				continue
			case len(call.Args) > 1 && (command(call) == "source" || command(call) == ".") && s.isSourcedFromFolder(call.Args[1].Text, i):
				uses = append(uses, use{call.Args[1], sourcing})
			case len(call.Args) == 2 && command(call) == "cd" && call.Args[1].Text != "-":
				uses = append(uses, use{call.Args[1], entering})
			case isRun:
				uses = s.usesOf(run)
			}
			for _, u := range uses {
				if file, sure := s.lookFor(u, i); sure {
					needed = append(needed, file)
				}
			}
		}
		return needed
	})
}

// runsInContainer knows the options of plug-ins too, which are not among s.Options.
func (s *analysis) runsInContainer() bool {
	return slices.ContainsFunc(s.Lines[:cmp.Or(s.FirstCommand, len(s.Lines))], func(line string) bool {
		return strings.HasPrefix(line, "#SBATCH") && containsAny(line, "--container", "--environment", "--uenv")
	})
}

// isSourcedFromFolder is false for a bare name that bash may find on PATH, where it looks first.
func (s *analysis) isSourcedFromFolder(name string, call int) bool {
	if strings.Contains(name, "/") || !strings.Contains(name, ".") {
		return strings.Contains(name, "/")
	}
	// Before a restart the file is checked anyway: a finding only leaves the job running.
	if !s.opts.Restarting && (s.history().firstPathChange < call || s.Mentions("PATH=")) {
		return false
	}
	return !slices.ContainsFunc(filepath.SplitList(s.env["PATH"]), func(folder string) bool {
		return path.IsAbs(folder) && s.disk.Stat(path.Join(folder, name)).State == disk.File
	})
}

func (s *analysis) lookFor(u use, call int) (neededFile, bool) {
	file := neededFile{use: u, path: s.pathOf(u.word.Text, call)}
	if file.path == "" || strings.HasPrefix(file.path, "/dev/") {
		return file, false
	}
	file.entry = s.disk.Stat(file.path)
	if u.need == writing && file.entry.State == disk.Missing {
		file.path = path.Dir(file.path)
		file.entry = s.disk.Stat(file.path)
	}
	if file.entry.State == disk.Missing {
		// Programs do write lists of commands, but rarely other code.
		mayBeMade := u.need >= reading || u.need == sourcing && path.Ext(file.path) == ".sh" && !s.opts.Restarting
		madeByWork := mayBeMade && s.history().firstWork < call
		return file, !madeByWork && !s.isTouched(file.entry.At, call) && !s.isNodeOnly(file.entry.At)
	}
	return file, !s.Mentions("chmod") && !s.touches(file.path, call) || file.entry.State == disk.Forbidden
}

func (f neededFile) missing(what string) Finding {
	message := fmt.Sprintf("%s %s does not exist", what, f.path)
	if f.entry.At != f.path {
		message += ": there is no " + f.entry.At
	}
	// A whole file system that is not here may be mounted on compute nodes.
	severity := errorIf(path.Dir(f.entry.At) != "/")
	return newFinding(severity, f.word.Span, message, "check the path, and the folder that you submit from")
}

var missingProgram = rule{
	id: "missing-program", onMachine: true,
	why: `The job waits its turn and then fails at once. A command is looked for on PATH only until the script loads a
		module or an environment, and a path only if nothing before it may have built the program.`,
	bad:   "./simulate",
	good:  "./run",
	check: checkPrograms,
}

// notOnLoginPath lists commands that are built into shells, or that only compute nodes may have.
var notOnLoginPath = strings.Fields(`source . eval exec command builtin local declare typeset export time caller enable help history
	fg bg times suspend compgen complete dirs bind fc unalias print setopt spack srun aprun sbcast nvidia-smi apptainer singularity`)

func checkPrograms(s *analysis) (findings []Finding) {
	for _, file := range s.neededFiles() {
		if file.need == running && file.entry.State == disk.Missing {
			findings = append(findings, file.missing("the program"))
		}
	}
	mayHaveOtherPath := s.Mentions(" PATH=", "\nPATH=", "\tPATH=") || containsAny(s.Lines[0], " -l", "--login") || s.env["BASH_ENV"] != ""
	if mayHaveOtherPath || s.Has("clusters", "dependency") || s.runsInContainer() {
		return findings
	}
	for _, run := range s.Runs {
		name := run.Program.Text
		if run.Call >= s.history().firstPathChange {
			break
		}
		if !s.needsPathLookup(run) || !s.disk.NotOnPath(name, s.env["PATH"]) {
			continue
		}
		fix := "load its module first, or give its full path"
		if s.exists(name, run) {
			fix = "write ./" + name
		}
		message := fmt.Sprintf("%s is not on your PATH, and nothing before it loads it", text.Clip(name, 60))
		findings = append(findings, newFinding(Warning, run.Program.Span, message, fix))
	}
	return findings
}

// needsPathLookup reports whether a run is sure to need a program from the submitter's PATH,
// and no other rule explains the command.
func (s *analysis) needsPathLookup(run script.Run) bool {
	name := run.Program.Text
	isBareName := run.Program.Known() && run.Name != "" && !strings.Contains(name, "/")
	if !isBareName || run.Conditional || run.Enclosed || slices.Contains(notOnLoginPath, name) {
		return false
	}
	isLoopChore := run.Endless && run.App.Names == nil && run.Threads.N == 1
	isFunction := s.env["BASH_FUNC_"+name+"%%"] != ""
	if isLoopChore || isFunction || s.isStrayOption(run.Program) {
		return false
	}
	return !slices.ContainsFunc(s.shellTypos(), func(f Finding) bool { return f.span == run.Program.Span })
}

var missingFile = rule{
	id: "missing-file", onMachine: true,
	why: `A sourced file, script, input or folder that is not there fails the job after its wait. Files that the script or an
		earlier job may create, and paths that may exist only on compute nodes, are not reported. What R code sources counts too.`,
	bad:  "./run < inptu.txt",
	good: "./run < input.txt",
	check: func(s *analysis) (findings []Finding) {
		for _, file := range s.neededFiles() {
			if file.need != running && file.entry.State == disk.Missing {
				findings = append(findings, s.missingFileFinding(file))
			}
		}
		// The first finding at a place is the one that is kept, and these say more.
		return append(s.missingCode(), findings...)
	},
}

func (s *analysis) missingFileFinding(file neededFile) Finding {
	f := file.missing(map[need]string{sourcing: "the file", reading: "the input", entering: "the folder", writing: "the output folder"}[file.need])
	f.Fix = cmp.Or(s.besideScriptFix(file), s.nearNameFix(file), f.Fix)
	return f
}

// besideScriptFix is for a relative path that fits the script's own folder, as if the job started there.
func (s *analysis) besideScriptFix(file neededFile) string {
	folder := path.Dir(s.path)
	beside := shell.Resolve(s.opts.Dir, path.Join(folder, file.word.Text))
	if file.path != path.Join(s.opts.Dir, file.word.Text) || s.disk.Stat(beside).State != disk.File {
		return ""
	}
	return "a job starts in the folder that you submit from: submit from " + folder + ", which has this file"
}

var permissionDenied = rule{
	id: "permission-denied", onMachine: true,
	why: `A job has your rights and no more. It fails on a program without its execute bit, an input that you may not read, a
		folder on the way that you may not enter, and an output that you may not write.`,
	bad:  "./notes.sh",
	good: "bash notes.sh",
	check: func(s *analysis) (findings []Finding) {
		for _, file := range s.neededFiles() {
			if message, fix := permissionProblem(file); message != "" {
				findings = append(findings, newFinding(Error, file.word.Span, message, fix))
			}
		}
		return findings
	},
}

func permissionProblem(f neededFile) (message, fix string) {
	switch e := f.entry; {
	case e.State == disk.Forbidden || f.need == entering && e.State == disk.Folder && e.Unusable:
		return "you may not enter the folder " + e.At, "ask its owner for access, or use another path"
	case f.need == running && e.State == disk.File && e.Unusable:
		return f.path + " may not be run: it has no execute bit for you", "chmod +x " + text.ShellWord(f.path)
	case f.need == running && e.State == disk.Folder:
		return f.path + " is a folder, not a program", "check the path"
	case (f.need == sourcing || f.need == reading) && e.Unreadable:
		return "you may not read " + f.path, "ask its owner for access"
	case f.need == writing && (e.Unwritable || e.State == disk.Folder && e.Unusable):
		return "you may not write to " + f.path, "write to a folder of your own"
	}
	return "", ""
}

var logFolder = rule{
	id: "log-folder", onMachine: true,
	why: `The log is opened before the script starts, so a mkdir in the script comes too late. The job then fails, or its output
		is lost, with no log to say why. Slurm 23.02 and later make the folder themselves.`,
	bad:   "#SBATCH --output=logs/%j.out\nmkdir -p logs\n./run",
	good:  "#SBATCH --output=%j.out\n./run",
	check: checkLogFolders,
}

func checkLogFolders(s *analysis) (findings []Finding) {
	base := s.opts.Dir
	if s.Has("clusters") {
		return nil
	}
	if chdir := s.Options["chdir"]; chdir.Name != "" {
		base = s.StartDir()
		if base != "" && s.disk.Stat(base).State == disk.Missing && !s.Has("dependency") && !s.isNodeOnly(s.disk.Stat(base).At) {
			return []Finding{newFinding(Error, chdir.Span, "the job cannot start in "+base+", which does not exist", "make the folder before you submit")}
		}
	}
	logs := []directive.Option{s.Options["output"], s.Options["error"]}
	if logs[0].Name == "" && s.Given > 0 {
		logs[0] = directive.Option{Value: "log", Span: s.wholeLine(1)}
	}
	for _, o := range logs {
		folder := strings.ReplaceAll(o.Value[:strings.LastIndexByte(o.Value, '/')+1], "%u", s.env["USER"])
		if o.Value == "" || strings.ContainsAny(folder, "%$~^`\\") || strings.HasPrefix(folder, "/dev/") {
			continue
		}
		if f, ok := s.checkLogFolder(resolve(base, folder+"."), o); ok && (len(findings) == 0 || findings[0].Message != f.Message) {
			findings = append(findings, f)
		}
	}
	return findings
}

func (s *analysis) checkLogFolder(folder string, o directive.Option) (Finding, bool) {
	if folder == "" {
		return Finding{}, false
	}
	entry := s.disk.Stat(folder)
	version := s.site.Limits.SlurmVersion
	if entry.State != disk.Missing {
		message, fix := permissionProblem(neededFile{use{shell.Word{}, writing}, folder, entry})
		return newFinding(Error, o.Span, "the job's log cannot be written: "+message, fix), message != ""
	}
	if s.isSlurm() && version >= "23.02" || s.Has("dependency") || s.isNodeOnly(entry.At) {
		return Finding{}, false
	}
	f := newFinding(Error, o.Span, "the folder for the log, "+folder+", does not exist", "run mkdir -p "+text.ShellWord(folder)+" before you submit")
	if s.isSlurm() && version == "" {
		f.Severity = Warning
		f.Message += ", and Slurm before 23.02 does not make it"
	}
	// PBS copies the log there only when the job ends.
	return f, s.isSlurm() || !s.Mentions("mkdir")
}

var dependencyUnknown = rule{
	id: "dependency-unknown", onMachine: true,
	why: `Slurm takes a dependency on an id that it does not know as met, and starts the job at once. PBS accepts the job and then
		deletes it.`,
	bad:  "#SBATCH --dependency=afterok:999999\n./run",
	good: "#SBATCH --dependency=afterok:1234\n./run",
	check: func(s *analysis) []Finding {
		const maxLookups = 3
		ids := s.Dependencies()
		o := s.Options["dependency"]
		if s.opts.NoSuchJob == nil || s.Has("clusters") || len(s.Problems) > 0 {
			return nil
		}
		for _, id := range ids[:min(len(ids), maxLookups)] {
			if s.opts.NoSuchJob(id) {
				outcome := s.byScheduler("this one will not wait for it", "this one will be deleted")
				return []Finding{newFinding(Error, o.Span, fmt.Sprintf("there is no job %s, so %s", text.Clip(id, 40), outcome), "check the id")}
			}
		}
		if len(ids) > maxLookups {
			s.reachLimit("only the first %d dependencies were looked up", maxLookups)
		}
		return nil
	},
}
