package job

import (
	"slices"
	"time"
)

// Cause is why a job failed.
type Cause string

// The causes, as the JSON has them.
const (
	CauseOutOfMemory        Cause = "out_of_memory"
	CauseGPUOutOfMemory     Cause = "gpu_out_of_memory"
	CauseTimeout            Cause = "timeout"
	CauseDiskFull           Cause = "disk_full"
	CauseMissingModule      Cause = "missing_module"
	CauseMissingPackage     Cause = "missing_package"
	CauseMissingLibrary     Cause = "missing_library"
	CauseCommandNotFound    Cause = "command_not_found"
	CauseFileNotFound       Cause = "file_not_found"
	CausePermissionDenied   Cause = "permission_denied"
	CauseNoGPU              Cause = "no_gpu"
	CauseIllegalInstruction Cause = "illegal_instruction"
	CauseLaunchFailure      Cause = "launch_failure"
	CauseCrash              Cause = "crash"
	CauseException          Cause = "exception"
	CauseNodeFailure        Cause = "node_failure"
	CausePreempted          Cause = "preempted"
	CauseCancelled          Cause = "cancelled"
	CauseUnknown            Cause = "unknown"
)

// Causes lists them all.
var Causes = []Cause{
	CauseOutOfMemory, CauseGPUOutOfMemory, CauseTimeout, CauseDiskFull, CauseMissingModule, CauseMissingPackage, CauseMissingLibrary,
	CauseCommandNotFound, CauseFileNotFound, CausePermissionDenied, CauseNoGPU, CauseIllegalInstruction, CauseLaunchFailure,
	CauseCrash, CauseException, CauseNodeFailure, CausePreempted, CauseCancelled, CauseUnknown,
}

// Failure is what a job's logs show. Its texts are the owner's, with secrets removed.
type Failure struct {
	Cause Cause `json:"cause"`
	// Signature names the message that was recognised, and Subject is what that was about, such as a module.
	Signature string `json:"signature,omitempty"`
	Subject   string `json:"subject,omitempty"`
	// Log is the path of the log that has the Evidence.
	Log      string   `json:"log,omitempty"`
	Evidence []string `json:"evidence,omitempty"`
	// Unread says why Log, or any log, could not be read.
	Unread Unread `json:"unread,omitempty"`
	// ExitCode is set where more is known than the job's own tells.
	ExitCode int `json:"exit_code,omitempty"`
	// NeedsMemory says that a larger request is the cure, which it is not for a program's own limit.
	NeedsMemory bool `json:"needs_memory,omitempty"`
}

// Unread is why a log was not read.
type Unread string

// The reasons.
const (
	LogPathUnknown   Unread = "path_unknown"
	LogMissing       Unread = "missing"
	LogFolderMissing Unread = "folder_missing"
	LogNotAFile      Unread = "not_a_file"
	LogDenied        Unread = "denied"
	// LogOfOtherUser says that we cannot take on the owner's rights.
	LogOfOtherUser Unread = "other_user"
	LogOverwritten Unread = "overwritten"
	LogUnreadable  Unread = "unreadable"
)

// LogFiles is where a job wrote, as far as its scheduler knows.
type LogFiles struct {
	// Stderr is the same as Stdout where there is one log.
	Stdout, Stderr string
	// ExitCode is the script's true code, or 0.
	ExitCode int
	// WasNotOpened says that the scheduler may have failed to open them, and so never began the script.
	WasNotOpened bool
	// WrittenBy is the latest time at which this job can have written them.
	WrittenBy time.Time
}

// Cause returns "" for a job that has not failed. The scheduler's word comes first, then the
// log's, and then the signal's. A job that completed has one if its log shows a fatal error.
func (j *Job) Cause() Cause {
	if cause := j.SchedulersCause(); cause != "" {
		return cause
	}
	switch {
	case j.Failure != nil && j.Failure.Cause != CauseUnknown:
		return j.Failure.Cause
	case j.State != Failed && (j.State != Completed || j.Signal == 0):
		return ""
	case j.Signal == sigIll:
		return CauseIllegalInstruction
	case slices.Contains(crashSignals, j.Signal):
		return CauseCrash
	case j.State == Completed:
		return ""
	}
	return CauseUnknown
}

// SchedulersCause is "" unless the scheduler itself ended the job.
func (j *Job) SchedulersCause() Cause {
	switch j.State {
	case OutOfMemory:
		return CauseOutOfMemory
	case Timeout, "deadline":
		return CauseTimeout
	case Cancelled:
		return CauseCancelled
	case "node_fail", "boot_fail":
		return CauseNodeFailure
	case "preempted":
		return CausePreempted
	}
	return ""
}

// Signals go by their numbers on Linux, whichever system reads the record.
const sigIll = 4

var (
	crashSignals = []int{6, 7, 8, 11}
	signalNames  = map[int]string{
		1: "SIGHUP", 2: "SIGINT", 3: "SIGQUIT", sigIll: "SIGILL", 5: "SIGTRAP", 6: "SIGABRT", 7: "SIGBUS", 8: "SIGFPE", 9: "SIGKILL",
		10: "SIGUSR1", 11: "SIGSEGV", 12: "SIGUSR2", 13: "SIGPIPE", 14: "SIGALRM", 15: "SIGTERM", 24: "SIGXCPU", 25: "SIGXFSZ",
	}
)

// SignalName returns "" for a number that is no signal which ends a program.
func SignalName(number int) string { return signalNames[number] }

// SignalIn returns the signal that a shell's exit code stands for, or 0.
func SignalIn(exitCode int) int {
	if SignalName(exitCode-128) == "" {
		return 0
	}
	return exitCode - 128
}
