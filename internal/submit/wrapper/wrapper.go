// Package wrapper lints a submission and then hands it to the real submit command.
// Whatever goes wrong on our side, that command runs, exactly once, with the
// user's own arguments, environment and streams. Only a rule that the site has
// chosen can reject a submission.
package wrapper

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"jobcoach/internal/config"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/guard"
	"jobcoach/internal/text"
)

// Submit checks a submission for sbatch or qsub. Under the guard it leaves the real command to
// its parent; otherwise it becomes that command. It returns the exit status to end on.
//
// loadConfig comes first and alone, so that nothing which load waits for can change
// which command is run. Its result is used even if it also reports a mistake.
func Submit(command string, args []string, loadConfig func() (config.Wrapper, error), load func() Settings) int {
	var next starter = &inPlace{argv: append([]string{command}, args...)}
	stderr := os.Stderr
	if parent := guard.FindParent(); parent != nil {
		next = parent
		stderr = parent.Stderr
	}
	program, warning, err := chooseReal(command, loadConfig)
	next.Choose(program)
	if err != nil {
		fmt.Fprintf(stderr, "%sjobcoach: %v\n", warning, err)
		return next.Finish(guard.NoCommand)
	}
	loadForOrder := func() Settings {
		s := load()
		// The guard only skims the settings. A job that it has sent must not be called "not submitted".
		if len(s.Reject) > 0 && !next.HoldBack() {
			s.Reject = nil
		}
		return s
	}
	if Advise(stderr, warning, loadForOrder, func(s Settings) func() Submission { return s.open(args, next) }) {
		return next.Finish(guard.Rejected)
	}
	return next.Finish(guard.Checked)
}

// open waits for stdin outside the deadline, since the real command would wait as long.
func (s Settings) open(args []string, next starter) (read func() Submission) {
	invocation := Within(defaultDeadline, func() directive.Invocation { return directive.ParseArgs(s.Dialect, args, s.Plugins) })
	if !invocation.ReadsStdin() || !next.HoldBack() {
		return func() Submission { return FromCommandLine(invocation, args) }
	}
	source, err := peekStdin()
	return func() Submission { return Submission{Path: "stdin", Source: source, Args: args, Err: err} }
}

// chooseReal also words what the user should know about the settings.
func chooseReal(command string, loadConfig func() (config.Wrapper, error)) (program, warning string, err error) {
	// On a slow disk, waiting is better than running another command than the site's.
	const timeout = 5 * time.Second
	type loaded struct {
		config.Wrapper
		mistake error
	}
	settings := Within(timeout, func() loaded {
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

// starter runs the real command, as guard.Parent does.
type starter interface {
	Choose(program string)
	HoldBack() bool
	Finish(guard.Outcome) (status int)
}

// inPlace is the starter of a plain link, which has no guard.
type inPlace struct {
	program string
	argv    []string
}

func (p *inPlace) Choose(program string) { p.program = program }

func (p *inPlace) HoldBack() bool { return true }

func (p *inPlace) Finish(outcome guard.Outcome) int {
	if outcome != guard.Checked {
		return outcome.Status()
	}
	if null, err := os.Open(os.DevNull); err == nil && p.argv[0] == "sbatch" {
		_, _ = unix.FcntlInt(null.Fd(), unix.F_DUPFD, guard.CheckedFD) // Without it a cli_filter checks again.
	}
	// Shells run an executable that has no #! line as a script.
	err := syscall.Exec(p.program, p.argv, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) {
		err = syscall.Exec("/bin/sh", append([]string{"sh", p.program}, p.argv[1:]...), os.Environ())
	}
	fmt.Fprintf(os.Stderr, "jobcoach: cannot run %s, so nothing was submitted: %v\n", p.program, err)
	return guard.StatusCannotRun
}
