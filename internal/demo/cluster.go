package demo

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

// Cluster answers as a scheduler would. Its jobs take answers, and are restarted only where that was planned.
type Cluster struct {
	began time.Time
	// past stands in for the clock while the months before are simulated.
	past time.Time

	mutex sync.Mutex
	jobs  []planned
}

// NewCluster has months of history behind a moment.
func NewCluster(now time.Time) *Cluster { return &Cluster{began: now, jobs: plan(now)} }

func (c *Cluster) now() time.Time {
	if c.past.IsZero() {
		return time.Now()
	}
	return c.past
}

func (c *Cluster) where(wanted func(job.Job) bool) (listing scheduler.Listing, _ error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := c.now()
	for _, p := range c.jobs {
		if j := p.at(now); p.Submit.Before(now) && wanted(j) {
			listing.Jobs = append(listing.Jobs, j)
		}
	}
	return listing, nil
}

// Running lists the running jobs, with their use.
func (c *Cluster) Running(context.Context) (scheduler.Listing, error) {
	return c.where(func(j job.Job) bool { return j.State == job.Running })
}

// Measure has nothing to add.
func (*Cluster) Measure(_ context.Context, jobs []job.Job) scheduler.Listing {
	return scheduler.Listing{Jobs: jobs}
}

// Finished lists the jobs that ended within a period.
func (c *Cluster) Finished(_ context.Context, from, to time.Time) (scheduler.Listing, error) {
	return c.where(func(j job.Job) bool { return j.End.After(from) && !j.End.After(to) })
}

// Stuck finds none: each job starts in its turn.
func (*Cluster) Stuck(context.Context) (scheduler.Listing, error) { return scheduler.Listing{}, nil }

// Wait has a few jobs ahead of any that waits.
func (c *Cluster) Wait(_ context.Context, id string) (scheduler.Wait, error) {
	waiting, _ := c.where(func(j job.Job) bool { return j.ID == id && j.State == job.Pending })
	if len(waiting.Jobs) == 0 {
		return scheduler.Wait{}, scheduler.ErrUnknownJob
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	j := waiting.Jobs[0]
	return scheduler.Wait{Dialect: "slurm", Job: j, Target: id, Shape: shapeOf(j), Ahead: job.Some(3), Estimate: c.find(j).Start}, nil
}

// Jobs picks by id, or else by owner and period.
func (c *Cluster) Jobs(_ context.Context, q scheduler.Query) (scheduler.Listing, error) {
	return c.where(func(j job.Job) bool {
		if len(q.IDs) > 0 {
			return slices.Contains(q.IDs, j.ID) || slices.Contains(q.IDs, j.Submission())
		}
		return (q.User == "" || q.User == j.User) && (j.End.IsZero() || j.End.After(q.Since))
	})
}

// LongestQuery is all of its history.
func (*Cluster) LongestQuery() time.Duration { return 365 * day }

func (c *Cluster) find(j job.Job) *planned {
	return &c.jobs[max(slices.IndexFunc(c.jobs, func(p planned) bool { return p.ID == j.ID && p.Restarts == j.Restarts }), 0)]
}

func shapeOf(j job.Job) job.Shape {
	return job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: j.Cores, MemPerNode: j.Mem}
}

// Answer records an owner's answer.
func (c *Cluster) Answer(_ context.Context, j job.Job, answer job.Answer, _ string) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.find(j).Answer = answer
	return nil
}

// Detail returns a job's script and shape.
func (c *Cluster) Detail(_ context.Context, j job.Job) (job.Detail, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return job.Detail{Script: c.find(j).script(), Scheduler: "slurm", Shape: shapeOf(j)}, nil
}

// Nodes returns those of Snapshot.
func (c *Cluster) Nodes(ctx context.Context) (map[string]scheduler.Node, error) {
	snapshot, err := c.Snapshot(ctx)
	return snapshot.Nodes, err
}

// Snapshot adds up the running jobs.
func (c *Cluster) Snapshot(ctx context.Context) (scheduler.Snapshot, error) {
	snapshot := scheduler.Snapshot{Nodes: map[string]scheduler.Node{}, Queues: map[string]scheduler.Queue{}}
	for i := range nodes {
		snapshot.Nodes[fmt.Sprint("n", i+1)] = scheduler.Node{
			Cores: 64, Mem: 256 * gib, State: "idle", Load: job.Some(0.0), CoresAllocated: job.Some(0), MemAllocated: job.Some[job.Bytes](0),
		}
	}
	running, err := c.Running(ctx)
	for _, j := range running.Jobs {
		n := snapshot.Nodes[j.Node()]
		load, _ := j.Load()
		n.State, n.Load.Value, n.CoresDue, n.MemUsed = "mixed", n.Load.Value+load, n.CoresDue+scheduler.CoresDue(j), n.MemUsed+j.MemPeak
		n.CoresAllocated.Value += j.Cores
		n.MemAllocated.Value += j.Mem
		snapshot.Nodes[j.Node()] = n
		snapshot.Queues[j.Queue] = scheduler.Queue{Running: snapshot.Queues[j.Queue].Running + 1}
	}
	waiting, _ := c.where(func(j job.Job) bool { return j.State == job.Pending })
	for _, j := range waiting.Jobs {
		queue := snapshot.Queues[j.Queue]
		queue.Waiting++
		snapshot.Queues[j.Queue] = queue
	}
	return snapshot, err
}
