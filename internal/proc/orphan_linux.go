package proc

import "syscall"

// dieWithParent keeps an orphaned command from acting after we were killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
