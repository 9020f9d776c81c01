package job

// Lately is a running job's use of its cores between the monitor's last samples. It is zero where that is not known.
type Lately struct {
	// Busy says that the last sample found it at work.
	Busy bool `json:"busy,omitempty"`
	// Quiet is how long it has been idle, at Load.
	Quiet Seconds `json:"quiet_seconds,omitempty"`
	Load  float64 `json:"cores_used,omitempty"`
}
