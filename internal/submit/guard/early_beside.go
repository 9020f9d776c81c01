//go:build linux && (amd64 || arm64) && !race && !msan && !asan

package guard

import (
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A check takes about as long as sbatch does. So where it can only advise, sbatch runs beside it, in
// a second child. That child looks into the matter itself, so that a hung disk stops only the child.

// startBeside returns the child's pid, or 0.
func (p *process) startBeside() uintptr {
	if p.command != "sbatch" || claim == nil || !hasManyProcesses() || isIgnored(unix.SIGCHLD) {
		return 0
	}
	child, err := fork()
	if err != 0 || child != 0 {
		return child
	}
	if !p.namesScript() {
		exit(0)
	}
	if program := p.sureProgram(); program != "" && takeClaim(besideCheck) {
		p.submit(program, Checked)
	}
	exit(0)
	return 0
}

// hasManyProcesses is false where the check's threads could take those that sbatch needs.
func hasManyProcesses() bool {
	const plenty = 1024
	var limit unix.Rlimit
	_, _, _ = syscall.RawSyscall6(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_NPROC, 0, uintptr(unsafe.Pointer(&limit)), 0, 0)
	return limit.Cur >= plenty
}

// namesScript guesses that the script is not on stdin. A wrong guess costs only the check.
func (p *process) namesScript() bool {
	for i := 2; i <= p.argc; i++ {
		arg := fromC(*p.word(i))
		if strings.HasPrefix(arg, "--wrap") || !strings.HasPrefix(arg, "-") && strings.HasPrefix(content(arg), "#!") {
			return true
		}
	}
	return false
}

// sureProgram returns the real sbatch, or "" if the settings may reject the job or name another.
func (p *process) sureProgram() string {
	settings := content(p.settingsFile())
	isUTF16 := strings.HasPrefix(settings, "\xff") || strings.HasPrefix(settings, "\xfe")
	if isUTF16 || mentions(settings, "reject") {
		return ""
	}
	program := ""
	if mentions(settings, "sbatch") {
		program = p.configured()
	} else {
		program = p.onPath()
	}
	// Slurm's own handles no signal, so it cannot tell that it ends with us and not in our place.
	if !isExecutable(program) || !strings.Contains(content(program), "\x00slurm_submit_batch_job\x00") || isJobcoach(program) {
		return ""
	}
	return program
}

// endAs exits as a child did.
func endAs(status syscall.WaitStatus) {
	if !status.Signaled() {
		exit(status.ExitStatus())
	}
	signal(getpid(), status.Signal())
	exit(128 + int(status.Signal()))
}
