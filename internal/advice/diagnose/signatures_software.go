package diagnose

import "jobcoach/internal/job"

// quoted takes the quotes of any locale.
const quoted = "[‘'\"`“]([^’'\"`”]+)[’'\"`”]"

var softwareSignatures = []signature{
	{id: "module-unknown", cause: job.CauseMissingModule, role: soft,
		pattern: `The following module\(s\) are(?:$| unknown:\s*(?:"([^"]+)")?)|Unable to locate a modulefile for '([^']+)'|Unable to find: "([^"]+)"`},
	{id: "module-hidden", cause: job.CauseMissingModule, role: soft,
		pattern: `These module\(s\)(?: or|$| exist)(?:.* as requested:\s*"([^"]+)")?|cannot be loaded due to missing prereq|depends on one of the module|Cannot load module "([^"]+)"|Load of requirement (\S+) failed`},
	{id: "module-conflict", cause: job.CauseMissingModule, role: soft, pattern: `conflicts with the currently loaded module|cannot be loaded due to a conflict|Lmod has detected the following error`},
	{id: "module-command", cause: job.CauseCommandNotFound, role: soft, pattern: `\b(?:module|ml): (?:[Cc]ommand )?not found`},

	{id: "conda-hook", cause: job.CauseCommandNotFound, role: soft,
		pattern: `Run '(?:conda|mamba) init' before|shell has not been properly configured to use 'conda activate'|Shell not initialized`},
	{id: "conda-environment", cause: job.CauseMissingPackage, role: soft,
		pattern: `Could not find conda environment: (\S+)|Not a conda environment: (\S+)|Cannot activate, prefix does not exist`},

	{id: "no-gpu", cause: job.CauseNoGPU, pattern: `(?:libcuda|libnvidia-ml)\.so[.1]*: cannot open shared object file`},
	{id: "library-version", cause: job.CauseMissingLibrary, pattern: `version ` + quoted + ` not found|version (\S+) not defined in file|undefined symbol: (\w+)|symbol lookup error|relocation error`},
	{id: "library", cause: job.CauseMissingLibrary,
		pattern: `([^\s:'"/]+): cannot open shared object file|error while loading shared libraries: ([^\s:]+)|Could not load library (\S+\.so[\d.]*)|UnsatisfiedLinkError|` +
			`Library (\S+) is not found or cannot be loaded|Unable to load any of \{lib|cannot find (-l\w+)|could not load library "([^"]+)"|cannot load library '([^']+)'|MKL FATAL ERROR: Cannot load (\S+)|` +
			`(lib\S+\.so\S*) not found in the system path`},

	{id: "python-package", cause: job.CauseMissingPackage,
		pattern: `(?:Error|python[\d.]*): No module named '?([\w.]+)|PackageNotFoundError: (?:No package metadata was found for )?(\S+)|DistributionNotFound: The '([\w.-]+)|Missing optional dependency '([^']+)'|` +
			`^\s*ModuleNotFoundError|PackagesNotFoundError|No matching distribution found for (\S+)|ImportError: .*(?:pip install|conda install|not installed|[Pp]lease install|requires the \S+ (?:library|package)|Unable to find a usable engine)`},
	{id: "python-package-version", cause: job.CauseException, role: generic, pattern: `cannot import name '[^']+' from '([\w.]+)' \(.*(?:site|dist)-packages`},
	{id: "r-package", cause: job.CauseMissingPackage,
		pattern: `there is no package called ` + quoted + `|package ` + quoted + ` (?:required by .* could not be found|.*was found, but .* is required)|The package ` + quoted + ` is required`},
	{id: "perl-package", cause: job.CauseMissingPackage, pattern: `Can't locate (\S+) in @INC|Can't locate loadable object for module (\S+)`},
	{id: "julia-package", cause: job.CauseMissingPackage, pattern: `Package (\w+) (?:\[\S+\] )?(?:not found in current path|is required but does not seem to be installed)`},
	{id: "package", cause: job.CauseMissingPackage, pattern: `cannot load such file -- (\S+)|Cannot find module '([^']+)'|can't find package (\S+)|(?:NoClassDefFoundError|ClassNotFoundException): ([\w./]+)`},

	{id: "crlf", cause: job.CauseCommandNotFound, role: soft, pattern: `\$'[^']*\\r': (?:command not found|No such file)|\^M: bad interpreter|^: (?:bad interpreter|command not found)`},
	{id: "not-executable", cause: job.CausePermissionDenied, role: soft,
		pattern: `execve\(\): (\S+): Permission denied|(?:line |sh: |script: )\d+: (\./\S+): Permission denied|bad interpreter: Permission denied`},
	{id: "interpreter", cause: job.CauseCommandNotFound, role: soft, pattern: `(\S+): bad interpreter|(\S+): cannot execute: required file not found|\benv: ['‘]?([^\s'’:]+)['’]?: No such file`},
	{id: "program-path", cause: job.CauseFileNotFound, role: soft, pattern: `execve\(\): (\.{0,2}/\S+/\S+|\./\S+): No such file`},
	{id: "command", cause: job.CauseCommandNotFound, role: soft,
		pattern: `([^\s:]+): [Cc]ommand not found|command not found: (\S+)|^\S+: (?:line )?\d+: (?:exec: )?(\S+): not found$|execve\(\): (\S+): No such file|` +
			`"?([^\s":]+)"?: executable file not found in|execvp error on file (\S+) \(No such|unable to find the specified executable|exec: (\S+): not found|` +
			`(?:cannot run|failed to run command) ['‘]?([^\s'’:]+)['’]?: No such file|Cannot run program "([^"]+)".*error=2,|Can't exec "([^"]+)": No such file|Command '(\S+)' not found`},
}

var hardwareSignatures = []signature{
	{id: "gpu-too-old", cause: job.CauseNoGPU,
		pattern: `no kernel image is available|driver version is insufficient|NVIDIA driver on your system is too old|CUDA_ERROR_(?:UNSUPPORTED_PTX_VERSION|NO_BINARY_FOR_GPU)|` +
			`PTX was compiled with an unsupported toolchain|only supports Ampere GPUs or newer|only supported on GPUs with compute capability`},
	{id: "gpu-number", cause: job.CauseNoGPU, pattern: `invalid device ordinal|But your machine only has: \[`},
	{id: "cpu-only-build", cause: job.CauseNoGPU, pattern: `Torch not compiled with CUDA enabled`},
	{id: "no-gpu", cause: job.CauseNoGPU,
		pattern: `No (?:CUDA|HIP) GPUs are available|Found no NVIDIA driver|no (?:CUDA|ROCm)-capable device|CUDA_ERROR_NO_DEVICE|cudaErrorNoDevice|hipErrorNoDevice|busy or unavailable|CUDA driver initialization failed|` +
			`on a CUDA device but torch\.cuda\.is_available\(\) is False|No supported gpu backend found|only supported with GPUs, no GPUs found|` +
			`(?:Error|Exception): .*(?:Unable to initialize backend '(?:cuda|gpu|rocm)'|Unknown backend:? '?(?:gpu|cuda)|No visible GPU devices)|` +
			`no GPU is(?: detected|$)|on a GPU because no GPU|no compatible GPUs|but no (?:compatible )?GPUs? (?:was|were|is|are) (?:detected|found)|No compatible (?:CUDA|OpenCL) device is available|CUDA driver not found|Cannot access accelerator device|` +
			`(?i:(?:error|exception|fatal)\b.*\b(?:no (?:cuda |nvidia |usable |supported )?(?:gpus?|cuda devices?)(?: devices?)? (?:is |are |was |were )?(?:found|available|detected|visible)|` +
			`(?:cuda|gpus?|accelerator)(?: devices?)? (?:is |are |was )?(?:(?:not |un)(?:available|found|detected)|required)|` +
			`requires (?:a |an |at least one )?(?:cuda|gpu|nvidia gpu)\b|no registered Platform called "CUDA"|no cuda runtime|(?:could not|unable to|cannot) find (?:a |any )?(?:supported |usable )?(?:gpu|cuda device)))`},
	{id: "no-gpu", cause: job.CauseNoGPU, role: soft, pattern: `NVIDIA-SMI has failed|^No devices were found`},
	{id: "gpu-broken", cause: job.CauseNodeFailure, pattern: `uncorrectable ECC error|GPU has fallen off the bus|uncorrectable NVLink error`},
	{id: "illegal-instruction", cause: job.CauseIllegalInstruction,
		pattern: `Illegal instruction|SIGILL|caught illegal operation|Illegal operand|forrtl: severe \(168\)|exitcode\s*: -4\b|` +
			`Please verify that both the operating system and the processor support|was not built to run (?:in your system|on the processor)|` +
			`compiled to use \w+ instructions, but these aren't available|built using AVX instructions, which your CPU|CPU does not support x86-64-v|CPU ISA level is lower than required|` +
			`(?:Exec format error|cannot execute binary file)`},
}

var launchSignatures = []signature{
	{id: "too-many-ranks", cause: job.CauseLaunchFailure,
		pattern: `There are not enough slots available|More processors requested than permitted|All nodes which are allocated for this job are already filled|` +
			`would result in binding more|Only allocated \d+ nodes asked for \d+`},
	{id: "srun-step", cause: job.CauseLaunchFailure,
		pattern: `Unable to create (?:job )?step|srun: (?:error|fatal): (?:Unable to (?:allocate|confirm)|Application launch failed|Task launch for|task \d+ launch failed|.*mutually exclusive|cpus.per.task set by two|` +
			`Invalid|Couldn't find the specified plugin|cannot create mpi context|invalid MPI type)|CPU binding outside of job step allocation|Unable to satisfy cpu bind request|srun: unrecognized option`},
	{id: "mpi-mismatch", cause: job.CauseLaunchFailure,
		pattern: `direct launched using "srun"|OMPI was not built with SLURM's PMI|PMI2?x?_Init(?:\(\))? (?:failed|returned)|PMI server not found|PMI2 init failed|OPAL ERROR: (?:Unreachable|Not initialized) in file`},
	{id: "mpi-start", cause: job.CauseLaunchFailure,
		pattern: `(?:Fatal error|error occurred) in P?MPI_Init|(?:MPI_INIT|orte_init|opal_init|pmix_init|ompi_rte_init) failed|(?:ORTE|PRTE) was unable to reliably start|daemon has unexpectedly failed after launch|` +
			`unable to (?:run|launch) bstrap_proxy|error setting up the (?:bootstrap|boostrap) proxies|Host key verification failed|Permission denied \(publickey|` +
			`ssh: (?:connect to host|Could not resolve hostname)|Access denied by pam_slurm_adopt|unable to reach each other for|OFI .*(?:addrinfo|endpoint open|fi_open domain).* failed|` +
			`(?:mpirun|mpiexec|prterun): Error: unknown option|does not know how to route a message|unable to connect from "\S+" to|tm_init.* failed`},
	{id: "port-in-use", cause: job.CauseLaunchFailure, pattern: `server socket has failed to listen|(?:RuntimeError|DistNetworkError).*(?:Address already in use|EADDRINUSE)`},
	{id: "rendezvous", cause: job.CauseLaunchFailure,
		pattern: `Rendezvous(?:Timeout|Connection|Closed)Error|client socket has (?:timed out|failed to connect to any)|Timed out initializing process group|DistStoreError|DEADLINE_EXCEEDED: (?:Barrier timed out|Deadline Exceeded)|` +
			`Error initializing torch\.distributed|Timed out after \d+ seconds waiting for clients|Gloo connectFullMesh failed|Duplicate GPU detected|no socket interface found|` +
			`RuntimeError: (?:Socket Timeout|connect\(\) timed out)|(?:Error|Exception).*Unable to find address for`},
}

var fileSignatures = []signature{
	{id: "file-system", cause: job.CauseUnknown, pattern: `Stale (?:NFS )?file handle|Input/output error|Transport endpoint is not connected|transport endpoint shutdown`},
	{id: "licence", cause: job.CauseUnknown, pattern: `(?i)licen[sc]e (?:checkout failed|manager error)|Licensed number of users already reached|Cannot connect to license server`},
	{id: "read-only", cause: job.CausePermissionDenied, role: soft, pattern: `Read-only file system`},
	{id: "permission", cause: job.CausePermissionDenied,
		pattern: `PermissionError[:(](?:.*: ` + quoted + `)?|AccessDeniedException: (\S+)|(?:Exception|Error|ERROR|FATAL|fatal|error|forrtl)\b.*(?i:permission denied|permission to access file denied)|^Error in install\.packages.*unable to install packages`},
	{id: "permission", cause: job.CausePermissionDenied, role: soft,
		pattern: quoted + `: Permission denied|([^\s:]+): Permission denied|(?i:permission denied)|\bEACCES\b|[Nn]o (?:write|read) permission|is not (?:writable|readable)`},
	{id: "file", cause: job.CauseFileNotFound,
		pattern: `FileNotFoundError(?:[:(]|$)(?:.*(?:directory:|name =) ` + quoted + `)?|can't open file ` + quoted + `|FileNotFoundException: (\S+)|NoSuchFileException: (\S+)|MissingInputException|Missing input files for rule|` +
			`Unable to access jarfile (\S+)|forrtl: severe \(29\)|Can't open perl script "([^"]+)"|(?:Cannot open|cannot open(?: compressed)?) file ` + quoted + `.*No such file|` +
			`(?:Exception|Error|ERROR|FATAL|[Ff]atal|error|\[E::\w+)\b.*(?i:no such file|unable to (?:find|read) file)`},
	{id: "file", cause: job.CauseFileNotFound,
		pattern: `(?i)(?:error|fatal|exception|\[E::\w+)\b.*(?:file not found|\b(?:file|directory|folder|path|index file|image|database|mount source)\b.*(?:does ?n[o']t exist|\S (?:was |is |could |can)?not (?:be )?found(?:$|[.:!,]| at\b)|non-existent)|` +
			`['"’]\S*[./]\S*['"’] does not exist|(?:could not|couldn't|cannot|can't|unable to|fail(?:ed)? to) (?:find|locate) (?:\w+ ){0,3}(?:files?|index|directory)\b|` +
			`could not open (?:input|genome|read)\w* file|No (?:alias or index|\w+) files? found|No files match pattern)|` +
			`^\s*(?:File|Directory|Input file) \S+ (?:does not exist|not found)|^\s*cannot find file "([^"]+)"|No (INCAR|POSCAR|POTCAR|KPOINTS) found|` +
			`cannot change working directory|does not appear to have a file named|could not access$|could not access or execute an executable|does not exist or is not (?:a Bowtie|accessible)|Unable to find file or directory`},
	{id: "file", cause: job.CauseFileNotFound, pattern: `(?:Error|Exception|ERROR|FATAL)\b.*\s(\S*/\S+) (?:does not exist|doesn't exist|not found|is not a (?:valid )?directory)`},
	{id: "file", cause: job.CauseFileNotFound, role: soft,
		pattern: quoted + `(?: for reading)? ?: No such file|([^\s:]+): (?:Cannot open: )?No such file|(?i:no such file or directory)|can't cd to (\S+)|(?:^|\d: )\.: (?:cannot open )?(\S+): not found`},
}
