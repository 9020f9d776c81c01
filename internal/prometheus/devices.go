package prometheus

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/job"
)

// devices joins each GPU's use with its memory. It is for a job whose GPUs were all seen.
func (a *attempt) devices(ran int64) (devices []job.GPUDevice) {
	for i := range a.tracks[gpu] {
		t := &a.tracks[gpu][i]
		d := job.GPUDevice{Node: a.nodes[t.node], ID: t.source.device(), Busy: t.sum / float64(max(t.seen, 1))}
		if used := a.sameDevice(gpuMemory, t); used != nil && used.showsPeak(ran) {
			d.MemPeak = job.Some(job.Bytes(used.peak))
		}
		if size := a.sameDevice(gpuSize, t); size != nil {
			d.MemTotal = job.Bytes(size.peak)
		}
		devices = append(devices, d)
	}
	return devices
}

// sameDevice returns another figure's track of a device, or nil.
func (a *attempt) sameDevice(f figure, of *track) *track {
	at := slices.IndexFunc(a.tracks[f], func(t track) bool { return t.node == of.node && t.source == of.source })
	if at < 0 || a.isAmbiguous[f] {
		return nil
	}
	return &a.tracks[f][at]
}

// device is the number that the exporter gives a GPU, with that of its MIG slice.
func (l labels) device() string {
	id := cmp.Or(l.GPU, l.Minor, strings.TrimPrefix(l.UUID, "GPU-"), "0")
	if l.Slice != "" {
		id += "/" + l.Slice
	}
	return id
}
