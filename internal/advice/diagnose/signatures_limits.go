package diagnose

import "jobcoach/internal/job"

// The tables are tried in the order in which builtIn joins them, and the first match counts.

var harmlessLines = []signature{
	{role: retry, cause: job.CauseUnknown, inWarning: true, pattern: `Trying to restart job|Execution is retried|Error is ignored|will restart worker group`},
	// A script's own commands, as set -x and tracebacks quote them.
	{role: harmless, pattern: `^\++ |^\s*(?:raise|except|throw|echo|print\(|stop\(|die |#)\b`},
	{role: harmless, pattern: `(?:\.bashrc|\.bash_profile|\.bash_logout|\.profile|\.cshrc|\.zshrc|/etc/bashrc|/etc/profile\S*): (?:line )?\d+:`},
	{role: harmless, pattern: `(?:nvidia-smi|tput|lesspipe|manpath|xauth|dircolors|rocm-smi|nvcc|lscpu|seff|stty): (?:command )?not found`},
	{role: harmless, pattern: `^(?:/usr/bin/|/bin/)?(?:rm|rmdir|ls|find|du|which|tput|stty|chmod|chgrp|unlink|df): `},
	{role: harmless, pattern: `no version information available|cannot be preloaded|cannot change locale|Inappropriate ioctl for device|no job control in this shell`},
	{role: harmless, pattern: `Unable to register cu(?:DNN|FFT|BLAS) factory|Could not load dynamic library|TF-TRT Warning|failed call to cuInit|Could not find cuda drivers`},
	{role: harmless, pattern: `NCCL INFO|error importing function definition|Unable to create TMPDIR|Setting TMPDIR to|couldn't chdir to .* going to /tmp`},
	{role: harmless, pattern: `step creation (?:temporarily|still) disabled|Unable to unlink domain socket|_is_a_lwp|Unable to (?:remove|destroy) (?:cgroup|container)`},
	{role: harmless, pattern: `Failed to load image Python extension|Could not load the custom kernel|Error while loading conda entry point|unable to find a usable OpenFabrics|mkdir -p failed for path`},
	{role: harmless, pattern: `(?i)\b(?:no|0|zero|without|avoid|avoids|prevent|in case of|if you (?:see|get|hit|run|encounter)) (?:\w+ ){0,2}(?:out[ -]of[ -]memory|segmentation fault|segfault)`},
}

var schedulerSignatures = []signature{
	{id: "oom-kill", cause: job.CauseOutOfMemory, role: verdict, needsMemory: true, inWarning: true,
		pattern: `Detected \d+ oom[-_]kill event|task[s]? [\d,-]+: Out Of Memory|Exceeded (?:job|step) memory limit|exceeded (?:virtual |real )?memory limit|` +
			`job killed: (?:p?v?mem|swap) .*exceeded limit|Cgroup mem(?:sw|ory)? limit exceeded|Memory cgroup out of memory|Out of memory: Kill|` +
			`exceeded memory allocation|TERM_MEMLIMIT|status is: 'OUT_OF_MEMORY'|^\s*(?:Job )?State\s*[:=] ?OUT_OF_ME`},
	{id: "time-limit", cause: job.CauseTimeout, role: verdict, inWarning: true,
		pattern: `DUE TO TIME LIMIT|job killed: walltime .*exceeded limit|TERM_RUNLIMIT|status is: 'TIMEOUT'|Process exceeded running time limit|has exceeded its time limit|[Ee]xceeded (?:its )?walltime|^\s*(?:Job )?State\s*[:=] ?TIMEOUT`},
	{id: "cpu-time-limit", cause: job.CauseTimeout, role: verdict, pattern: `job killed: p?cput .*exceeded limit|CPU time limit exceeded|Cputime limit exceeded`},
	{id: "node-failure", cause: job.CauseNodeFailure, role: verdict,
		pattern: `DUE TO NODE FAILURE|[Nn]ode failure on (\S+)|job killed: node \d+ \((\S+)\) requested job (?:die|terminate)|due to node failure|^\s*(?:Job )?State\s*[:=] ?NODE_FAIL`},
	{id: "preempted", cause: job.CausePreempted, role: verdict, pattern: `DUE TO PREEMPTION|TERM_PREEMPT|[Jj]ob (?:\S+ )?(?:was |has been )?preempted|^\s*(?:Job )?State\s*[:=] ?PREEMPTED`},
	{id: "requeued", cause: job.CausePreempted, role: verdict, pattern: `DUE TO JOB REQUEUE`},
	{id: "cancelled", cause: job.CauseCancelled, role: verdict,
		pattern: `\*\*\* JOB \S+ (?:ON \S+ )?CANCELLED AT \S+ (?:DUE to SIGNAL \w+ )?\*\*\*|Job deleted (?:at|as a result of) request of|TERM_OWNER|^\s*(?:Job )?State\s*[:=] ?CANCELLED`},
	{id: "cores-exceeded", cause: job.CauseUnknown, role: verdict, pattern: `job killed: ncpus .*exceeded limit`},
}

var limitSignatures = []signature{
	// The network's locked memory is not the job's.
	{id: "lost-rank", cause: job.CauseLaunchFailure, role: echo, pattern: `\bibv_\w+.*(?:failed|Cannot allocate memory)`},
	{id: "gpu-memory", cause: job.CauseGPUOutOfMemory, inWarning: true, pattern: `NCCL WARN Cuda failure (?:\d+ )?'out of memory'`},
	{id: "gpu-memory", cause: job.CauseGPUOutOfMemory,
		pattern: `(?i)(?:cuda|hip|gpu|xpu|rocm)(?: runtime| driver)?(?: error| failure)?(?: \(?\d+\)?)? ?:? '?out of memory|torch\.(?:cuda\.)?OutOfMemoryError|` +
			`(?:CUDA|HIP)_ERROR_OUT_OF_MEMORY|cudaErrorMemoryAllocation|hipErrorOutOfMemory|CU(?:BLAS|DNN|SOLVER|SPARSE)_STATUS_ALLOC_FAILED|CUFFT_ALLOC_FAILED|` +
			`cupy\.cuda\.memory\.OutOfMemoryError|Out of GPU memory|Out of memory on device|(?:cuda|cuMem|hip)M?alloc\w*.*(?:failed|out of memory)|` +
			`No available memory for the cache blocks|larger than the (?:maximum number of tokens that can be stored in|available) KV cache|` +
			`(?:not enough|insufficient) (?:free )?(?:gpu|device) memory|failed to allocate .*(?:gpu|device) memory|Kokkos.* Cuda memory space failed to allocate|` +
			`\.cuh?\b.*out of memory`},
	{id: "memory-refused", cause: job.CauseOutOfMemory, needsMemory: true, pattern: `OOM when allocating tensor.*(?:device:CPU|allocator (?:mkl)?cpu)`},
	{id: "gpu-memory", cause: job.CauseGPUOutOfMemory,
		pattern: `OOM when allocating tensor|Allocator \(GPU_\d+_bfc\) ran out of memory|RESOURCE_EXHAUSTED: (?:Out of memory|Failed to allocate)|Resource exhausted: Out of memory|ResourceExhaustedError.*failed to allocate memory`},

	{id: "java-heap", cause: job.CauseOutOfMemory, pattern: `OutOfMemoryError: (?:Java heap space|GC overhead|Requested array size|Metaspace)|(?i:JavaScript heap out of memory)`},
	{id: "thread-limit", cause: job.CauseException, pattern: `unable to create (?:new )?native thread|pthread_create failed|Thread creation failed|can't start new thread`},
	{id: "own-memory-limit", cause: job.CauseOutOfMemory,
		pattern: `not enough memory for BAM sorting|limitGenomeGenerateRAM.* is too small|galloc: +could not allocate memory|Out-of-memory error in routine|` +
			`vector memory (?:limit|exhausted)|Please increase MaxCore|exceeds maximum array size preference`},
	{id: "shared-memory", cause: job.CauseOutOfMemory, pattern: `insufficient shared memory \(shm\)|out of shared memory`},
	{id: "memory-refused", cause: job.CauseOutOfMemory, needsMemory: true,
		pattern: `MemoryError(?:[:(]|$)|std::bad_alloc|St9bad_alloc|[Cc]annot allocate (?:memory|vector of size)|can't allocate memory|insufficient virtual memory|` +
			`Allocation would exceed memory limit|Error allocating \d+ bytes|insufficient memory for the Java Runtime|Could not reserve enough space for|` +
			`memory allocation of \d+ bytes failed|^Out of memory\b|[Mm]emory exhausted|MATLAB:nomem|killed due to the node running low on memory`},
	{id: "memory-refused", cause: job.CauseOutOfMemory,
		pattern: `(?i)(?:error|fatal|fail\w*|abort\w*|exception)\b.*\b(?:out[ -]of[ -]memory|(?:not enough|insufficient) memory)|\bran out of memory\b|: out of memory\b|` +
			`(?:fail(?:ed)? to|unable to|could not|couldn't|cannot|can't) (?:re)?allocate (?:[\w.]+ ){0,3}(?:memory|bytes|[KMGT]i?B)\b|` +
			`(?:memory allocation|\b[mc]alloc(?:\(\))?|realloc) (?:has )?fail|^\s*not enough memory`},

	{id: "quota", cause: job.CauseDiskFull, pattern: `(?i)(?:dis[kc]|storage|inode|file|jobfs) quota exceeded|\bEDQUOT\b|over (?:disk )?quota|exceeded jobfs`},
	{id: "no-space", cause: job.CauseDiskFull,
		pattern: `(?i)no space left on|\bENOSPC\b|not enough (?:free )?(?:disk )?space (?:on|in|left)|(?:insufficient|not enough|out of) (?:free )?disk space|NoSpaceLeftError|` +
			`\bdisk (?:is |may be )?full\b|file ?system (?:is )?full|PytorchStreamWriter failed writing file|Erroneous write\. Write -?\d+ instead of`},
	{id: "file-size-limit", cause: job.CauseDiskFull, pattern: `(?i)file size limit exceeded|\[Errno 27\] File too large`},
}
