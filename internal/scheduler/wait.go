package scheduler

import (
	"context"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
)

// Waiter finds out, with an ordinary user's rights, what a job waits for.
type Waiter interface {
	// Wait returns ErrUnknownJob if nothing waits under the id. It fails only if
	// the job itself cannot be read; any other fact is then left out.
	Wait(ctx context.Context, id string) (Wait, error)
}

// WaitTimeout bounds Wait's query for the job's own record, and again all its other queries.
const WaitTimeout = 10 * time.Second

// Wait is a pending job and its surroundings. A zero field is unknown.
type Wait struct {
	Dialect directive.Dialect
	// Job is the first waiting task, if the id was an array's.
	Job job.Job
	// Target names the job in a command, or the Tasks of an array that wait alike.
	Target string
	Tasks  int
	Shape  job.Shape
	// Spreads says that its tasks may go to any number of nodes.
	Spreads, WholeNodes bool

	// Estimate is the scheduler's forecast of its start, and NotBefore the
	// earliest start that it asks for.
	Estimate, NotBefore time.Time
	Dependency          string
	// Hold is set where the scheduler's reason does not tell who holds the job.
	Hold Hold
	// Ahead counts the jobs of its queue that are ready and rank higher.
	Ahead job.Maybe[int]

	Queue site.Queue
	QOS   site.QOS
	// The job's time counts toward the Caps multiplied by Factor.
	Caps   []Cap
	Factor job.Maybe[float64]

	// Hosts are the nodes that suit the job, busy or not.
	Hosts []Host
	// Backfills says that jobs may start out of turn, and that the plans for
	// waiting jobs could be seen.
	Backfills    bool
	Reservations job.Maybe[[]Reservation]
	// OpenReservations are those that the job is shown to be allowed in, also where the others are hidden.
	OpenReservations []Reservation

	Shared   []SharedLimit
	Priority job.Maybe[Priority]
	// Hidden has the words of Slurm's PrivateData.
	Hidden []string
	// KeepsOldCores says that srun may refuse to start in a job whose cores were changed.
	KeepsOldCores bool
}

// SharedLimit is a limit on some running jobs together, and how much of it is taken. Memory is in bytes.
type SharedLimit struct {
	// Holder completes "the running jobs of".
	Holder      string
	Resource    site.Resource
	Limit, Used int64
}

// Priority is a job's points, beside the medians of other users' jobs that rank higher.
type Priority struct {
	Own           Factors
	Ahead         job.Maybe[Factors]
	MostFairShare float64
	// HalfLife is how soon past use counts half toward fair share.
	HalfLife job.Seconds
}

// Factors are the parts of a priority.
type Factors struct{ FairShare, Age, Size, Queue, QOS float64 }

// Hold is who can release a job.
type Hold string

// The holds.
const (
	HeldByOwner Hold = "owner"
	HeldByAdmin Hold = "admin"
)

// Cap is a running-time cap, and how much of it is taken.
type Cap struct {
	site.Cap
	Held site.CoreTime
	// Jobs are all that hold it, or none if some are hidden.
	Jobs []Holding
	// Drains says that a job holds less as it runs. Otherwise it holds its whole
	// time limit until it ends.
	Drains bool
}

// Holding is a running job's part in a Cap.
type Holding struct {
	// Cores is multiplied by the usage factor of the job's QOS.
	Cores      float64
	Start, End time.Time
}

// Host is a node, and what of it is free.
type Host struct {
	Name string
	// Cores are given out Threads at a time.
	Cores, Threads int
	// FreeCores is 0 on a node that takes no jobs.
	FreeCores, FreeGPUs int
	FreeMem             job.Maybe[job.Bytes]
	// Due is when a job that ranks higher is to have the node.
	Due time.Time
}

// Reservation is a set of nodes that is kept for some purpose.
type Reservation struct {
	Name        string
	Nodes       []string
	Start, End  time.Time
	Maintenance bool
	// Closed says that the job's owner is not shown to have access.
	Closed bool
	// OwnNodes and OwnCores are what the owner's running jobs hold in it.
	OwnNodes, OwnCores int
}
