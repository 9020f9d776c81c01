//go:build !race && !msan && !asan

#include "textflag.h"

// Compiled Go compares the stack pointer with a field of the current goroutine. In this one it is 0.
GLOBL goroutine<>(SB), NOPTR, $512

TEXT ·entry(SB), NOSPLIT|NOFRAME, $0-0
	// The gap leaves room for the child's longer environment.
	MOVD RSP, R0
	SUB  $256, RSP

	MOVD $goroutine<>(SB), g

	MOVD R0, 8(RSP)
	CALL ·start(SB)
	MOVD 16(RSP), R0
	MOVD R0, RSP
	JMP  _rt0_arm64_linux(SB)

TEXT ·entryPoints(SB), NOSPLIT, $0-16
	MOVD $·entry(SB), R0
	MOVD R0, ours+0(FP)
	MOVD $_rt0_arm64_linux(SB), R0
	MOVD R0, runtimes+8(FP)
	RET
