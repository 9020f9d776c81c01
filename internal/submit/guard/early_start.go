//go:build linux && (amd64 || arm64) && !race && !msan && !asan

package guard

import (
	"strings"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// entry is where the kernel starts an installed wrapper. It calls start, and then the runtime.
func entry()

func entryPoints() (ours, runtimes uint64)

// start returns only where the runtime is to run, with the stack for it.
func start(stack unsafe.Pointer) unsafe.Pointer {
	p := processAt(stack)
	if p.command != "sbatch" && p.command != "qsub" {
		return stack
	}
	var pipe [2]int32
	if _, _, err := syscall.RawSyscall(unix.SYS_PIPE2, uintptr(unsafe.Pointer(&pipe)), unix.O_CLOEXEC, 0); err != 0 {
		p.submit("", Unchecked)
	}
	// With a standard stream closed, the pipe would pass for that stream.
	reader := moveUp(int(pipe[0]))
	writer := moveUp(int(pipe[1]))
	claim = (*atomic.Uint32)(mapMemory(-1, int64(wordSize), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS))
	checker, err := fork()
	if err != 0 {
		p.submit("", Unchecked)
	}
	if checker == 0 {
		closeFD(reader)
		return p.becomeChecker(writer)
	}
	closeFD(writer)
	beside := p.startBeside()
	program, outcome := awaitAnswer(reader, checker)
	closeFD(reader)
	if !takeClaim(afterCheck) {
		endAs(wait(beside, 0))
	}
	if beside != 0 {
		signal(beside, unix.SIGKILL)
		wait(beside, unix.WNOHANG) // It may be stuck on a disk.
	}
	p.submit(program, outcome)
	return nil
}

func (p *process) becomeChecker(answer int) (stack unsafe.Pointer) {
	if answer < 0 {
		exit(0)
	}
	answerFD = answer
	stderrFD = max(moveUp(syscall.Stderr), 0)
	// The runtime opens /dev/null in the place of a closed stream.
	return p.stackWithRuntimeSettings()
}

var answerBuffer [unix.PathMax + 2]byte

// awaitAnswer also waits for the child's end, since its threads count against the real command's ulimit -u.
func awaitAnswer(reader int, child uintptr) (program string, outcome Outcome) {
	// The check has shorter deadlines of its own. Its exit is slow only if a thread is stuck on a disk.
	const answerWithinMs, exitWithinMs = 60_000, 100
	outcome = Unchecked
	timeout := answerWithinMs
	size := 0
	for isReadable(reader, timeout) {
		count := read(reader, answerBuffer[size:])
		if count <= 0 {
			signal(child, unix.SIGKILL)
			wait(child, 0)
			return program, outcome
		}
		size += count
		path, rest, isWhole := strings.Cut(asString(answerBuffer[:size]), "\x00")
		if isWhole {
			program = path
		}
		if rest != "" {
			outcome = Outcome(rest[0])
			timeout = exitWithinMs
		}
	}
	signal(child, unix.SIGKILL)
	return program, outcome
}

// submit does not return. The program is "" if the check did not get as far as choosing one.
func (p *process) submit(program string, outcome Outcome) {
	if status := outcome.Status(); status != 0 {
		exit(status)
	}
	if program == "" {
		program = p.findReal()
	}
	if program == "" {
		complain("the real ", p.command, " is not on PATH, so nothing was submitted; add its folder, or set wrapper.", p.command)
		exit(NoCommand.Status())
	}
	if outcome == Checked && p.command == "sbatch" {
		markChecked()
	}
	err := p.exec(program)
	complain("cannot run ", program, ", so nothing was submitted: ", err.Error())
	exit(StatusCannotRun)
}

func markChecked() {
	null := open("/dev/null")
	if null >= 0 {
		_, _, _ = syscall.RawSyscall(unix.SYS_FCNTL, uintptr(null), unix.F_DUPFD, CheckedFD)
		closeFD(null)
	}
}
