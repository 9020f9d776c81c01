package job

var kindTitles = map[Kind]string{
	CPUStop: "Idle cores", CPUUnder: "Too many cores", CPUSerial: "A serial job on several cores", CPUOver: "Too few cores",
	MemUnder: "Too much memory", MemOver: "Too little memory", NodeIdle: "An idle node", Fragmented: "Spread over too many nodes",
	TimeUnder: "Too long a time limit", TimeOut: "Out of time", RepeatFailure: "The same failure again", Held: "Held",
	FailureStorm: "Many failures in a row", CostlyFailure: "A long job failed",
	RestartFailed: "Failed after a restart", RestartShort: "Ended soon after a restart",
	RestartHeld: "Held after a restart", RestartProblem: "Not restarted as planned",
	GPUIdle: "Idle GPUs", GPUUnder: "Little use of GPUs", Phases: "Uneven phases", TooShort: "Jobs of seconds",
	WaitingResize: "A waiting job's request", WaitingRestored: "A waiting job's old request",
	ScriptErrors: "Errors in the script",
}

// Title names a kind for people. It is "" for one that this release does not know.
func (k Kind) Title() string { return kindTitles[k] }
