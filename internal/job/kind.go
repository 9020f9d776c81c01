package job

// Kind says what is wrong with a job's request.
type Kind string

// The kinds of alert.
const (
	CPUStop   Kind = "cpu_stop"
	CPUUnder  Kind = "cpu_under"
	CPUSerial Kind = "cpu_serial"
	CPUOver   Kind = "cpu_over"
	MemUnder  Kind = "mem_under"
	MemOver   Kind = "mem_over"

	NodeIdle      Kind = "node_idle"
	Fragmented    Kind = "fragmented"
	TimeUnder     Kind = "time_under"
	TimeOut       Kind = "time_out"
	RepeatFailure Kind = "repeat_failure"
	Held          Kind = "held"
	TooShort      Kind = "too_short"

	// RestartFailed and RestartShort are about how a restarted run ended.
	RestartFailed Kind = "restart_failed"
	RestartShort  Kind = "restart_short"
	// RestartHeld is a job that may have run already, and RestartProblem one that did not
	// start again as its owner was told.
	RestartHeld    Kind = "restart_held"
	RestartProblem Kind = "restart_problem"

	GPUIdle  Kind = "gpu_idle"
	GPUUnder Kind = "gpu_under"
	Phases   Kind = "phases"

	// FailureStorm is many jobs in a row that failed for one cause, and CostlyFailure is one long job.
	FailureStorm  Kind = "failure_storm"
	CostlyFailure Kind = "costly_failure"

	// WaitingResize is about the request of jobs that have not started, and WaitingRestored undoes that.
	WaitingResize   Kind = "waiting_resize"
	WaitingRestored Kind = "waiting_restored"

	// ScriptErrors is a script with errors that was not checked at submission.
	ScriptErrors Kind = "script_errors"
)

// Kinds lists them all.
var Kinds = []Kind{
	CPUStop, CPUUnder, CPUSerial, CPUOver, MemUnder, MemOver, NodeIdle, Fragmented, TimeUnder, TimeOut, RepeatFailure, Held, TooShort,
	GPUIdle, GPUUnder, Phases, RestartFailed, RestartShort, RestartHeld, RestartProblem,
	FailureStorm, CostlyFailure,
	WaitingResize, WaitingRestored,
	ScriptErrors,
}

// FollowsRestart reports whether the alert says what came of a restart. It gives no advice.
func (k Kind) FollowsRestart() bool {
	return k == RestartFailed || k == RestartShort || k == RestartHeld || k == RestartProblem
}

// IsAboutWaiting reports whether the alert has a Resizing.
func (k Kind) IsAboutWaiting() bool { return k == WaitingResize || k == WaitingRestored }
