package diagnose

import "jobcoach/internal/job"

var crashSignatures = []signature{
	{id: "segfault", cause: job.CauseCrash,
		pattern: `(?i:segmentation (?:fault|violation))|SIGSEGV|caught segfault|\bsegfault at\b|SEGV\b|exitcode\s*: -11\b|(?i:\bsignal:? \(?11\b)|AddressSanitizer: [a-z]|return code = -11\b`},
	{id: "bus-error", cause: job.CauseCrash, pattern: `Bus error|SIGBUS|caught bus error`},
	{id: "arithmetic", cause: job.CauseCrash, pattern: `Floating[ -]point exception(?:$|[^s])|SIGFPE|sigFpe::sigHandler|forrtl: error \((?:65|72|73|75)\)`},
	{id: "heap-corrupt", cause: job.CauseCrash,
		pattern: `double free (?:or corruption|detected)|(?:free|malloc|realloc|munmap_chunk)\(\): (?:invalid|corrupted|memory corruption|unaligned)|corrupted (?:size vs\. prev_size|double-linked list)|` +
			`stack smashing detected|buffer overflow detected`},
	{id: "gpu-fault", cause: job.CauseException, role: generic, pattern: `an illegal memory access was encountered|device-side assert triggered|block: \[[\d,]+\], thread: .*Assertion`},
	{id: "assertion", cause: job.CauseCrash, role: generic, pattern: "Assertion [`'‘].*['’] failed"},
}

var exceptionSignatures = []signature{
	// These are exceptions too, but only report what happened to another process.
	{id: "worker-killed", cause: job.CauseOutOfMemory, role: echo, pattern: `is killed by signal: Killed|SIGKILL\(-9\)|died with <Signals\.SIGKILL|terminated with signal SIGKILL`},
	{id: "lost-rank", cause: job.CauseLaunchFailure, role: echo,
		pattern: `NCCL error|nccl(?:System|Remote|Internal|UnhandledCuda)Error|DistBackendError|DistNetworkError|Watchdog caught collective operation timeout|NCCL communicator was aborted|` +
			`Connection (?:closed|reset) by peer|ProcessGroupNCCL.*(?:[Tt]imeout|timed out)|(?:ORTE|PRTE) has lost communication|error: +mpi/pmi|PMIX ERROR: UNREACHABLE`},
	{id: "interrupted", cause: job.CauseCancelled, role: echo, pattern: `^KeyboardInterrupt`},
	{role: echo, cause: job.CauseUnknown,
		pattern: `ChildFailedError|CalledProcessError|ProcessRaisedException|ProcessExitedException|SignalException|BrokenProcessPool|TerminatedWorkerError|BrokenPipeError|RemoteTraceback|` +
			`DataLoader worker .*exited unexpectedly|KilledWorker|^RuleException|^WorkflowError|SpawnedJobError|Error executing process|^Error in (?:rule|group) |^SystemExit|forrtl: error \(78\)`},

	{id: "shell-syntax", cause: job.CauseException, role: generic, pattern: `(?:line )?\d+: (?:[Ss]yntax error|unexpected EOF while looking|.*: (?:unbound variable|bad substitution))`},
	{id: "arguments", cause: job.CauseException, role: generic, pattern: `: error: (?:unrecognized arguments|the following arguments are required|argument \S+:)`},
	{id: "open-files", cause: job.CauseException, pattern: `Too many open files`},
	{id: "network", cause: job.CauseException, role: generic, pattern: `(?:Error|Exception)\b.*(?:Network is unreachable|Name or service not known|Temporary failure in name resolution|Could not resolve host)`},
	{id: "r-error", cause: job.CauseException, role: generic, pattern: `^Error in .*(?::$| : )|^Error in \S+\(.*,$|^Error: (?:unexpected |object |C stack usage|package or namespace load failed)`},
	{id: "exception", cause: job.CauseException, role: generic,
		pattern: `^\s*(?:Caused by: )?((?:[\w$]+\.)*[A-Z]\w*(?:Error|Exception)|Exception|StopIteration)(?::|$)|^Exception in thread "[^"]*" ([\w.$]+)|^ERROR: (?:LoadError: )?(\w+Error)\b|^ERROR: LoadError|` +
			`Fortran runtime error|forrtl: severe|^ERROR STOP|thread '[^']*'.* panicked at|^panic: |^Error using \S|^(?:Unrecognized|Undefined) function|^Index (?:exceeds|in position \d+ )|^Error in \w+ \(line \d+\)|` +
			`(?:Illegal division by zero|Can't (?:call method|use an undefined|use string|locate object method)|Undefined subroutine|Global symbol|syntax error|Not an? \w+ reference|^Died).* at \S+ line \d+`},
	{id: "program-error", cause: job.CauseException, role: generic,
		pattern: `^\s*Fatal error:$|FOAM FATAL (?:IO )?ERROR|Error termination via Lnk1e|^ERROR(?: on proc \d+)?: .*\(\S+\.cpp:\d+\)|^\s*Error in routine \w+|^FATAL ERROR: |A USER ERROR has occurred|` +
			`EXITING because of (?:FATAL|fatal|INPUT)|ORCA finished by error termination|I REFUSE TO CONTINUE WITH THIS SICK JOB|VERY BAD NEWS! internal error|ZBRENT: fatal error|PETSC ERROR: -+ Error Message|-- FATAL CALLED --|^ \* \[ABORT\]|^r\(\d+\);$`},
}

var echoSignatures = []signature{
	{id: "killed", cause: job.CauseOutOfMemory, role: echo,
		pattern: `\d+ Killed\b|^Killed$|task[s]? [\d,-]+: Killed|(?i:signal:? \(?9\b)|exitcode\s*: -9\b|(?:return ?code|exit(?:ed with)? (?:code|status|value)) ?[=:(]? ?(?:-9|137)\b|error exit status \(137\)`},
	{id: "uncaught", cause: job.CauseCrash, role: echo, pattern: `terminate called after throwing an instance of '([^']+)'|terminate called without`},
	{id: "aborted", cause: job.CauseCrash, role: echo, pattern: `\d+ Abort(?:ed)?\b|^Aborted(?: \(core dumped\))?$|: Aborted\b|SIGABRT|(?i:signal:? \(?6\b)|\(core dumped\)`},
	{id: "mpi-abort", cause: job.CauseException, role: echo, pattern: `MPI_ABORT was invoked|called MPI_Abort|(?:error occurred|Fatal error) in P?MPI_\w+`},
	{id: "r-halted", cause: job.CauseException, role: echo, pattern: `^Execution halted`},
	{role: echo, cause: job.CauseUnknown,
		pattern: `srun: error: .*(?:Exited with exit code|Terminated)|\*\*\* STEP \S+ .*CANCELLED|BAD TERMINATION|Primary job +terminated normally|exited with non-zero status|` +
			`failed \(exitcode: |exits with return code|Exiting because a job execution failed|exited with non-zero exit code|terminated with an error exit status|^make.*\*\*\* .*Error \d`},
}
