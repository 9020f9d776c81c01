package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/code"
	"jobcoach/internal/script/directive"
)

// requiredByCode returns the variables without which some code fails, and that the submitter's shell lacks.
func (s *analysis) requiredByCode() (uses []code.Evidence) {
	for _, run := range s.Runs {
		for _, use := range s.modelOf(run).Required {
			if !run.Conditional && s.env[use.What] == "" && !slices.Contains(uses, use) {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// foreignInCode finds code that needs the variable of another scheduler.
func (s *analysis) foreignInCode() (findings []Finding) {
	for _, use := range s.requiredByCode() {
		isForeign := strings.HasPrefix(use.What, s.byScheduler("PBS_", "SLURM_")) || isOtherSchedulers(use.What)
		if !isForeign || s.Mentions(use.What) {
			continue
		}
		fix := "use the variable that " + s.Dialect.Title() + " has for it"
		if name := counterpartsOf(use.What)[s.counterpartIndex()]; name != "" {
			fix = "write " + name
		}
		findings = append(findings, newFinding(Error, use.At, fmt.Sprintf("this fails, since %s does not set %s", s.Dialect.Title(), use.What), fix))
	}
	return findings
}

// indexInCode finds code that needs an array's index. An array is often asked for on the command line, which only the wrapper sees.
func (s *analysis) indexInCode() []Finding {
	index := script.IndexVariables[s.Dialect]
	if !s.opts.Submitting || s.Has("array") || !s.isAsIntended("array") || s.Mentions(index) {
		return nil
	}
	for _, use := range s.requiredByCode() {
		if use.What == index {
			return one(Error, use.At, "this fails, since the job is not an array and so has no "+index, "ask for an array, or give a default with os.environ.get")
		}
	}
	return nil
}

// unexportedInCode finds code that needs a variable which the script sets only for itself.
func (s *analysis) unexportedInCode() (findings []Finding) {
	if s.Has("export", "variables") || s.Mentions("set -a", "set -ea", "allexport", "export $", "env-file") || slices.ContainsFunc(s.Trace.Calls, sourcesUnknownFile) {
		return nil
	}
	for _, use := range s.requiredByCode() {
		if line := s.onlyPlainAssignment(use.What); line > 0 && !alwaysExported().MatchString(use.What) {
			findings = append(findings, newFinding(Warning, use.At,
				fmt.Sprintf("this fails: %s sets %s without export, so no program sees it", s.lineName(line), use.What),
				"write export "+use.What+" on that line"))
		}
	}
	return findings
}

// onlyPlainAssignment returns a line that holds just NAME=value, or 0 if the name is also written in any way but as $NAME.
func (s *analysis) onlyPlainAssignment(name string) (found int) {
	withoutReads := strings.NewReplacer("$"+name, "", "${"+name, "")
	isContinued := false
	for number, line := range s.ShellLines {
		line = strings.TrimSpace(line)
		isPlain := !isContinued && strings.HasPrefix(line, name+"=") && isOneWord(line)
		isContinued = strings.HasSuffix(line, `\`)
		switch {
		case isPlain:
			found = number
		case directive.IsCommand(line) && strings.Contains(withoutReads.Replace(line), name) && !onlyEchoes(line):
			return 0
		}
	}
	return found
}

func isOneWord(line string) bool {
	words := strings.Fields(line)
	return !strings.HasSuffix(line, `\`) && (len(words) == 1 || words[1][0] == '#')
}
