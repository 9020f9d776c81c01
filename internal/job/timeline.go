package job

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Point is what a job did on one node over the span that ended at End.
type Point struct {
	End  time.Time `json:"end"`
	Span Seconds   `json:"span_seconds"`
	Used float64   `json:"cores_used"`
	// Wanted adds the threads that were waiting for a core.
	Wanted  float64 `json:"cores_wanted"`
	Threads int     `json:"threads"`
	Mem     Bytes   `json:"mem_bytes,omitempty"`
	VMem    Bytes   `json:"vmem_bytes,omitempty"`
	// Program wanted the most cores, with that many threads at work.
	Program     string `json:"program,omitempty"`
	BusyThreads int    `json:"busy_threads,omitempty"`
	// GPUs is the number of GPUs that were kept busy.
	GPUs Maybe[float64] `json:"gpus_used,omitzero"`
	// Levels keep the peaks of a point that was joined from different ones.
	Levels []Level `json:"levels,omitempty"`
	// GPUDevices are those that the job had open. They have no Node.
	GPUDevices []GPUDevice `json:"gpu_devices,omitempty"`
}

// Level is the time spent wanting about so many cores.
type Level struct {
	Wanted float64 `json:"cores_wanted"`
	Span   Seconds `json:"span_seconds"`
}

// Process is one line of a job's process tree.
type Process struct {
	PID         int     `json:"pid"`
	Depth       int     `json:"depth"`
	Program     string  `json:"program"`
	Threads     int     `json:"threads"`
	BusyThreads int     `json:"busy_threads"`
	Wanted      float64 `json:"cores_wanted"`
}

// Timeline is the course of a job on one node, oldest first.
type Timeline struct {
	Job  string `json:"job"`
	Node string `json:"node"`
	// User is set where the job's id came from that user's environment. The
	// timeline then counts only if the job is theirs.
	User   string  `json:"user,omitempty"`
	Points []Point `json:"points"`
	// Tree is the head of its process tree, at its busiest.
	Tree []Process `json:"tree,omitempty"`
}

// maxPoints bounds a timeline, however long the job runs.
const maxPoints = 32

// samePhase is the relative difference below which points are one phase.
const samePhase = 0.05

// Add appends a point, unless it is a repeat. Similar points are joined at once,
// and the most similar when there are too many; the latest always stands alone.
func (t *Timeline) Add(p Point) {
	n := len(t.Points)
	if n > 0 && !p.End.After(t.Points[n-1].End) {
		return
	}
	if n > 1 && difference(t.Points[n-2], t.Points[n-1]) < samePhase {
		t.join(n - 2)
	}
	t.Points = append(t.Points, p)
	if len(t.Points) <= maxPoints {
		return
	}
	loss := func(i int) float64 {
		return difference(t.Points[i], t.Points[i+1]) * float64(min(t.Points[i].Span, t.Points[i+1].Span))
	}
	best := 0
	for i := range len(t.Points) - 2 {
		if loss(i) < loss(best) {
			best = i
		}
	}
	t.join(best)
}

// difference is large across a gap, which may separate two attempts, and between
// an idle GPU and any other.
func difference(a, b Point) float64 {
	const apart = 100
	if !b.follows(a) || a.isGPUIdle() != b.isGPUIdle() || a.GPUs.Known != b.GPUs.Known {
		return apart
	}
	return math.Abs(a.Wanted-b.Wanted) / max(a.Wanted, b.Wanted, 1)
}

func (p Point) isGPUIdle() bool { return p.GPUs.Known && p.GPUs.Value == 0 }

func (t *Timeline) join(i int) {
	a := t.Points[i]
	b := t.Points[i+1]
	mean := func(x, y float64) float64 { return (x*float64(a.Span) + y*float64(b.Span)) / float64(a.Span+b.Span) }
	joined := b
	if a.Wanted*float64(a.Span) > b.Wanted*float64(b.Span) {
		joined = a
	}
	joined.End = b.End
	joined.Span = a.Span + b.Span
	joined.Used = mean(a.Used, b.Used)
	joined.Wanted = mean(a.Wanted, b.Wanted)
	joined.Levels = fewLevels(slices.Concat(a.levels(), b.levels()))
	joined.Mem = max(a.Mem, b.Mem)
	joined.VMem = max(a.VMem, b.VMem)
	joined.GPUs = (Maybe[float64]{})
	joined.GPUDevices = nil
	if a.GPUs.Known && b.GPUs.Known {
		joined.GPUDevices, _ = devicesOver([]Point{a, b}) // Work without devices shows that they are not known.
		joined.GPUs = Some(mean(a.GPUs.Value, b.GPUs.Value))
	}
	t.Points = slices.Replace(t.Points, i, i+2, joined)
}

func (p Point) levels() []Level {
	if len(p.Levels) == 0 {
		return []Level{{p.Wanted, p.Span}}
	}
	return p.Levels
}

// fewLevels joins the closest levels, and returns none where the mean says it all.
func fewLevels(levels []Level) []Level {
	const maxLevels = 4
	slices.SortFunc(levels, func(a, b Level) int { return cmp.Compare(a.Wanted, b.Wanted) })
	step := func(i int) float64 { return (levels[i+1].Wanted - levels[i].Wanted) / max(levels[i+1].Wanted, 1) }
	for len(levels) > 1 {
		closest := 0
		for i := range len(levels) - 1 {
			if step(i) < step(closest) {
				closest = i
			}
		}
		if len(levels) <= maxLevels && step(closest) >= 2*samePhase {
			return levels
		}
		a := levels[closest]
		b := levels[closest+1]
		joined := Level{(a.Wanted*float64(a.Span) + b.Wanted*float64(b.Span)) / float64(a.Span+b.Span), a.Span + b.Span}
		levels = slices.Replace(levels, closest, closest+2, joined)
	}
	return nil
}

// follows reports whether no time went unseen between two points.
func (p Point) follows(before Point) bool {
	const slack = 5
	return Seconds(p.End.Sub(before.End).Seconds()) <= p.Span+slack
}
