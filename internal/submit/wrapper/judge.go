package wrapper

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

const defaultDeadline = time.Second

// Settings are all that a site has chosen for the check.
type Settings struct {
	config.Wrapper
	// Reject lists the rules whose errors and warnings stop a submission.
	Reject []string
	// Dialect and Plugins say how to read the command line.
	Dialect directive.Dialect
	Plugins []string
	Check   func(path string, source []byte, opts lint.Options) (lint.Report, error)
	// Recall returns a line on the script's past runs, or "". It may be nil.
	Recall func(path string, source []byte, opts lint.Options) string
	// Note records that a script's findings were shown, so that they are not also mailed. It may be nil.
	Note func(source []byte)
	// Broken is what was wrong with the site file, which is then left out.
	Broken error
}

// Verdict is what to tell the user, and whether the job may go.
type Verdict struct {
	Message  string
	Rejected bool
}

// Judge reads and checks a submission. What is late or panics is let through.
func (s Settings) Judge(read func() Submission) Verdict {
	deadline := cmp.Or(s.Deadline, defaultDeadline)
	v := Within(deadline, func() *Verdict { return new(s.judge(read())) })
	if v == nil {
		return Verdict{Message: fmt.Sprintf("jobcoach: the script was not checked: the check did not finish within %s\n", deadline)}
	}
	return *v
}

func (s Settings) judge(sub Submission) (v Verdict) {
	if s.Broken != nil && sub.Path != "" {
		v.Message = "jobcoach: ignoring the site file: " + text.Visible(s.Broken.Error()) + "\n"
	}
	if errors.Is(sub.Err, script.ErrTooLarge) || errors.Is(sub.Err, errUnfinished) {
		v.Message += fmt.Sprintf("jobcoach: %s was not checked: %v\n", text.Visible(sub.Path), sub.Err)
	}
	// The real command has its own words for a file that is missing or empty.
	if sub.Err != nil || len(sub.Source) == 0 {
		return v
	}
	opts := lint.Options{Args: sub.Args, Wrapped: sub.Wrapped, Submitting: true}
	if sub.HasNoScript {
		opts.Scheduler = string(s.Dialect) // No directive shows it.
	}
	recalling := make(chan string, 1)
	go func() { recalling <- s.recall(sub, opts) }()
	report, err := s.Check(sub.Path, sub.Source, opts)
	if err != nil {
		v.Message += "jobcoach: " + text.Visible(err.Error()) + "\n"
	}
	report.Findings = sub.Relevant(report.Findings)
	recalled := <-recalling
	s.note(sub)
	if !slices.ContainsFunc(report.Findings, isWorthInterrupting) {
		report.Findings = nil // The limits are still named.
		v.Message += report.Text() + recalled
		return v
	}
	closing := "this is only advice; the script goes to " + s.Dialect.Command() + " unchanged."
	if sub.HasNoScript {
		closing = "this is only advice; the request goes on unchanged."
	}
	if rejected := Rejected(report.Findings, s.Reject); len(rejected) > 0 {
		v.Rejected = true
		closing = Rejection(rejected[0].Rule, !sub.HasNoScript)
	}
	v.Message += report.Text() + recalled + "jobcoach: " + closing + "\n"
	return v
}

// Rejected returns the findings for which a site stops a submission.
func Rejected(findings []lint.Finding, rules []string) []lint.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool {
		return f.Severity == lint.Note || !slices.Contains(rules, f.Rule)
	})
}

// Rejection is the sentence that ends a rejected submission.
func Rejection(rule string, hasScript bool) string {
	if !hasScript {
		return "not submitted: this site rejects " + rule + "."
	}
	return fmt.Sprintf("not submitted: this site rejects %s. If the finding is wrong, add the line: # jobcoach disable=%[1]s", rule)
}

// homeDeadline keeps a slow home folder from costing the findings.
func (s Settings) homeDeadline() time.Duration { return cmp.Or(s.Deadline, defaultDeadline) / 4 }

func (s Settings) recall(sub Submission, opts lint.Options) string {
	if s.Recall == nil || sub.HasNoScript {
		return ""
	}
	if line := Within(s.homeDeadline(), func() string { return s.Recall(sub.Path, sub.Source, opts) }); line != "" {
		return "jobcoach: " + text.Visible(line) + "\n"
	}
	return ""
}

func (s Settings) note(sub Submission) {
	if s.Note == nil || sub.HasNoScript {
		return
	}
	Within(s.homeDeadline(), func() bool {
		s.Note(sub.Source)
		return true
	})
}

// isWorthInterrupting keeps doubts from being raised at every submission,
// unless they are about idle cores.
func isWorthInterrupting(f lint.Finding) bool {
	return f.Severity != lint.Note || f.Rule == "serial-on-many-cores" || f.Rule == "threads-below-cores"
}

// Within returns what f does, or nothing if f panics or is late.
func Within[T any](deadline time.Duration, f func() T) (result T) {
	done := make(chan T, 1)
	go func() {
		defer close(done)
		defer func() { _ = recover() }()
		done <- f()
	}()
	select {
	case result = <-done:
	case <-time.After(deadline):
	}
	return result
}
