package guard

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

// Outcome is how a check ended.
type Outcome byte

// The outcomes. A check that dies has none, and counts as Unchecked.
const (
	Unchecked Outcome = 'u'
	Checked   Outcome = 'c'
	Rejected  Outcome = 'r'
	// NoCommand says that the real command was not found.
	NoCommand Outcome = 'n'
)

// StatusCannotRun is a shell's exit status for a command that it finds and cannot run.
const StatusCannotRun = 126

// Status is what the wrapper exits with in the place of submitting, or 0.
func (o Outcome) Status() int {
	switch o {
	case Rejected:
		return 1
	case NoCommand:
		return 127
	}
	return 0
}

// CheckedFD is left open for an sbatch whose script was checked, so that Slurm's cli_filter does
// not check it again. A variable would reach the job, and hide the submissions that the job makes.
const CheckedFD = 213

// runtimeSettings come first in the child's environment, and so beat those meant for other programs.
// A check is too short to need a collection or many threads. Each ends as a C string does.
var runtimeSettings = [...]string{
	"GODEBUG=containermaxprocs=0,updatemaxprocs=0,decoratemappings=0\x00",
	"GOGC=off\x00", "GOMEMLIMIT=256MiB\x00", "GOMAXPROCS=1\x00", "GOTRACEBACK=none\x00",
}

// answerFD and stderrFD are set only in the child.
var answerFD, stderrFD int

// Parent is the process that waits for this one's check.
type Parent struct {
	// Stderr is the user's. This process's own is /dev/null, where the runtime reports its death.
	Stderr *os.File
}

// FindParent returns nil unless the guard started this process.
func FindParent() *Parent {
	if answerFD == 0 {
		return nil
	}
	if stderrFD == 0 {
		return &Parent{Stderr: os.Stderr}
	}
	return &Parent{Stderr: os.NewFile(uintptr(stderrFD), "stderr")}
}

// Choose names the real command. It is run even if this process then dies.
func (*Parent) Choose(program string) {
	_, _ = syscall.Write(answerFD, []byte(program+"\x00")) // Without it the parent looks for itself.
}

// HoldBack keeps the real command from starting before Finish. It is false if that has started already.
func (*Parent) HoldBack() bool { return takeClaim(afterCheck) }

// Finish must follow Choose.
func (*Parent) Finish(outcome Outcome) (status int) {
	_, _ = syscall.Write(answerFD, []byte{byte(outcome)})
	return outcome.Status()
}

// WithoutRuntimeSettings returns an environment in which a long-lived Go program can start.
func WithoutRuntimeSettings(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(runtimeSettings[:], func(setting string) bool { return strings.HasPrefix(setting, name+"=") })
	})
}
