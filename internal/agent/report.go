// Package agent measures jobs and health on a compute node, and reports them.
package agent

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Report is one measurement of a node.
type Report struct {
	Health
	// Cluster is "" where the agent cannot tell.
	Cluster string `json:"cluster,omitempty"`
	Jobs    []Use  `json:"jobs"`
}

// Health is the state of a machine. What cannot be read is left out.
type Health struct {
	Node        string             `json:"node"`
	At          time.Time          `json:"at"`
	CoresUsed   job.Maybe[float64] `json:"cores_used,omitzero"`
	Load        job.Maybe[float64] `json:"load,omitzero"`
	MemUsed     job.Bytes          `json:"mem_used_bytes,omitempty"`
	DiskUsed    job.Maybe[float64] `json:"disk_used,omitzero"`
	Temperature job.Maybe[float64] `json:"cpu_celsius,omitzero"`
}

// Use is what one job did on the node since the last measurement.
type Use struct {
	// ID is the scheduler's own number under Slurm, which an array task has too.
	ID string `json:"id"`
	// User is set where only that user's environment names the job.
	User string `json:"user,omitempty"`
	job.Point
	Devices []Device      `json:"gpus,omitempty"`
	Tree    []job.Process `json:"tree,omitempty"`
}

// Device is a GPU on which a job has processes.
type Device struct {
	Index int `json:"index"`
	// Busy is the share of time in which the whole device worked.
	Busy job.Maybe[float64] `json:"busy,omitzero"`
	// Mem is the job's own.
	Mem job.Bytes `json:"mem_bytes,omitempty"`
}

// MaxReportBytes is the size at which a server refuses a report.
const MaxReportBytes = 4 << 20

var (
	nodeName = text.Pattern(`^[\w.-]{1,253}$`)
	jobID    = text.Pattern(`^\d{1,12}(\[\d{1,10}\])?$`)
)

func (u Use) isPlausible(reportedAt time.Time) bool {
	const maxCores, maxNameLength = 1e6, 256
	isBadProcess := func(p job.Process) bool {
		return len(p.Program) > maxNameLength || p.Depth < 0 || p.Depth > len(u.Tree)
	}
	switch {
	case !jobID().MatchString(u.ID) || len(u.Program)+len(u.User) > maxNameLength:
		return false
	case u.Span <= 0 || u.End.After(reportedAt):
		return false
	case min(u.Used, u.Wanted, u.GPUs.Value) < 0 || max(u.Used, u.Wanted, u.GPUs.Value) > maxCores || u.Mem < 0:
		return false
	}
	const maxDevices = 64
	if len(u.GPUDevices) > maxDevices || slices.ContainsFunc(u.GPUDevices, isBadDevice) {
		return false
	}
	return len(u.Levels) == 0 && !slices.ContainsFunc(u.Tree, isBadProcess)
}

var deviceID = text.Pattern(`^\d{1,4}$`)

func isBadDevice(d job.GPUDevice) bool {
	isInRange := d.Busy >= 0 && d.Busy <= 1 && min(d.MemPeak.Value, d.MemTotal) >= 0
	return !isInRange || d.Node != "" || !deviceID().MatchString(d.ID)
}

// Check refuses a report that no agent would send.
func (r Report) Check(now time.Time) error {
	const maxSkew = 5 * time.Minute
	if !nodeName().MatchString(r.Node) {
		return fmt.Errorf("%q is not a valid node name", text.Clip(r.Node, 40))
	}
	if err := job.CheckClusterName(r.Cluster); r.Cluster != "" && err != nil {
		return err
	}
	if r.At.IsZero() || r.At.Sub(now) > maxSkew {
		return errors.New("the node's clock is unset, or over 5 minutes ahead of the server's")
	}
	for _, u := range r.Jobs {
		if !u.isPlausible(r.At) {
			return fmt.Errorf("the figures of job %q are out of range", text.Clip(u.ID, 40))
		}
	}
	return nil
}
