package job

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

// Cause returns "" for a job that has not failed.
func (j *Job) Cause() Cause {
	switch j.State {
	case OutOfMemory:
		return CauseOutOfMemory
	case Timeout:
		return CauseTimeout
	case Cancelled:
		return CauseCancelled
	case Failed:
		return CauseUnknown
	case "node_fail", "boot_fail":
		return CauseNodeFailure
	case "preempted":
		return CausePreempted
	}
	return ""
}
