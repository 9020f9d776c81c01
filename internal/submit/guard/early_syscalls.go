//go:build linux && (amd64 || arm64) && !race && !msan && !asan

package guard

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The usual wrappers of these calls allocate, or tell the scheduler of goroutines.

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func fromC(s *byte) string {
	size := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(s), size)) != 0 {
		size++
	}
	return unsafe.String(s, size)
}

type pathBuffer [unix.PathMax]byte

// join returns "" for a path that is too long. The result lasts until the buffer's next use.
func (b *pathBuffer) join(parts ...string) string {
	size := 0
	for _, part := range parts {
		size += copy(b[size:], part)
	}
	if size == len(b) {
		size = 0
	}
	b[size] = 0
	return asString(b[:size])
}

var cString pathBuffer

// toC's result lasts until its next call.
func toC(s string) *byte {
	cString.join(s)
	return &cString[0]
}

// workingFolder is AT_FDCWD as an argument of a call.
const workingFolder = ^uintptr(-unix.AT_FDCWD - 1)

// open returns -1 if it fails. It does not wait for a FIFO's writer.
func open(path string) int {
	const flags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK
	fd, _, _ := syscall.RawSyscall(unix.SYS_OPENAT, workingFolder, uintptr(unsafe.Pointer(toC(path))), flags)
	return int(fd)
}

func closeFD(fd int) { _, _, _ = syscall.RawSyscall(unix.SYS_CLOSE, uintptr(fd), 0, 0) }

// moveUp gives a descriptor a number above the standard streams', or returns -1.
func moveUp(fd int) int {
	moved, _, _ := syscall.RawSyscall(unix.SYS_FCNTL, uintptr(fd), unix.F_DUPFD_CLOEXEC, uintptr(syscall.Stderr+1))
	closeFD(fd)
	return int(moved)
}

func read(fd int, into []byte) int {
	count, _, _ := syscall.RawSyscall(unix.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(into))), uintptr(len(into)))
	return int(count)
}

// isReadable is also true at the end of a pipe.
func isReadable(fd, timeoutMs int) bool {
	if fd < 0 {
		return false
	}
	request := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	timeout := unix.NsecToTimespec(int64(timeoutMs) * 1e6)
	ready, _, _ := syscall.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
	return ready == 1
}

func isAllowed(path string, mode uintptr) bool {
	_, _, err := syscall.RawSyscall(unix.SYS_FACCESSAT, workingFolder, uintptr(unsafe.Pointer(toC(path))), mode)
	return err == 0
}

// stat returns the zero value if it fails.
func stat(path string) (info unix.Stat_t) {
	_, _, _ = syscall.RawSyscall6(unix.SYS_NEWFSTATAT, workingFolder, uintptr(unsafe.Pointer(toC(path))), uintptr(unsafe.Pointer(&info)), 0, 0, 0)
	return info
}

func isRegular(info unix.Stat_t) bool { return info.Mode&unix.S_IFMT == unix.S_IFREG }

// content maps a file until the exec. It returns "" if it fails.
func content(path string) string {
	info := stat(path)
	if !isRegular(info) {
		return ""
	}
	fd := open(path)
	address := mapMemory(fd, info.Size, unix.PROT_READ, unix.MAP_PRIVATE)
	closeFD(fd)
	if address == nil {
		return ""
	}
	return unsafe.String((*byte)(address), info.Size)
}

// mapMemory returns nil if it fails.
func mapMemory(fd int, size int64, protection, flags uintptr) unsafe.Pointer {
	address, _, err := syscall.RawSyscall6(unix.SYS_MMAP, 0, uintptr(size), protection, flags, uintptr(fd), 0)
	if err != 0 {
		return nil
	}
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// fork returns 0 in the child, which is killed when its parent ends.
func fork() (child uintptr, err syscall.Errno) {
	parent := getpid()
	child, _, err = syscall.RawSyscall(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0)
	if err != 0 {
		return 0, err
	}
	if child != 0 {
		return child, 0
	}
	_, _, _ = syscall.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0)
	if now, _, _ := syscall.RawSyscall(unix.SYS_GETPPID, 0, 0, 0); now != parent {
		exit(0)
	}
	return 0, 0
}

func getpid() uintptr {
	pid, _, _ := syscall.RawSyscall(unix.SYS_GETPID, 0, 0, 0)
	return pid
}

func wait(child, options uintptr) (status syscall.WaitStatus) {
	_, _, _ = syscall.RawSyscall6(unix.SYS_WAIT4, child, uintptr(unsafe.Pointer(&status)), options, 0, 0, 0)
	return status
}

func isIgnored(s syscall.Signal) bool {
	const ignore, maskSize = 1, 8
	var action struct{ handler, flags, restorer, mask uintptr }
	_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(s), 0, uintptr(unsafe.Pointer(&action)), maskSize, 0, 0)
	return action.handler == ignore
}

func execve(path *byte, argv, env **byte) syscall.Errno {
	_, _, err := syscall.RawSyscall(unix.SYS_EXECVE, uintptr(unsafe.Pointer(path)), uintptr(unsafe.Pointer(argv)), uintptr(unsafe.Pointer(env)))
	return err
}

func signal(pid uintptr, s syscall.Signal) {
	_, _, _ = syscall.RawSyscall(unix.SYS_KILL, pid, uintptr(s), 0)
}

func exit(status int) { _, _, _ = syscall.RawSyscall(unix.SYS_EXIT_GROUP, uintptr(status), 0, 0) }

func complain(parts ...string) {
	writeError("jobcoach: ")
	for _, part := range parts {
		writeError(part)
	}
	writeError("\n")
}

func writeError(s string) {
	_, _, _ = syscall.RawSyscall(unix.SYS_WRITE, uintptr(syscall.Stderr), uintptr(unsafe.Pointer(unsafe.StringData(s))), uintptr(len(s)))
}
