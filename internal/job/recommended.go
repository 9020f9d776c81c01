package job

import (
	"strings"

	"jobcoach/internal/text"
)

// Recommended is what to ask for next time. A resource is set only where a change is advised.
type Recommended struct {
	Cores int     `json:"cores,omitempty"`
	Mem   Bytes   `json:"mem_bytes,omitempty"`
	Time  Seconds `json:"time_seconds,omitempty"`
	GPUs  int     `json:"gpus,omitempty"`
	Nodes int     `json:"nodes,omitempty"`
	// CPUTime is the cput of PBS or Torque.
	CPUTime Seconds `json:"cpu_time_seconds,omitempty"`
	// GPUType is a smaller model of GPU, or a MIG slice.
	GPUType string `json:"gpu_type,omitempty"`
	// Runs counts the runs that it rests on.
	Runs int `json:"runs"`
}

// HasChange reports whether any change is advised.
func (r Recommended) HasChange() bool { return r != Recommended{Runs: r.Runs} }

// Parts lists the changes in words, as in "2 cores" and "4 GiB of memory".
func (r Recommended) Parts() (parts []string) {
	if r.Nodes > 0 {
		parts = append(parts, text.Count(r.Nodes, "node"))
	}
	if r.Cores > 0 {
		parts = append(parts, text.Count(r.Cores, "core"))
	}
	switch {
	case r.GPUs > 0 && r.GPUType != "":
		parts = append(parts, text.Count(r.GPUs, "GPU")+" of type "+r.GPUType)
	case r.GPUs > 0:
		parts = append(parts, text.Count(r.GPUs, "GPU"))
	case r.GPUType != "":
		parts = append(parts, "the GPU type "+r.GPUType)
	}
	if r.Mem > 0 {
		parts = append(parts, r.Mem.String()+" of memory")
	}
	if r.Time > 0 {
		parts = append(parts, "a time limit of "+r.Time.String())
	}
	if r.CPUTime > 0 {
		parts = append(parts, "a CPU time limit (cput) of "+r.CPUTime.String())
	}
	return parts
}

// String completes "ask for …".
func (r Recommended) String() string {
	parts := r.Parts()
	last := len(parts) - 1
	if last < 1 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}

// CeilDiv returns how many shares of a size it takes to hold a count.
func CeilDiv(count, size int) int { return (count + size - 1) / size }
