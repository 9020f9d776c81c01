package scheduler

import (
	"context"

	"jobcoach/internal/job"
)

// Snapshotter shows the whole cluster to an ordinary user, in a few bulk calls.
type Snapshotter interface {
	// Snapshot fails only if the nodes cannot be read.
	Snapshot(ctx context.Context) (Snapshot, error)
}

// Snapshot is the cluster right now, and what went wrong with the rest of it.
type Snapshot struct {
	Nodes    map[string]Node
	Queues   map[string]Queue
	Problems []error
	// HidesJobs says that Queues is empty because other users' jobs are not shown.
	HidesJobs bool
}

// Queue counts jobs. Held ones are among the waiting.
type Queue struct {
	Running, Waiting int
}

// Settled is the age by which a job shows in its nodes' load, which is a slow
// average that the scheduler fetches every few minutes.
const Settled job.Seconds = 10 * 60

// CoresDue is the part of a running job that each of its nodes should show at
// work. A job with GPUs may rightly leave its cores idle.
func CoresDue(j job.Job) float64 {
	if j.GPUs > 0 || j.Elapsed.Value < Settled || len(j.Nodes) == 0 {
		return 0
	}
	return float64(j.Cores) / float64(len(j.Nodes))
}
