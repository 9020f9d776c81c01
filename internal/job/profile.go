package job

import (
	"cmp"
	"slices"
	"time"
)

// Profile is what the agents on all of a job's nodes have seen of an attempt.
type Profile struct {
	// Used is the mean of the cores used, and Recent the cores last wanted.
	Used   float64 `json:"cores_used"`
	Recent float64 `json:"recent_cores_wanted"`
	// Peak is the most cores that it wanted for a tenth of its time or more.
	Peak float64 `json:"peak_cores_wanted"`
	// Program and BusyThreads are those of the peak.
	Program     string `json:"program,omitempty"`
	BusyThreads int    `json:"busy_threads,omitempty"`
	// Narrow is the time in which it wanted at most a quarter of the peak.
	Narrow Seconds `json:"narrow_seconds,omitempty"`
	// GPUIdle is how long every sample has found all its GPUs idle, and GPUWorked
	// says that any sample found one at work.
	GPUIdle   Seconds `json:"gpu_idle_seconds,omitempty"`
	GPUWorked bool    `json:"gpu_worked,omitempty"`
}

const (
	// staleAfter is how long an agent's last report counts for a running job.
	staleAfter = 10 * time.Minute
	// minCoverage is the share of a run that must have been seen.
	minCoverage = 0.8
)

// WithTimelines adds the agents' evidence to a job, if they saw nearly all of it
// on each of its nodes. It never lowers the CPU time that the scheduler has counted.
func (j Job) WithTimelines(timelines []Timeline, now time.Time) Job {
	var sum Profile
	var mem []Bytes
	var vmem Bytes
	var nodes []string
	gpus := Some(0.0)
	var devices agentDevices
	working := 0
	for _, t := range timelines {
		points := j.pointsIn(t, now)
		if len(points) == 0 || slices.Contains(nodes, t.Node) {
			continue
		}
		all := total(points)
		sum.add(points, all, j.gpuIdle(points, now), len(nodes) == 0)
		mem = append(mem, all.Mem)
		vmem += all.VMem
		nodes = append(nodes, t.Node)
		gpus = Maybe[float64]{Value: gpus.Value + all.GPUs.Value, Known: gpus.Known && all.GPUs.Known}
		if j.WholeGPUs() > 0 {
			devices.add(&j, t.Node, points)
		}
		if all.Used > 0.1 {
			working++
		}
	}
	if len(nodes) == 0 || len(nodes) < len(j.Nodes) || j.Elapsed.Value <= 0 {
		return j
	}
	// Ranks that were started by ssh escape the agents too.
	j.Profile = &sum
	j.FirstNodeOnly = j.FirstNodeOnly && working < 2
	j.CPU = Some(max(j.CPU.Value, Seconds(sum.Used)*j.Elapsed.Value))
	j = j.WithNodePeaks(mem, FromAgent)
	j.VMemPeak = cmp.Or(j.VMemPeak, vmem)
	if gpus.Known && j.WholeGPUs() > 0 {
		j.GPUsUsed = gpus
		j = devices.addTo(j)
	}
	return j
}

// pointsIn returns the points of this attempt, or none if they are not a fair
// picture of it. They span too much if the job was suspended.
func (j Job) pointsIn(t Timeline, now time.Time) []Point {
	points := slices.DeleteFunc(slices.Clone(t.Points), func(p Point) bool {
		return !p.End.After(j.Start) || j.State.Ended() && p.End.Add(-p.Span.Duration()).After(j.End)
	})
	if len(points) == 0 || t.User != "" && t.User != j.User {
		return nil
	}
	last := points[len(points)-1]
	span := total(points).Span
	if j.State == Running && now.Sub(last.End) > staleAfter || span < minCoverage*j.Elapsed.Value || span > 1.1*j.Elapsed.Value+2*last.Span+60 {
		return nil
	}
	return points
}

func total(points []Point) (all Point) {
	var gpuSpan Seconds
	for _, p := range points {
		all.Span += p.Span
		all.Used += p.Used * float64(p.Span)
		all.Mem = max(all.Mem, p.Mem)
		all.VMem = max(all.VMem, p.VMem)
		if p.GPUs.Known {
			gpuSpan += p.Span
			all.GPUs.Value += p.GPUs.Value * float64(p.Span)
		}
	}
	all.Used /= float64(all.Span)
	all.GPUs = Maybe[float64]{Value: all.GPUs.Value / float64(max(gpuSpan, 1)), Known: gpuSpan >= minCoverage*all.Span}
	return all
}

// gpuIdle can get a job cancelled, so it counts only unbroken time up to now.
func (j Job) gpuIdle(points []Point, now time.Time) (idle Seconds) {
	if last := points[len(points)-1]; j.State == Running && now.Sub(last.End) > (2*last.Span+30).Duration() {
		return 0
	}
	for i, p := range slices.Backward(points) {
		if !p.isGPUIdle() {
			break
		}
		idle += p.Span
		if i > 0 && !p.follows(points[i-1]) {
			break
		}
	}
	return idle
}

func (p *Profile) add(points []Point, all Point, gpuIdle Seconds, first bool) {
	p.Used += all.Used
	p.Recent += points[len(points)-1].Wanted
	// A phase is small, since sorting them is much of a pass's time.
	type phase struct {
		Level
		of *Point
	}
	phases := make([]phase, 0, 2*len(points))
	for i := range points {
		point := &points[i]
		p.GPUWorked = p.GPUWorked || point.GPUs.Value > 0
		for _, level := range point.levels() {
			phases = append(phases, phase{level, point})
		}
	}
	slices.SortStableFunc(phases, func(a, b phase) int { return cmp.Compare(b.Wanted, a.Wanted) })
	peak := phase{of: &Point{}}
	var above, narrow Seconds
	for _, phase := range phases {
		if above < all.Span/10 {
			peak = phase
			above += phase.Span
		} else if top := phase.of.Levels; phase.Wanted <= peak.Wanted/4 && (len(top) == 0 || top[len(top)-1].Wanted <= peak.Wanted/4) {
			narrow += phase.Span // brief dips, which no chain of jobs could follow, are left out
		}
	}
	if first {
		p.GPUIdle = gpuIdle
		p.Narrow = narrow
	}
	p.Peak += peak.Wanted
	p.GPUIdle = min(p.GPUIdle, gpuIdle)
	p.Narrow = min(p.Narrow, narrow)
	p.Program = cmp.Or(p.Program, peak.of.Program)
	if peak.of.Program == p.Program {
		p.BusyThreads += peak.of.BusyThreads
	}
}

// Need returns the cores that a job should have: its peak where agents saw it,
// and else its mean use.
func (j Job) Need() (float64, bool) {
	load, measured := j.Load()
	if j.Profile != nil {
		load = max(load, j.Profile.Peak)
	}
	return load, measured
}
