package hook

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit"
	"jobcoach/internal/submit/wrapper"
	"jobcoach/lint"
)

// gate is the check within a scheduler's server. It says nothing but why it rejects a job, so that no advice
// is shown twice. It sets no lint.Options.Dir, and so follows no path that a script names.
type gate struct {
	reject  []string
	options lint.Options
}

// gateDeadline is half of what the plug-ins allow. A slow script then passes, and starts no pause.
const gateDeadline = 500 * time.Millisecond

// answer writes "accepted", or "rejected" and the lines that judge returns.
func (c Call) answer(out io.Writer, command string, judge func(gate) (reason string, _ error)) error {
	settings, err := submit.LoadSettings(c.configFile)
	if err != nil && len(settings.Lint.Reject) == 0 {
		return err
	}
	type result struct {
		reason string
		err    error
	}
	r := wrapper.Within(cmp.Or(settings.Wrapper.Deadline, gateDeadline), func() (r result) {
		g, err := newGate(settings, command)
		if err != nil || len(g.reject) == 0 {
			return result{err: err}
		}
		r.reason, r.err = judge(g)
		return r
	})
	if r.err != nil {
		return r.err
	}
	verdict := "accepted"
	if r.reason != "" {
		verdict = "rejected"
	}
	_, err = fmt.Fprintf(out, "%s\n%s", verdict, r.reason)
	return err
}

func newGate(settings config.Config, command string) (gate, error) {
	l := submit.Linter{Settings: settings, Portable: true}
	err := l.LoadOwnSite()
	dialect := directive.PBS
	if command == "sbatch" {
		dialect = directive.Slurm
	}
	opts := l.Complete(lint.Options{Scheduler: string(dialect)})
	opts.Env = nil // It is the server's.
	return gate{reject: config.Strings(settings.Lint.Reject), options: opts}, err
}

// reason words the findings that stop a job, or returns "".
func (g gate) reason(report lint.Report, hasScript bool) string {
	const maxFindings = 3 // PBS cuts a longer message.
	rejected := wrapper.Rejected(report.Findings, g.reject)
	if len(rejected) == 0 {
		return ""
	}
	report.Findings = rejected[:min(len(rejected), maxFindings)]
	report.LimitsReached = nil
	return report.Text() + "jobcoach: " + wrapper.Rejection(rejected[0].Rule, hasScript) + "\n"
}
