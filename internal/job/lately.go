package job

// Lately is a running job's use of its cores between the monitor's last samples. It is zero where that is not known.
type Lately struct {
	// Busy says that the last sample found it at work.
	Busy bool `json:"busy,omitempty"`
	// Quiet is how long it has been idle, at Load.
	Quiet Seconds `json:"quiet_seconds,omitempty"`
	Load  float64 `json:"cores_used,omitempty"`
}

// Idleness is what a running job leaves idle, by the site's thresholds. It is zero for a job that is at work.
type Idleness struct {
	// Cores are idle beside the CoresUsed. CoresFor is set where the job was busier before.
	Cores     int     `json:"cores,omitempty"`
	CoresUsed float64 `json:"cores_used,omitempty"`
	CoresFor  Seconds `json:"cores_idle_seconds,omitempty"`
	GPUs      int     `json:"gpus,omitempty"`
	GPUsFor   Seconds `json:"gpus_idle_seconds,omitempty"`
}
