package hook

import (
	"os"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/wrapper"
	"jobcoach/lint"
)

// queueJob checks what qsub was given in a folder. It runs as the job's owner. A script
// that came on stdin, or that the server's host cannot see, passes.
func (g gate) queueJob(folder string, args []string) (reason string) {
	invocation := directive.ParseArgs(directive.PBS, args, nil)
	if invocation.Script != "" && os.Chdir(folder) != nil {
		return ""
	}
	sub := wrapper.FromCommandLine(invocation, args)
	if sub.Err != nil {
		return ""
	}
	opts := g.options
	opts.Args, opts.Wrapped, opts.Submitting = args, sub.Wrapped, true
	report, _ := lint.Check(sub.Path, sub.Source, opts) // What is no script has no findings.
	report.Findings = sub.Relevant(report.Findings)
	return g.reason(report, !sub.HasNoScript)
}
