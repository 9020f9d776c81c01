// Package scheduler is what jobcoach needs from a batch system. Only the
// packages below it run a scheduler's commands.
package scheduler

import (
	"context"
	"errors"
	"time"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/site"
)

// ErrUnknownJob says that the scheduler has no record of an id.
var ErrUnknownJob = errors.New("the scheduler has no record of this job")

// Listing is the jobs that could be read, and what went wrong with the rest.
type Listing struct {
	Jobs     []job.Job
	Problems []error
	// NoHistory says why a listing has no finished jobs, where the scheduler is set up to forget them.
	NoHistory error
}

// Observer watches a whole cluster.
type Observer interface {
	// Running lists the running jobs, without their use.
	Running(ctx context.Context) (Listing, error)
	// Measure adds use to running jobs, in the order given, until ctx ends.
	// It returns only the jobs that it asked about.
	Measure(ctx context.Context, jobs []job.Job) Listing
	// Finished lists the attempts that ended within a period, also those whose job runs again.
	Finished(ctx context.Context, from, to time.Time) (Listing, error)
	// Stuck lists the pending jobs that will not run unless someone acts.
	Stuck(ctx context.Context) (Listing, error)
	Nodes(ctx context.Context) (map[string]Node, error)
	Detail(ctx context.Context, j job.Job) (job.Detail, error)
}

// Timekeeper is an Observer that has a clock of its own: the one that dates its jobs.
type Timekeeper interface {
	// ReadClock fails only while the scheduler's time has never been known.
	ReadClock(ctx context.Context) error
	// TimeAt returns the scheduler's time at a moment that time.Now gave, whatever was done
	// to our own clock. Until the time is known, it returns the moment and false.
	TimeAt(moment time.Time) (time.Time, bool)
}

// EnvironmentReader is an Observer that may know the variables of a job in any state.
type EnvironmentReader interface {
	// Environment returns nil where they were not kept.
	Environment(ctx context.Context, j job.Job) map[string]string
}

// Node is one machine.
type Node struct {
	Cores int
	Mem   job.Bytes
	Load  job.Maybe[float64]

	// Only a Snapshot has the rest.
	State          string
	CoresAllocated job.Maybe[int]
	MemAllocated   job.Maybe[job.Bytes]
	CoresUsed      job.Maybe[float64]
	MemUsed        job.Bytes
	// CoresDue is how many busy cores its load should show by now.
	CoresDue float64
}

// Controller restarts a job in place. Each call may be repeated, and none
// revives a job that has ended, unless it is given one that is Terminated.
type Controller interface {
	// Status returns ErrUnknownJob once the scheduler has forgotten the job.
	Status(ctx context.Context, j job.Job) (Status, error)
	// SaveOutput keeps what a restart would overwrite. It may be called again
	// with its own result, to bring the copies up to date.
	SaveOutput(ctx context.Context, j job.Job, earlier job.SavedOutput) (job.SavedOutput, error)
	// Stop ends the running attempt, and leaves the job queued and held.
	Stop(ctx context.Context, j job.Job) error
	Reshape(ctx context.Context, j job.Job, to job.Shape, output job.SavedOutput) error
	Release(ctx context.Context, j job.Job) error
	// Cancel is not part of a restart. Only an admin's command calls it.
	Cancel(ctx context.Context, j job.Job) error
}

// Status is a job as the scheduler has it right now.
type Status struct {
	job.Job
	Shape job.Shape
	// Held is a hold that Release lifts; HeldByStop is surely the one that Stop
	// leaves, which under PBS a job can have while it still runs.
	Held, HeldByStop bool
	// LaunchFailed says that the scheduler holds it because a node would not start it.
	LaunchFailed bool
	// Settling says that an attempt's processes are still being ended.
	Settling bool
	// Terminated says that it failed of a signal that Stop sends, and that Stop can bring it back.
	Terminated bool
	// Impossible says that the job can never start with this request.
	Impossible bool
	// Delayed says that it waits for something other than its turn, such as the end of maintenance.
	Delayed bool
}

// Query picks jobs by id, or else by owner and period.
type Query struct {
	IDs []string
	// User is "" for everyone.
	User  string
	Since time.Time
	// Ended skips the query to the controller, where only finished jobs are wanted; others may still
	// be listed. Only then does Until count, and a zero one is now.
	Ended bool
	Until time.Time
	// JustEnded adds the jobs of User that only the controller knows to have ended. They have no use yet.
	JustEnded bool
	// Accounts lets a scheduler leave out other accounts' jobs, where everyone's ended ones are wanted.
	Accounts []string
}

// History answers an ordinary user's questions, with that user's rights.
type History interface {
	// Jobs returns every attempt that matches, with its use, oldest first. The caller may change the listing.
	Jobs(ctx context.Context, q Query) (Listing, error)
	// LongestQuery is the longest period of everyone's jobs to ask for at once.
	LongestQuery() time.Duration
	// Answer records the owner's consent or refusal on a running job, where the monitor will
	// find it. The scheduler lets only the owner and admins do so. The user who
	// gives it comes back as the job's AnsweredBy.
	Answer(ctx context.Context, j job.Job, answer job.Answer, by string) error
	Detail(ctx context.Context, j job.Job) (job.Detail, error)
}

// Registry answers the linter's questions.
type Registry interface {
	Limits(ctx context.Context) (site.Limits, error)
	// NoSuchJob is true only if the scheduler answered, and does not know the id.
	NoSuchJob(ctx context.Context, id string) bool
}

// Cluster is a real batch system.
type Cluster interface {
	Observer
	Controller
	History
	Registry
	Snapshotter
	Waiter
	LogFinder
	// Name is the one that its finished jobs have. It fails while the scheduler is down.
	Name(ctx context.Context) (string, error)
	// Examine says whether it is set up for what the settings ask.
	Examine(ctx context.Context, needs check.Needs) []check.Finding
}
