package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var (
	plainAssignment = text.Pattern(`^\s*(?:export\s+|readonly\s+)?([A-Za-z_]\w*)=`)
	// usualVariable matches those that the shell, a login or a module sets.
	usualVariable = text.Pattern(`^(SLURM|PBS_|BASH|CONDA|EB|OMP_|CUDA|LD_|JAVA|PYTHON|R_|TMP|TEMP|HOST|USER|LOGNAME|SHELL|RANDOM|SECONDS|OPT|REPLY|IFS$)|` +
		`(HOME|ROOT|PWD|PATH|SCRATCH|WORK|WORKDIR|PROJECT|DATA|STORE)$|^_`)
)

// slipsInOwnVariables finds a variable that is empty where it is used: it is set under a slightly different name, or only later.
func (s *analysis) slipsInOwnVariables() (findings []Finding) {
	const maxLines = 2000
	if len(s.Lines) > maxLines || s.Given == 0 || !s.Trace.Complete {
		return nil
	}
	isCandidate := func(read shell.Read) bool {
		isInherited := read.AfterSource || s.env[read.Name] != "" || usualVariable().MatchString(read.Name)
		return read.Span.Line <= len(s.Lines) && !isInherited && !s.isExported(read.Name)
	}
	reads := s.reliedOn(isCandidate)
	if len(reads) == 0 {
		return nil
	}
	setOn := s.assignments()
	// A script that is given other variables at submission may be given this one too, and change it later.
	takesVariables := slices.ContainsFunc(reads, func(read shell.Read) bool { return setOn[read.Name] == 0 })
	for _, read := range reads {
		if s.isInUsage(read.Name) {
			continue
		}
		if line := setOn[read.Name]; line > 0 {
			if !takesVariables && s.isSetTooLate(read, line) {
				findings = append(findings, newFinding(Warning, read.Span,
					fmt.Sprintf("$%s is still empty here: it is set only on line %d", read.Name, line), fmt.Sprintf("move line %d above this one", line)))
			}
		} else if start := s.variableStarting(read, setOn); start != "" {
			findings = append(findings, newFinding(Warning, read.Span,
				fmt.Sprintf("nothing sets $%s, so it is empty: the shell takes the _ for part of the name", read.Name),
				fmt.Sprintf("write ${%s}%s", start, read.Name[len(start):])))
		} else if meant := s.unusedVariableLike(read.Name, setOn); meant != "" {
			findings = append(findings, newFinding(Warning, read.Span,
				fmt.Sprintf("nothing sets $%s, so it is empty; line %d sets %s, which nothing reads", read.Name, setOn[meant], meant), "write $"+meant))
		} else if s.startsPathUnset(read, reads) {
			findings = append(findings, newFinding(Warning, read.Span,
				fmt.Sprintf("nothing sets $%s, so this path starts at /", read.Name), "set it above, or export it before you submit"))
		}
	}
	return findings
}

// startsPathUnset is true of a folder in a variable that nothing gives the job. Only a submission shows all that
// is given. Otherwise it must be the one such variable, and be in lower case, as those of the environment rarely are.
func (s *analysis) startsPathUnset(read shell.Read, all []shell.Read) bool {
	before := strings.TrimRight(s.before(shell.Word{Span: read.Span}), `"'`)
	startsPath := strings.HasPrefix(strings.TrimLeft(s.after(read.Span), `"`), "/") && strings.LastIndexAny(before, " \t=(>") == len(before)-1
	isLowerCase := read.Name == strings.ToLower(read.Name)
	if !startsPath || len(s.opts.Env) == 0 || s.Has("export", "export-file", "variables") || s.Mentions(read.Name+"=", "eval ") {
		return false
	}
	// Modules, environments and a login set variables that the submitter lacks.
	mayGetMore := !s.isSlurm() || s.Mentions("module ", "\nml ", "activate", "source ", "\n. ", "spack ") || containsAny(s.Lines[0], " -l", "--login")
	if s.opts.Submitting {
		return isLowerCase || !mayGetMore
	}
	return isLowerCase && len(all) == 1 && len(s.assignments()) > 1
}

// assignments returns the first line that starts by setting each variable.
func (s *analysis) assignments() map[string]int {
	setOn := map[string]int{}
	for i, line := range s.Lines {
		if !strings.Contains(line, "=") || s.Trace.Quoted[i+1] {
			continue
		}
		if m := plainAssignment().FindStringSubmatch(s.lineStart(i + 1)); m != nil && setOn[m[1]] == 0 {
			setOn[m[1]] = i + 1
		}
	}
	return setOn
}

// isSetTooLate is false where the later line only changes a value that was passed in, or a loop comes round again.
func (s *analysis) isSetTooLate(read shell.Read, line int) bool {
	_, value, _ := strings.Cut(s.lineStart(line), "=")
	isInBlock := strings.IndexAny(s.Line(line), " \t") == 0
	buildsOnItself := slices.ContainsFunc(s.Trace.Reads, func(r shell.Read) bool {
		return r.Name == read.Name && r.Into != "" && (r.Into == r.Name || strings.Contains(value, r.Into))
	})
	mayBePassedIn := buildsOnItself || strings.Contains(value, read.Name) || read.Arithmetic || s.submitsJobs()
	return line > read.Span.Line && read.Rounds == 0 && !isInBlock && !mayBePassedIn
}

// isInUsage reports whether a comment shows how the variable is given at submission.
func (s *analysis) isInUsage(name string) bool {
	return slices.ContainsFunc(s.Lines, func(line string) bool {
		return strings.Contains(line, name) && containsAny(line, "--export", "qsub ", "sbatch ", "usage")
	})
}

// variableStarting returns the variable that runs on into the rest of a file's name, as sample does in $sample_R1.fq.
func (s *analysis) variableStarting(read shell.Read, setOn map[string]int) string {
	isBare := read.Span.End-read.Span.Start == len("$"+read.Name)
	isInFileName := strings.HasSuffix(read.Name, "_") || strings.HasPrefix(s.after(read.Span), ".")
	for end := len(read.Name) - 1; isBare && isInFileName && end > 0; end-- {
		start := read.Name[:end]
		if read.Name[end] == '_' && (setOn[start] > 0 || s.Mentions("for "+start+" in ")) {
			return start
		}
	}
	return ""
}

// unusedVariableLike returns a variable with nearly this name, that is set and never mentioned again.
func (s *analysis) unusedVariableLike(name string, setOn map[string]int) string {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	withoutDigits := func(name string) string { return strings.TrimRight(plain(name), "0123456789") }
	for _, other := range slices.Sorted(maps.Keys(setOn)) {
		_, isNear := text.Nearest(plain(name), []string{plain(other)})
		// Short names, and those that only a number tells apart, are near by design.
		isTypo := plain(name) == plain(other) || isNear && len(name) >= len("sample") && withoutDigits(name) != withoutDigits(other)
		line := s.lineStart(setOn[other])
		// An exported variable has readers that we cannot see.
		if isTypo && !strings.Contains(line, name) && !strings.Contains(line, "export") && !s.readsAnywhere(other) {
			return other
		}
	}
	return ""
}

// readsAnywhere looks into strings and here-documents too.
func (s *analysis) readsAnywhere(name string) bool {
	isNamePart := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	mentions := 0
	for _, line := range s.Lines {
		if strings.Contains(line, name) && directive.IsCommand(line) && !onlyEchoes(line) {
			words := strings.FieldsFunc(line, func(r rune) bool { return !isNamePart(r) })
			mentions += len(slices.DeleteFunc(words, func(word string) bool { return word != name }))
		}
	}
	return mentions > 1
}
