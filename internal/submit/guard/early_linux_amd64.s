//go:build !race && !msan && !asan

#include "textflag.h"

#define SYS_arch_prctl 158
#define ARCH_SET_FS 0x1002
#define ARCH_GET_FS 0x1003

// Compiled Go compares the stack pointer with a field of the current goroutine. In this one it is 0.
GLOBL goroutine<>(SB), NOPTR, $512
GLOBL threadStorage<>(SB), NOPTR, $64

TEXT ·entry(SB), NOSPLIT|NOFRAME, $0-0
	// The gap leaves room for the child's longer environment.
	MOVQ SP, R12
	SUBQ $256, SP

	// The goroutine is found through thread-local storage, which only a dynamic build has by now.
	MOVQ $SYS_arch_prctl, AX
	MOVQ $ARCH_GET_FS, DI
	MOVQ SP, SI
	SYSCALL
	CMPQ 0(SP), $0
	JNE  hasStorage
	MOVQ $SYS_arch_prctl, AX
	MOVQ $ARCH_SET_FS, DI
	LEAQ threadStorage<>+32(SB), SI
	SYSCALL

hasStorage:
	LEAQ goroutine<>(SB), AX
	MOVQ TLS, BX
	MOVQ AX, 0(BX)(TLS*1)

	MOVQ R12, 0(SP)
	CALL ·start(SB)
	MOVQ 8(SP), SP
	JMP  _rt0_amd64_linux(SB)

TEXT ·entryPoints(SB), NOSPLIT, $0-16
	LEAQ ·entry(SB), AX
	MOVQ AX, ours+0(FP)
	LEAQ _rt0_amd64_linux(SB), AX
	MOVQ AX, runtimes+8(FP)
	RET
