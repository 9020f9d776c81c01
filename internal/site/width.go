package site

import (
	"fmt"
	"math"
	"time"

	"jobcoach/internal/job"
)

// Width is what it costs a full queue to collect the nodes of one job. Jobs
// are taken to end evenly over the queue's time limit, with nothing backfilled.
type Width struct {
	Nodes   int         `json:"nodes"`
	Of      int         `json:"queue_nodes"`
	Collect job.Seconds `json:"collect_seconds"`
	Idle    job.Seconds `json:"idle_node_seconds"`
	// MonthShare is Idle as a share of 30 days of the whole queue.
	MonthShare float64 `json:"month_share"`
	// Efficiency is the job's own share of the node time that it takes up.
	Efficiency float64 `json:"efficiency"`
}

// Width returns false for a job that is not wide, or if a figure is unknown.
func (q Queue) Width(nodes int, length job.Seconds) (Width, bool) {
	const minNodes, minShare, month = 4, 0.1, 30 * 24 * 3600
	n := float64(nodes)
	m := float64(q.NodeCount)
	isWide := nodes >= minNodes && n >= minShare*m && n <= m
	if !isWide || q.MaxTime <= 0 || length <= 0 {
		return Width{}, false
	}
	collect := n * float64(q.MaxTime/time.Second) / m
	idle := n * collect / 2
	work := n * float64(length)
	return Width{
		Nodes: nodes, Of: q.NodeCount, Collect: job.Seconds(collect), Idle: job.Seconds(idle),
		MonthShare: idle / (m * month), Efficiency: work / (work + idle),
	}, true
}

// String describes the cost as the rest of a sentence.
func (w Width) String() string {
	collect := fmt.Sprintf("%.0f h", w.Collect/3600)
	if w.Collect < 2*3600 {
		collect = job.Seconds(math.Ceil(float64(w.Collect)/60) * 60).String()
	}
	return fmt.Sprintf("collecting %d of %d nodes in a full queue takes about %s and idles %.0f node-hours", w.Nodes, w.Of, collect, w.Idle/3600)
}
