package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/code"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var missingInterpreter = rule{
	id: "missing-interpreter",
	why: `A file of Python, R or Julia is no program by itself. Given to bash, or run by its name without a #! line, it is read as
		shell code and fails at once. So does a shell script that is given to python or Rscript.`,
	bad:   "bash train.py",
	good:  "python train.py",
	check: checkInterpreters,
}

var interpreterOf = map[code.Language]string{code.Python: "python", code.R: "Rscript", code.Julia: "julia"}

func checkInterpreters(s *analysis) (findings []Finding) {
	for _, run := range s.Runs[:min(len(s.Runs), maxCallsChecked)] {
		file, hasFile := run.Code()
		if !hasFile || run.Conditional {
			continue
		}
		name := text.Clip(file.Base(), 60)
		interpreter := interpreterOf[code.LanguageOf(name)]
		isByName := file == run.Program
		switch {
		case isByName && interpreter != "" && s.lacksShebang(run):
			findings = append(findings, newFinding(Error, file.Span,
				name+" has no #! line, so it is not run as "+string(code.LanguageOf(name))+" code", "write "+interpreter+" "+s.written(file)))
		case isByName:
		case interpreter != "" && (run.Name == "bash" || run.Name == "sh"):
			findings = append(findings, newFinding(Error, run.Program.Span,
				fmt.Sprintf("%s reads %s as shell code, but it is %s", run.Name, name, code.LanguageOf(name)), "write "+interpreter+" in its place"))
		case path.Ext(name) == ".sh" && (strings.HasPrefix(run.Name, "python") || run.Name == "Rscript"):
			findings = append(findings, newFinding(Error, run.Program.Span, run.Name+" cannot run the shell script "+name, "write bash in its place"))
		}
	}
	return findings
}

// lacksShebang is false where a runner such as uv chooses the interpreter, and for a name that PATH may have.
func (s *analysis) lacksShebang(run script.Run) bool {
	call := s.Trace.Calls[run.Call]
	if run.Enclosed && run.Container == nil || !strings.Contains(run.Program.Text, "/") && run.Launch == nil {
		return false
	}
	file := s.Called.Find(run.Program, call.Dir)
	return file != nil && !strings.HasPrefix(file.Text, "#!") && !script.IsChangedBy(s.Trace.Calls[:run.Call], run.Program)
}

var variableNotExported = rule{
	id: "variable-not-exported",
	why: `A script that is called, and the code of bash -c '…', run in a new shell. That shell has only the variables that were
		exported, and takes any other for empty.`,
	bad:   "EPOCHS=10\nbash -c './train --epochs $EPOCHS'",
	good:  "export EPOCHS=10\nbash -c './train --epochs $EPOCHS'",
	check: checkExports,
}

// alwaysExported matches variables that a job is likely to inherit, which stay exported when they are set again.
var alwaysExported = text.Pattern(`^(SLURM|PBS_|CONDA|LANG|LC_|USER$|SHELL$|HOSTNAME$|PWD$|TERM$|NCPUS$|OMP_|CUDA_|WORK$|PROJECT$)|(PATH|HOME|TMPDIR|SCRATCH)$`)

func checkExports(s *analysis) (findings []Finding) {
	reported := map[string]bool{}
	for _, use := range s.Trace.Unexported {
		if reported[use.Name] || alwaysExported().MatchString(use.Name) || s.env[use.Name] != "" || s.Has("export", "variables") {
			continue
		}
		if !s.mayPassOrTest(use) {
			reported[use.Name] = true
			findings = append(findings, newFinding(Warning, use.Read,
				fmt.Sprintf("%s is empty here: %s sets it without export, and this runs in a new shell", use.Name, s.lineName(use.Set.Line)),
				"write export "+use.Name+" on that line"))
		}
	}
	return append(findings, s.unexportedInCode()...)
}

// mayPassOrTest reports whether a command hands the variable on, as env does, or the new shell only tests or prints it.
func (s *analysis) mayPassOrTest(use shell.Unexported) bool {
	calls := s.Trace.Calls
	if use.Call >= min(len(calls), maxCallsChecked) || slices.Contains([]string{"echo", "printf", "[", "test"}, command(calls[use.Call])) {
		return true
	}
	if containsAny(s.lineStart(use.Read.Line), "[ ", "case ") || s.Mentions("export "+use.Name, "ENV_"+use.Name) {
		return true
	}
	return slices.ContainsFunc(calls[:use.Call], func(call shell.Call) bool {
		return call.FollowedUntil >= use.Call && slices.ContainsFunc(call.Args, func(arg shell.Word) bool {
			return strings.Contains(arg.Text, use.Name+"=") || strings.HasPrefix(arg.Text, "--env-file")
		})
	})
}

// unsetInCode finds code that fails for want of a variable that Slurm sets only for some requests.
func (s *analysis) unsetInCode() (findings []Finding) {
	for _, run := range s.Runs {
		use := s.modelOf(run).UnsetVariable
		if options := script.SetBy[use.What]; use.Found() && len(options) > 0 && s.isAsIntended(options...) {
			findings = append(findings, newFinding(Error, use.At,
				fmt.Sprintf("this fails, since Slurm sets %s only for a job that has --%s", use.What, options[0]),
				fmt.Sprintf("add --%s to the job, or give a default with os.environ.get", options[0])))
		}
	}
	return findings
}
