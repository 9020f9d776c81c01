package job

// Allocation is a total that some jobs may use up: Slurm's GrpTRESMins, with its own count against it.
type Allocation struct {
	// Either Account or QOS is set. User narrows an account to one of its users, and Queue to a partition.
	Account string `json:"account,omitempty"`
	User    string `json:"user,omitempty"`
	Queue   string `json:"queue,omitempty"`
	QOS     string `json:"qos,omitempty"`
	// Cluster is set where there are several.
	Cluster string `json:"cluster,omitempty"`
	// Resource is Slurm's name, such as billing, cpu or gres/gpu. Memory counts in GiB-hours.
	Resource   string  `json:"resource"`
	LimitHours float64 `json:"limit_hours"`
	UsedHours  float64 `json:"used_hours"`
	LeftHours  float64 `json:"left_hours"`
	// HalfLife is set where past use fades, and Reset where it is cleared: daily, weekly, monthly, quarterly or yearly.
	HalfLife Seconds `json:"half_life_seconds,omitempty"`
	Reset    string  `json:"reset,omitempty"`
}

// Hours returns the core-hours, or the like, of so many cores over the job's run so far.
func (j *Job) Hours(held int) float64 { return float64(held) * float64(j.Elapsed.Value) / 3600 }
