package wrapper

import (
	"os"
	"syscall"

	"golang.org/x/term"
)

// Advise checks a submission and tells its user, unless a program may be parsing what we print.
// open is called only if there is to be a check; it may wait for stdin.
func Advise(stderr *os.File, warning string, load func() Settings, open func(Settings) (read func() Submission)) (isRejected bool) {
	var v Verdict
	s := Within(defaultDeadline, load)
	quiet := isParsedByProgram(stderr)
	if quiet {
		s.Note = nil
	}
	if s.Check == nil {
		v.Message = "jobcoach: the script was not checked: the settings or the cluster's limits could not be read in time\n"
	} else if !quiet || len(s.Reject) > 0 {
		v = s.Judge(open(s))
	}
	if message := warning + v.Message; message != "" && (!quiet || v.Rejected) {
		_ = Within(defaultDeadline, func() error { return say(stderr, message) })
	}
	return v.Rejected
}

// say writes through a copy of stderr, because Go ends a process whose write
// to the original meets a closed pipe.
func say(stderr *os.File, message string) error {
	fd, err := syscall.Dup(int(stderr.Fd()))
	if err != nil {
		return err
	}
	syscall.CloseOnExec(fd)
	copied := os.NewFile(uintptr(fd), "stderr")
	defer copied.Close()
	_, err = copied.WriteString(message)
	return err
}

// isParsedByProgram reports whether stdout and stderr are one pipe or file.
func isParsedByProgram(stderr *os.File) bool {
	out, outErr := os.Stdout.Stat()
	errs, errsErr := stderr.Stat()
	if outErr != nil || errsErr != nil {
		return true
	}
	return os.SameFile(out, errs) && !term.IsTerminal(int(stderr.Fd()))
}
