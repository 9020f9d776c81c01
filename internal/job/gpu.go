package job

// GPUActivity is what has been seen of a running job's GPUs.
type GPUActivity struct {
	// Idle is how long every sample, up to now, has found all of them idle.
	Idle Seconds `json:"idle_seconds,omitempty"`
	// Worked says that any sample found one at work.
	Worked bool `json:"worked,omitempty"`
}

// GPUsSeen joins the evidence of the agents and of Prometheus. Work that either saw counts.
func (j Job) GPUsSeen() GPUActivity {
	var agents GPUActivity
	if j.Profile != nil {
		agents = GPUActivity{Idle: j.Profile.GPUIdle, Worked: j.Profile.GPUWorked}
	}
	switch (GPUActivity{}) {
	case agents:
		return j.GPUActivity
	case j.GPUActivity:
		return agents
	}
	return GPUActivity{Idle: min(agents.Idle, j.GPUActivity.Idle), Worked: agents.Worked || j.GPUActivity.Worked}
}

// WholeGPUs returns the GPUs that the job has to itself.
func (j Job) WholeGPUs() int {
	if j.SharesGPUs {
		return 0
	}
	return j.GPUs
}
