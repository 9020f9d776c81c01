package diagnose

import "jobcoach/internal/job"

// wording is what is said of a cause or of a signature. NAME stands for the subject.
type wording struct {
	// meaning needs no subject, and named replaces it where there is one.
	meaning, named string
	fix            string
	// rules are those of the linter whose findings can explain it.
	rules []string
}

// phrases complete "The cause is".
var phrases = map[job.Cause]string{
	job.CauseOutOfMemory: "too little memory", job.CauseGPUOutOfMemory: "too little GPU memory", job.CauseTimeout: "the time limit",
	job.CauseDiskFull: "a full disk or quota", job.CauseMissingModule: "a missing module", job.CauseMissingPackage: "a missing package",
	job.CauseMissingLibrary: "a missing library", job.CauseCommandNotFound: "a command that was not found", job.CauseFileNotFound: "a missing file",
	job.CausePermissionDenied: "a denied permission", job.CauseNoGPU: "the lack of a usable GPU", job.CauseIllegalInstruction: "a program built for another processor",
	job.CauseLaunchFailure: "ranks that could not start or connect", job.CauseCrash: "a crash", job.CauseException: "an error in the program",
	job.CauseNodeFailure: "a failed node", job.CausePreempted: "pre-emption", job.CauseCancelled: "a cancellation",
}

// Phrase names a cause in a few words. It is "" for one that is unknown.
func Phrase(cause job.Cause) string { return phrases[cause] }

var (
	ignoredRequest = []string{"directive-after-command", "directive-misspelt", "wrong-scheduler-directive", "directive-variable"}
	softwareRules  = []string{"conda-without-hook", "module-lost", "bash-syntax-in-sh", "missing-interpreter"}
	shellRules     = []string{"crlf", "bad-interpreter", "shell-syntax-error", "shell-slip", "broken-continuation", "bash-syntax-in-sh"}
	pathRules      = []string{"missing-workdir", "wrong-scheduler-variable", "unset-scheduler-variable", "array-index-off-by-one", "broken-continuation", "shell-slip", "crlf"}
)

func with(rules []string, more ...string) []string { return append(more, rules...) }

var causeWordings = map[job.Cause]wording{
	job.CauseOutOfMemory: {
		meaning: "It ran out of memory.", fix: "Ask for more memory, or have the program hold less of its data at once.",
		rules: with(ignoredRequest, "memory-without-unit", "memory-scope", "memory-flag-exceeds-request", "memory-too-small"),
	},
	job.CauseGPUOutOfMemory: {
		meaning: "It ran out of memory on the GPU.",
		fix:     "Use a smaller batch or model, or ask for a GPU with more memory. More memory for the job does not help: that is the node's, not the GPU's.",
		rules:   []string{"gpu-ids-fixed", "duplicate-tasks"},
	},
	job.CauseTimeout: {
		meaning: "It reached its time limit.", fix: "Ask for more time, or have it save its state and go on in another job.",
		rules: with(ignoredRequest, "time-too-short", "idle-forever", "threads-below-cores"),
	},
	job.CauseDiskFull: {
		meaning: "It could not write, because a disk was full.",
		fix:     "Free some space, or write elsewhere; df -h FOLDER shows what is left. If it was /tmp, set TMPDIR to a larger folder. Files that it wrote may be cut short.",
	},
	job.CauseMissingModule: {
		meaning: "A module could not be loaded.", named: "The module NAME could not be loaded.",
		fix:   "Look up its exact name and version with module spider or module avail, and correct the module load line.",
		rules: []string{"module-unknown", "crlf"},
	},
	job.CauseMissingPackage: {
		meaning: "A package that it needs is not installed where it looked.", named: "It needs NAME, which is not installed where it looked.",
		fix: "Install it, or have the script load the module or environment that has it.", rules: softwareRules,
	},
	job.CauseMissingLibrary: {
		meaning: "A shared library that the program needs was not found.", named: "The program needs the shared library NAME, which was not found.",
		fix: "In the script, load the same modules that the program was built with. ldd PROGRAM lists what it lacks.", rules: softwareRules,
	},
	job.CauseCommandNotFound: {
		meaning: "A command was not found.", named: "The command NAME was not found.",
		fix:   "Check its spelling, and have the script load its module or environment first. A program in the job's own folder needs ./ before its name.",
		rules: with(softwareRules, shellRules...),
	},
	job.CauseFileNotFound: {
		meaning: "A file or folder was not found.", named: "The file or folder NAME was not found.",
		fix:   "Check the path. A relative one starts from the folder that the job runs in, and a node does not see the login node's /tmp.",
		rules: pathRules,
	},
	job.CausePermissionDenied: {
		meaning: "It lacked the permission to use a file or folder.", named: "It lacked the permission to use NAME.",
		fix:   "Check with ls -ld who may use it, or write to a folder of your own. A path that begins at / by mistake often comes from an empty variable.",
		rules: pathRules,
	},
	job.CauseNoGPU: {
		meaning: "The program needs a GPU, and found none that it could use.",
		fix:     "Ask for a GPU, in a queue that has them. A container also needs --nv to see it.",
		rules:   with(ignoredRequest, "gpu-not-requested", "gpu-ids-fixed", "gpus-exceed-request", "application-misuse"),
	},
	job.CauseIllegalInstruction: {
		meaning: "The program was built for another kind of processor than the node's.",
		fix:     "Build it again without -march=native or -xHost, or ask for nodes of the kind that it was built on.",
	},
	job.CauseLaunchFailure: {
		meaning: "Its ranks could not be started, or could not reach each other.",
		fix:     "Load the MPI that the program was built with, and start it the way that your cluster's guide shows. If it has worked before, tell the help desk which nodes it had.",
		rules:   with(ignoredRequest, "ranks-mismatch", "launcher-misuse", "multi-node-without-launcher", "srun-cores-not-inherited"),
	},
	job.CauseCrash: {
		meaning: "The program crashed.", fix: "Try a small input, check that the inputs are whole, and load the modules that the program was built with.",
	},
	job.CauseException: {
		meaning: "The program stopped with an error of its own.", named: "The program stopped with an error of its own: NAME.",
		fix: "Correct the code or its input, and try it on a small case before you submit it again.",
	},
	job.CauseNodeFailure: {meaning: "A node failed under it.", fix: "This is not your fault. Submit it again, and tell the help desk if it happens twice."},
	job.CausePreempted: {
		meaning: "It was pre-empted: its nodes were given to a job of higher priority.",
		fix:     "Submit it again, unless it was put back in the queue. Have it save its state as it goes, or use a queue without pre-emption.",
	},
	job.CauseCancelled: {meaning: "It was cancelled, by its owner or an admin."},
	job.CauseUnknown:   {meaning: "Nothing shows why it failed."},
}

// signatureWordings say more than their causes' do. What they leave out comes from those.
var signatureWordings = map[string]wording{
	"oom-kill":         {meaning: "It was killed because it ran out of memory."},
	"killed":           {meaning: "The program was killed from outside, most likely because memory ran out."},
	"worker-killed":    {meaning: "One of its worker processes was killed, most likely because memory ran out.", fix: "Ask for more memory, or start fewer workers: each holds its own copy of the data."},
	"java-heap":        {meaning: "The program reached the limit of its own heap.", fix: "Raise that limit (-Xmx for Java), and ask for about a quarter more memory than it."},
	"own-memory-limit": {meaning: "The program reached a memory limit of its own.", fix: "Raise that limit in the program's options, and ask for a little more memory than it."},
	"shared-memory":    {meaning: "Its workers ran out of shared memory.", fix: "Start fewer workers, or ask for more memory."},
	"thread-limit":     {meaning: "The program could not start another thread.", fix: "Have it start no more threads than it has cores, for example with OMP_NUM_THREADS."},
	"cpu-time-limit":   {meaning: "It used up its limit of CPU time.", fix: "Raise that limit: cput under PBS, or else ulimit -t."},
	"cores-exceeded":   {meaning: "The scheduler ended it for using more cores than it asked for.", fix: "Ask for as many cores as it starts threads, or start fewer.", rules: []string{"threads-exceed-cores"}},
	"requeued":         {meaning: "It was stopped and put back in the queue, as pre-emption or an admin does.", fix: "It runs again by itself, from the top."},
	"quota":            {meaning: "It could not write, because your quota is used up.", fix: "Delete or move files, or write to scratch space. A quota also counts the number of files. Files that it wrote may be cut short."},
	"file-size-limit":  {meaning: "A file grew beyond the size that is allowed.", fix: "Write several smaller files, or check ulimit -f."},
	"module-hidden":    {fix: "It needs other modules first: module spider with its full name lists them. Load those before it."},
	"module-conflict":  {fix: "It may clash with a module that is loaded already. Begin with module purge, and load one version of each."},
	"module-command":   {meaning: "The module command is not set up in the job's shell, so no module was loaded.", fix: "Make the script's first line #!/bin/bash -l."},
	"conda-hook": {
		meaning: "conda activate failed, so the job ran without its environment.",
		fix:     `Put eval "$(conda shell.bash hook)" before conda activate: a job does not inherit your login's set-up.`, rules: softwareRules,
	},
	"conda-environment":      {meaning: "Its conda environment was not found.", named: "The conda environment NAME was not found.", fix: "conda env list shows the names that exist."},
	"library-version":        {meaning: "A shared library was found, but not in the version that the program needs.", named: "A shared library was found, but in a version that lacks NAME."},
	"python-package":         {named: "Python could not find the package NAME.", fix: "Have the script activate the environment that has it, or install it there with python -m pip install or conda install."},
	"python-package-version": {named: "The installed version of the Python package NAME lacks what the code imports.", fix: "Install the version that the code was written for."},
	"r-package":              {named: "R could not load the package NAME.", fix: "Load the same version of R on the login node, and install it there with install.packages() or BiocManager::install()."},
	"perl-package":           {named: "Perl could not find the module NAME.", fix: "Install it with cpanm, or have the script set PERL5LIB to where it is."},
	"julia-package":          {named: "Julia could not find the package NAME.", fix: "Start julia with --project, and run Pkg.instantiate() or Pkg.add() on the login node first."},
	"crlf":                   {meaning: "A script has Windows line endings.", fix: "Convert it with dos2unix."},
	"not-executable":         {meaning: "A program is not marked as executable.", named: "NAME is not marked as executable.", fix: "Mark it with chmod +x."},
	"interpreter":            {meaning: "The program on a script's #! line was not found.", named: "A script's #! line names a program that was not found: NAME.", fix: "Correct that line, or load the module that has the program."},
	"exit-127":               {meaning: "Its exit code means that a command or one of its libraries was not found."},
	"read-only":              {meaning: "It tried to write to a file system that is read-only there.", fix: "Write to a scratch or project folder. A container needs that folder given to it with --bind."},
	"log-folder":             {named: "It never began: the folder for its log, NAME, does not exist.", fix: "Make that folder with mkdir -p before you submit. The script cannot do it, since the log is opened first.", rules: []string{"directive-variable"}},
	"log-not-opened":         {named: "It probably never began: the scheduler made no log in NAME.", fix: "Check that you may write there, that your quota has room, and that the nodes see that folder."},
	"gpu-too-old":            {meaning: "The node's GPU or its driver does not suit this build of the program.", fix: "Ask for another model of GPU, or use a build for this GPU and its version of CUDA."},
	"gpu-number":             {meaning: "The program asked for a GPU that the job does not have.", fix: "A job's GPUs are numbered from 0. Start no more processes on a node than it has GPUs, or ask for more."},
	"cpu-only-build":         {meaning: "This build of PyTorch cannot use a GPU.", fix: "Install a build with CUDA in its environment."},
	"gpu-broken":             {meaning: "A GPU had a hardware fault.", fix: "This is not your fault. Submit it again, and tell the help desk which node it had."},
	"too-many-ranks":         {meaning: "The launcher was told to start more ranks than the job has room for.", fix: "Leave the number of ranks to the launcher, or ask for as many tasks as it starts."},
	"srun-step":              {meaning: "srun could not start its step.", fix: "Make srun's options fit within the job's own request, or leave them out."},
	"mpi-mismatch":           {meaning: "The program's MPI could not talk to the launcher.", fix: "Start it with the mpirun of the MPI that it was built with, or give srun the right --mpi; srun --mpi=list shows the choices."},
	"port-in-use":            {meaning: "The port at which its ranks meet was taken, perhaps by another job on the node.", fix: "Give each job its own port, or use torchrun --standalone on one node."},
	"rendezvous":             {fix: "Give every rank the same address and port of the first node, its own rank and its own GPU, and start as many as are expected."},
	"lost-rank":              {meaning: "Its ranks lost contact with each other.", fix: "One of them may have stopped first, so look in the other ranks' logs. NCCL_DEBUG=INFO shows more of a network fault."},
	"segfault": {
		meaning: "The program crashed with a segmentation fault: it touched memory that was not its own.",
		fix:     "Check its input, and load the modules that it was built with. Fortran and OpenMP programs often need ulimit -s unlimited. For your own code, build with -g -fsanitize=address to find the line.",
	},
	"bus-error":    {meaning: "The program crashed with a bus error.", fix: "That comes from a file that changed or filled up while it was in use, such as the program itself, or from too little memory."},
	"arithmetic":   {meaning: "The program crashed on bad arithmetic, such as a division by zero.", fix: "Check its input for zeros and for values that are out of range."},
	"uncaught":     {meaning: "The program aborted on an error that it did not catch.", named: "The program aborted on an error that it did not catch: NAME."},
	"gpu-fault":    {meaning: "Code on the GPU went out of bounds.", fix: "Check labels and indices. CUDA_LAUNCH_BLOCKING=1 makes the error show at its true line."},
	"shell-syntax": {meaning: "The shell could not run a line of the script.", fix: "Correct that line; jobcoach lint finds such mistakes before you submit.", rules: with(shellRules, "unset-scheduler-variable", "wrong-scheduler-variable")},
	"arguments":    {meaning: "The program refused its arguments.", fix: "Check its command line, and that no variable in it is empty.", rules: pathRules},
	"open-files":   {meaning: "The program had too many files open at once.", fix: "Raise the limit with ulimit -n in the script, or have it close files sooner."},
	"network":      {meaning: "The program could not reach another machine.", fix: "Compute nodes often have no internet. Download what it needs on the login node first."},
	"file-system":  {meaning: "A file system failed to answer, or a file was replaced while it was in use.", fix: "Submit it again, and tell the help desk if it happens twice."},
	"licence":      {meaning: "The program could not get a licence.", fix: "All may be in use. Try again later, or ask the help desk how a job reserves one."},
	"mpi-abort":    {meaning: "A rank stopped the program with an error.", fix: "Its reason should stand above that line, or in the program's own output file."},
	"interrupted":  {meaning: "It was interrupted by a signal."},
}
