package job

import (
	"cmp"
	"fmt"
	"slices"

	"jobcoach/internal/text"
)

// GPUDevice is what a job did on one of its GPUs.
type GPUDevice struct {
	Node string `json:"node,omitempty"`
	// ID is the device's number on its node. It is "" for one that the job never opened, which an agent cannot name.
	ID string `json:"id,omitempty"`
	// Busy is the share of the time in which it worked, from 0 to 1.
	Busy     float64      `json:"busy"`
	MemPeak  Maybe[Bytes] `json:"mem_peak_bytes,omitzero"`
	MemTotal Bytes        `json:"mem_total_bytes,omitempty"`
}

// MaxGPUDevices is the most that are kept of a job. A larger one has only their sum.
const MaxGPUDevices = 4096

// HoldsData reports whether it held more than the driver and an empty CUDA context take.
func (d GPUDevice) HoldsData() bool {
	overhead := 3 * GiB / 2
	if d.MemTotal > 0 {
		overhead = min(overhead, d.MemTotal/8)
	}
	return d.MemPeak.Value > overhead
}

// IsTouched reports whether the job did any work on it, or kept data there.
func (d GPUDevice) IsTouched() bool { return d.Busy > 0 || d.HoldsData() }

// UntouchedGPUs is 0 where the devices are not known.
func (j *Job) UntouchedGPUs() (count int) {
	for _, d := range j.GPUDevices {
		if !d.IsTouched() {
			count++
		}
	}
	return count
}

// WithGPUDevices keeps a list that has each of the job's GPUs, in the order of their nodes and numbers.
func (j Job) WithGPUDevices(devices []GPUDevice) Job {
	if len(devices) < max(j.WholeGPUs(), 1) || len(devices) > MaxGPUDevices || j.WholeGPUs() == 0 {
		return j
	}
	numbered := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	slices.SortStableFunc(devices, func(a, b GPUDevice) int {
		if a.Node == b.Node && (a.ID == "") != (b.ID == "") {
			return cmp.Compare(b.ID, a.ID)
		}
		return cmp.Or(numbered(a.Node, b.Node), numbered(a.ID, b.ID))
	})
	j.GPUDevices = devices
	return j
}

// GPURow is a device in words, or several that are alike. What a source wrote in it is safe to show.
type GPURow struct {
	Name, Use, Memory string
	IsUntouched       bool
	// Busy and MemShare go from 0 to 1. MemShare is 0 where it is not known.
	Busy, MemShare float64
}

// String is for running text.
func (r GPURow) String() string {
	switch {
	case r.IsUntouched:
		return "untouched"
	case r.Memory == "":
		return r.Use + " busy"
	}
	return r.Use + " busy, memory " + r.Memory
}

// GPURows has a row for each device. Of a large job it has the busiest, the idlest, and the untouched together.
func (j Job) GPURows() (rows []GPURow) {
	const maxRows = 8
	if len(j.GPUDevices) <= maxRows {
		for _, d := range j.GPUDevices {
			rows = append(rows, j.gpuRow(d))
		}
		return rows
	}
	touched := slices.DeleteFunc(slices.Clone(j.GPUDevices), func(d GPUDevice) bool { return !d.IsTouched() })
	slices.SortStableFunc(touched, func(a, b GPUDevice) int { return cmp.Compare(b.Busy, a.Busy) })
	const ends = 3
	for i, d := range touched {
		switch {
		case len(touched) <= maxRows || i < ends || i >= len(touched)-ends:
			rows = append(rows, j.gpuRow(d))
		case i == ends:
			rows = append(rows, summedGPURow(touched[ends:len(touched)-ends]))
		}
	}
	if untouched := j.UntouchedGPUs(); untouched > 0 {
		rows = append(rows, GPURow{Name: text.Count(untouched, "GPU"), Use: "0%", IsUntouched: true})
	}
	return rows
}

func (j Job) gpuRow(d GPUDevice) GPURow {
	row := GPURow{Name: "GPU " + text.Clip(text.Visible(d.ID), 12), Use: gpuPercent(d.Busy), IsUntouched: !d.IsTouched(), Busy: d.Busy}
	if d.ID == "" {
		row.Name = "Another GPU"
	}
	if len(j.Nodes) > 1 && d.Node != "" {
		row.Name += " of " + text.Clip(text.Visible(d.Node), 30)
	}
	if !d.MemPeak.Known {
		return row
	}
	row.Memory = d.MemPeak.Value.String()
	if d.MemPeak.Value == 0 {
		row.Memory = "none"
	}
	if d.MemTotal > 0 {
		row.Memory += " of " + d.MemTotal.String()
		row.MemShare = min(float64(d.MemPeak.Value)/float64(d.MemTotal), 1)
	}
	return row
}

func summedGPURow(devices []GPUDevice) GPURow {
	row := GPURow{Name: fmt.Sprint(len(devices), " more GPUs")}
	var peak Bytes
	for _, d := range devices {
		row.Busy += d.Busy / float64(len(devices))
		peak = max(peak, d.MemPeak.Value)
	}
	row.Use = gpuPercent(row.Busy)
	if peak > 0 {
		row.Memory = "up to " + peak.String()
	}
	return row
}

// gpuPercent does not round a little work down to none.
func gpuPercent(share float64) string {
	if share > 0 && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// hasDevices is false of a point whose work no list of devices accounts for.
func (p Point) hasDevices() bool { return p.GPUs.Known && (len(p.GPUDevices) > 0 || p.GPUs.Value == 0) }

// devicesOver sums up the devices of some points. A device that a point lacks was idle then.
func devicesOver(points []Point) (devices []GPUDevice, isKnown bool) {
	var span Seconds
	for _, p := range points {
		if !p.GPUs.Known {
			continue
		}
		if !p.hasDevices() {
			return nil, false
		}
		span += p.Span
		for _, d := range p.GPUDevices {
			at := slices.IndexFunc(devices, func(other GPUDevice) bool { return other.ID == d.ID })
			if at < 0 {
				at = len(devices)
				devices = append(devices, GPUDevice{ID: d.ID})
			}
			sum := &devices[at]
			sum.Busy += d.Busy * float64(p.Span)
			sum.MemPeak = Maybe[Bytes]{Value: max(sum.MemPeak.Value, d.MemPeak.Value), Known: sum.MemPeak.Known || d.MemPeak.Known}
			sum.MemTotal = max(sum.MemTotal, d.MemTotal)
		}
	}
	for i := range devices {
		devices[i].Busy /= float64(span)
	}
	return devices, span > 0
}

// agentDevices gathers what the agents on a job's nodes saw of its GPUs.
type agentDevices struct {
	devices   []GPUDevice
	isPartial bool
}

// add takes one node's points. An agent sees only the devices that a job opens, and the rest of the node's share are untouched.
func (a *agentDevices) add(j *Job, node string, points []Point) {
	devices, isKnown := devicesOver(points)
	a.isPartial = a.isPartial || !isKnown
	for share := min(j.GPUs/max(len(j.Nodes), 1), MaxGPUDevices); len(devices) < share; {
		devices = append(devices, GPUDevice{MemPeak: Some[Bytes](0)})
	}
	for _, d := range devices {
		d.Node = node
		a.devices = append(a.devices, d)
	}
}

// addTo gives no list where the nodes' shares were uneven, since the untouched devices cannot then be placed.
func (a *agentDevices) addTo(j Job) Job {
	if a.isPartial || len(a.devices) != j.GPUs {
		return j
	}
	return j.WithGPUDevices(a.devices)
}
