// Package guard keeps a submission alive when Go's runtime cannot start, as under ulimit -v,
// a tight ulimit -u or a malformed GOMEMLIMIT.
//
// An installed wrapper starts here, and not at the runtime's entry point. It forks. The child
// starts the runtime and does the check. The parent waits for the answer, and then becomes the real
// command, with the environment, signals, limits and streams that it was given. Where the check can
// only advise, Slurm's sbatch runs beside it instead, and the parent waits for both.
//
// A shell script cannot do this job. dash drops exported functions such as module from the
// environment, and bash sleeps for 15 seconds and exits when it cannot fork.
//
// The files named early_* run before the runtime. Their code must not allocate, panic, defer,
// use maps or goroutines, or rely on a package's initialisation.
package guard
