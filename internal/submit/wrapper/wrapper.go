// Package wrapper lints a submission and then becomes the real submit command.
// Whatever goes wrong on our side, that command runs, exactly once, with the
// user's own arguments, environment and streams. Only a rule that the site has
// chosen can reject a submission.
package wrapper

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/term"

	"jobcoach/internal/config"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

const defaultDeadline = time.Second

// Settings are all that a site has chosen for the wrapper.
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
	// Broken is what was wrong with the site file, which is then left out.
	Broken error
}

// Submit checks a submission for sbatch or qsub. It returns only if the real
// command did not take our place, with the exit status to end on.
//
// loadConfig comes first and alone, so that nothing which load waits for can change
// which command is run. Its result is used even if it also reports a mistake.
func Submit(command string, args []string, loadConfig func() (config.Wrapper, error), load func() Settings) int {
	program, warning, err := chooseReal(command, loadConfig)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%sjobcoach: %v\n", warning, err)
		return 127
	}
	var stdin input
	var v verdict
	s := within(defaultDeadline, load)
	quiet := isParsedByProgram()
	if s.Check == nil {
		v.message = "jobcoach: the script was not checked: the settings or the cluster's limits could not be read in time\n"
	} else if !quiet || len(s.Reject) > 0 {
		invocation := within(defaultDeadline, func() directive.Invocation { return directive.ParseArgs(s.Dialect, args, s.Plugins) })
		// Waiting for stdin is not our delay: the real command would wait as long.
		if invocation.ReadsStdin() {
			stdin = takeStdin()
		}
		v = s.judgeInTime(invocation, args, stdin)
	}
	if message := warning + v.message; message != "" && (!quiet || v.rejected) {
		_ = within(defaultDeadline, func() error { return say(message) })
	}
	if v.rejected {
		return 1
	}
	return stdin.handOver(program, append([]string{command}, args...))
}

// chooseReal also words what the user should know about the settings.
func chooseReal(command string, loadConfig func() (config.Wrapper, error)) (program, warning string, err error) {
	// On a slow disk, waiting is better than running another command than the site's.
	const timeout = 5 * time.Second
	type loaded struct {
		config.Wrapper
		mistake error
	}
	settings := within(timeout, func() loaded {
		section, mistake := loadConfig()
		return loaded{section, mistake}
	})
	if settings.mistake != nil {
		warning = "jobcoach: ignoring a mistake in the settings: " + text.Visible(settings.mistake.Error()) + "\n"
	}
	configured := realOf(settings.Wrapper, command)
	if configured != "" && !isExecutable(configured) {
		warning += fmt.Sprintf("jobcoach: wrapper.%s is %s, which cannot be run; trying PATH\n", command, text.Visible(configured))
	}
	program, err = findReal(command, configured)
	return program, warning, err
}

// within returns what f does, or nothing if f panics or is late.
func within[T any](deadline time.Duration, f func() T) (result T) {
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

type verdict struct {
	message  string
	rejected bool
}

func (s Settings) judgeInTime(invocation directive.Invocation, args []string, stdin input) verdict {
	deadline := cmp.Or(s.Deadline, defaultDeadline)
	v := within(deadline, func() *verdict { return new(s.judge(invocation, args, stdin)) })
	if v == nil {
		return verdict{message: fmt.Sprintf("jobcoach: the script was not checked: the check did not finish within %s\n", deadline)}
	}
	return *v
}

func (s Settings) judge(invocation directive.Invocation, args []string, stdin input) (v verdict) {
	if invocation.Informational || invocation.Program {
		return v
	}
	if s.Broken != nil {
		v.message = "jobcoach: ignoring the site file: " + text.Visible(s.Broken.Error()) + "\n"
	}
	path := "stdin"
	source := stdin.source
	err := stdin.err
	switch {
	case invocation.HasWrap:
		path = "--wrap"
		source = []byte(invocation.Wrap)
	case invocation.Script != "":
		path = invocation.Script
		source, err = script.ReadRegularFile(path)
	}
	if errors.Is(err, script.ErrTooLarge) {
		v.message += fmt.Sprintf("jobcoach: %s was not checked: %v\n", text.Visible(path), err)
	}
	// The real command has its own words for a file that is missing or empty.
	if err != nil || len(source) == 0 {
		return v
	}
	opts := lint.Options{Args: args, Wrapped: invocation.HasWrap, Submitting: true}
	recalling := make(chan string, 1)
	go func() { recalling <- s.recall(path, source, opts) }()
	report, err := s.Check(path, source, opts)
	if err != nil {
		v.message += "jobcoach: " + text.Visible(err.Error()) + "\n"
	}
	recalled := <-recalling
	if !slices.ContainsFunc(report.Findings, isWorthInterrupting) {
		report.Findings = nil // The limits are still named.
		v.message += report.Text() + recalled
		return v
	}
	closing := "this is only advice; the script goes to " + s.Dialect.Command() + " unchanged."
	for _, f := range report.Findings {
		if f.Severity != lint.Note && slices.Contains(s.Reject, f.Rule) {
			v.rejected = true
			closing = fmt.Sprintf("not submitted: this site rejects %s. If the finding is wrong, add the line: # jobcoach disable=%[1]s", f.Rule)
		}
	}
	v.message += report.Text() + recalled + "jobcoach: " + closing + "\n"
	return v
}

// recall has a deadline of its own, so that a slow home folder does not cost the findings.
func (s Settings) recall(path string, source []byte, opts lint.Options) string {
	if s.Recall == nil {
		return ""
	}
	if line := within(cmp.Or(s.Deadline, defaultDeadline)/4, func() string { return s.Recall(path, source, opts) }); line != "" {
		return "jobcoach: " + text.Visible(line) + "\n"
	}
	return ""
}

// isWorthInterrupting keeps doubts from being raised at every submission,
// unless they are about idle cores.
func isWorthInterrupting(f lint.Finding) bool {
	return f.Severity != lint.Note || f.Rule == "serial-on-many-cores" || f.Rule == "threads-below-cores"
}

// say writes through a copy of stderr, because Go ends a process whose write
// to the original meets a closed pipe.
func say(message string) error {
	fd, err := syscall.Dup(syscall.Stderr)
	if err != nil {
		return err
	}
	syscall.CloseOnExec(fd)
	stderr := os.NewFile(uintptr(fd), "stderr")
	defer stderr.Close()
	_, err = stderr.WriteString(message)
	return err
}

// isParsedByProgram reports whether stdout and stderr are one pipe or file.
func isParsedByProgram() bool {
	var streams [2]fs.FileInfo
	for i, stream := range []*os.File{os.Stdout, os.Stderr} {
		var err error
		if streams[i], err = stream.Stat(); err != nil {
			return true
		}
	}
	return os.SameFile(streams[0], streams[1]) && !term.IsTerminal(syscall.Stderr)
}
