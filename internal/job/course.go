package job

import (
	"slices"
	"time"
)

// Course is a job's use over its run, added up over its nodes, in equal steps.
type Course struct {
	Step   Seconds   `json:"step_seconds"`
	Used   []float64 `json:"cores_used"`
	Wanted []float64 `json:"cores_wanted"`
	Mem    []Bytes   `json:"mem_bytes"`
	// Tree is that of its first node.
	Tree []Process `json:"tree,omitempty"`
	// GPUs has those that the job opened.
	GPUs []GPUCourse `json:"-"`
}

// GPUCourse is one device's use in each step. Busy goes from 0 to 1.
type GPUCourse struct {
	Node, ID string
	Busy     []float64
	Mem      []Bytes
}

func (c *Course) addGPU(node string, step int, d GPUDevice) {
	at := slices.IndexFunc(c.GPUs, func(g GPUCourse) bool { return g.Node == node && g.ID == d.ID })
	if at < 0 {
		at = len(c.GPUs)
		c.GPUs = append(c.GPUs, GPUCourse{Node: node, ID: d.ID, Busy: make([]float64, len(c.Used)), Mem: make([]Bytes, len(c.Used))})
	}
	c.GPUs[at].Busy[step], c.GPUs[at].Mem[step] = d.Busy, d.MemPeak.Value
}

// Course returns nil unless agents saw the job, as for WithTimelines.
func (j Job) Course(timelines []Timeline, now time.Time) *Course {
	const steps, maxCoursesOnNode = 48, 16
	j.Profile = nil
	if j.WithTimelines(timelines, now).Profile == nil {
		return nil
	}
	c := &Course{Step: j.Elapsed.Value / steps, Used: make([]float64, steps), Wanted: make([]float64, steps), Mem: make([]Bytes, steps)}
	var nodes []string
	for _, t := range timelines {
		points := j.pointsIn(t, now)
		if len(points) == 0 || slices.Contains(nodes, t.Node) {
			continue
		}
		nodes = append(nodes, t.Node)
		if c.Tree == nil || t.Node == j.Node() {
			c.Tree = t.Tree
		}
		for i := range steps {
			middle := j.Start.Add((c.Step * (Seconds(i) + 0.5)).Duration())
			at, _ := slices.BinarySearchFunc(points, middle, func(p Point, t time.Time) int { return p.End.Compare(t) })
			p := points[min(at, len(points)-1)]
			c.Used[i] += p.Used
			c.Wanted[i] += p.Wanted
			c.Mem[i] += p.Mem
			for _, d := range p.GPUDevices[:min(len(p.GPUDevices), maxCoursesOnNode)] {
				c.addGPU(t.Node, i, d)
			}
		}
	}
	return c
}

// MaxProcesses is how much of a tree a timeline keeps.
const MaxProcesses = 16

// NoteTree keeps the latest tree from a time when the job was near its peak, since the very last
// shows only a job that is ending.
func (t *Timeline) NoteTree(tree []Process, wanted float64) {
	if len(tree) > 0 && !slices.ContainsFunc(t.Points, func(p Point) bool { return wanted < 0.8*p.Wanted-0.1 }) {
		t.Tree = tree[:min(len(tree), MaxProcesses)]
	}
}
