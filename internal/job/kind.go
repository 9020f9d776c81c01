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
	RestartFailed Kind = "restart_failed"

	GPUIdle  Kind = "gpu_idle"
	GPUUnder Kind = "gpu_under"
	Phases   Kind = "phases"
)

// Kinds lists them all.
var Kinds = []Kind{
	CPUStop, CPUUnder, CPUSerial, CPUOver, MemUnder, MemOver, NodeIdle, Fragmented, TimeUnder, TimeOut, RepeatFailure, Held,
	GPUIdle, GPUUnder, Phases, RestartFailed,
}
