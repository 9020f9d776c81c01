package monitor

import (
	"slices"

	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/submit/actual"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// disprovedRules foresee a refusal, which a job that exists has not met, or need the submitter's shell functions.
var disprovedRules = []string{"site-limit", "running-time-cap", "conflicting-options", "directive-bad-option", "conda-without-hook"}

// ignoredLineRules hold whatever the command line said.
var ignoredLineRules = []string{"directive-after-command", "directive-misspelt"}

// errorsInScript returns the errors of a job's script that hold for the request which the job got.
// It looks at no file.
func errorsInScript(j *job.Job, s *script.Script, source string, opts lint.Options) (found []job.ScriptError) {
	const maxErrors = 5
	opts.Disable = slices.Concat(opts.Disable, disprovedRules)
	written, err := lint.Check("", []byte(source), opts)
	if err != nil || !slices.ContainsFunc(written.Findings, isError) {
		return nil
	}
	opts.Args = actual.ArgsOfJob(written, j)
	submitted, _ := lint.Check("", []byte(source), opts) // It has been read once already.
	for _, f := range written.Findings {
		isSame := func(other lint.Finding) bool { return isError(other) && other.Rule == f.Rule && other.Line == f.Line }
		holds := slices.Contains(ignoredLineRules, f.Rule) || slices.ContainsFunc(submitted.Findings, isSame)
		if isError(f) && holds && len(found) < maxErrors {
			found = append(found, job.ScriptError{
				Rule: f.Rule, Line: f.Line, Source: text.Clip(redact.Remove(s.Line(f.Line)), 200), Message: redact.Remove(f.Message), Fix: redact.Remove(f.Fix),
			})
		}
	}
	return found
}

func isError(f lint.Finding) bool { return f.Severity == lint.Error && f.Line > 0 }
