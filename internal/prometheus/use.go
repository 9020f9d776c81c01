package prometheus

import (
	"time"

	"jobcoach/internal/job"
)

// addTo gives a job each figure that was seen on all of its nodes, for nearly all of its run.
func (a *attempt) addTo(j *job.Job, now time.Time) {
	end := now
	if !j.End.IsZero() {
		end = j.End
	}
	ran := end.Unix() - j.Start.Unix()
	if a.coversNodes(cores) && j.Profile == nil {
		timelines := make([]job.Timeline, len(a.nodes))
		for i := range a.tracks[cores] {
			t := &a.tracks[cores][i]
			timelines[i] = t.course.asTimeline(a.nodes[t.node])
		}
		*j = j.WithTimelines(timelines, now)
	}
	if peaks := a.memoryPeaks(ran); peaks != nil {
		*j = j.WithNodePeaks(peaks, job.FromPrometheus)
	}
	if !a.isAmbiguous[gpu] && len(a.tracks[gpu]) > 0 {
		a.addGPUs(j, ran, now)
	}
}

func (a *attempt) coversNodes(f figure) bool {
	return !a.isAmbiguous[f] && len(a.tracks[f]) == len(a.nodes)
}

// showsPeak allows for smaller gaps than a mean does, since one could hide the peak.
func (t *track) showsPeak(ran int64) bool {
	// The first and the latest samples are never read.
	const edges = 4 * 60
	unseen := ran - t.seen
	return unseen <= edges+ran/50 && unseen <= t.seen
}

func (a *attempt) memoryPeaks(ran int64) (peaks []job.Bytes) {
	if !a.coversNodes(memory) {
		return nil
	}
	for i := range a.tracks[memory] {
		t := &a.tracks[memory][i]
		if !t.showsPeak(ran) {
			return nil
		}
		peaks = append(peaks, job.Bytes(t.peak))
	}
	return peaks
}

// addGPUs notes work on any device, but idleness and the mean only if every one was seen.
func (a *attempt) addGPUs(j *job.Job, ran int64, now time.Time) {
	const minCoverage, maxAge = 0.8, 3 * 60
	devices := a.tracks[gpu]
	seen := job.GPUActivity{Idle: job.Seconds(ran)}
	var busy float64
	isCovered := len(devices) >= max(j.GPUs, 1)
	nodes := map[int]bool{}
	for i := range devices {
		d := &devices[i]
		nodes[d.node] = true
		busy += d.sum / float64(max(d.seen, 1))
		isCovered = isCovered && float64(d.seen) >= minCoverage*float64(ran)
		seen.Worked = seen.Worked || d.peak > 0
		seen.Idle = min(seen.Idle, job.Seconds(d.idle))
		if now.Unix()-d.last > maxAge {
			seen.Idle = 0
		}
	}
	// The exporters' count stands in where accounting has none.
	if j.GPUs == 0 && isCovered && len(nodes) == len(a.nodes) {
		j.GPUs = len(devices)
	}
	if !isCovered {
		seen.Idle = 0
	}
	if j.State == job.Running {
		j.GPUActivity = seen
	}
	if isCovered && j.WholeGPUs() > 0 {
		j.GPUsUsed = job.Some(min(busy, float64(j.GPUs)))
		*j = j.WithGPUDevices(a.devices(ran))
	}
}
