package job

// Doubts say why a job's CPU time or memory is unknown although the scheduler gave a figure.
type Doubts struct {
	CPU Doubt `json:"cpu,omitempty"`
	Mem Doubt `json:"memory,omitempty"`
}

// Doubt is a reason not to believe a figure. The codes are stored and published.
type Doubt string
