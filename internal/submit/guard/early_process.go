//go:build linux && (amd64 || arm64) && !race && !msan && !asan

package guard

import (
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const wordSize = int(unsafe.Sizeof(uintptr(0)))

// process is what the kernel left on the stack: a count, the arguments, nil, the environment, and nil.
type process struct {
	stack unsafe.Pointer
	argc  int
	// command is the last part of the first argument.
	command string
}

func processAt(stack unsafe.Pointer) process {
	p := process{stack: stack, argc: *(*int)(stack)}
	if p.argc > 0 {
		name := fromC(*p.word(1))
		p.command = name[strings.LastIndexByte(name, '/')+1:]
	}
	return p
}

// word counts from the number of arguments.
func (p *process) word(index int) **byte { return (**byte)(unsafe.Add(p.stack, index*wordSize)) }

func (p *process) firstVariable() int { return p.argc + 2 }

func (p *process) getenv(name string) string {
	for i := p.firstVariable(); *p.word(i) != nil; i++ {
		key, value, _ := strings.Cut(fromC(*p.word(i)), "=")
		if key == name {
			return value
		}
	}
	return ""
}

// stackWithRuntimeSettings moves the arguments down, into the gap that entry has left.
func (p *process) stackWithRuntimeSettings() unsafe.Pointer {
	// An even number of words keeps the stack aligned, so the first setting may be there twice.
	const added = (len(runtimeSettings) + 1) &^ 1
	for i := range p.firstVariable() {
		*(*uintptr)(unsafe.Pointer(p.word(i - added))) = *(*uintptr)(unsafe.Pointer(p.word(i)))
	}
	for i := range added {
		*p.word(p.firstVariable() - added + i) = unsafe.StringData(runtimeSettings[i%len(runtimeSettings)])
	}
	return unsafe.Pointer(p.word(-added))
}

// exec returns only if it fails.
func (p *process) exec(program string) syscall.Errno {
	env := p.word(p.firstVariable())
	*p.word(1) = unsafe.StringData(p.command)
	err := execve(toC(program), p.word(1), env)
	if err != unix.ENOEXEC {
		return err
	}
	// Shells run an executable that has no #! line as a script.
	*p.word(0) = unsafe.StringData("sh\x00")
	*p.word(1) = toC(program)
	return execve(unsafe.StringData("/bin/sh\x00"), p.word(0), env)
}
