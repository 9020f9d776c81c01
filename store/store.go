// Package store has the records of the monitor and of past jobs, and the interfaces that
// read and write them. Package backend opens one.
//
// It is part of the jobcoach command, not a library: its types are internal.
package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/agent"
	"jobcoach/internal/job"
)

// ErrLocked says that another monitor is in the middle of a pass.
var ErrLocked = errors.New("another monitor is making a pass on this store")

// Store has reads and one atomic write, which any key-value store can offer. Only the
// monitor needs all of it; other users take the parts that they call.
type Store interface {
	// Lock admits one pass at a time, across processes. It waits until ctx ends,
	// and then returns ErrLocked.
	Lock(ctx context.Context) (Lease, error)
	// LockNamed is Lock for a lease that is independent of that one, and of those with other names.
	LockNamed(ctx context.Context, name string) (Lease, error)
	Load(ctx context.Context) (State, error)
	Writer
	Buckets
	Claims
	History
	HistoryWriter
	HistoryFeed
	LogReader
	OutboxReader
	AgentReports
	Health
	Close() error
}

// Writer changes everything but the past jobs.
type Writer interface {
	// Apply makes all of a batch's changes durable, or none. It returns ErrLeaseLost
	// if ctx is bound to a lease that has run out.
	Apply(ctx context.Context, b Batch) error
}

// LogReader reads the monitor's log. What became of its mail is in a bucket.
type LogReader interface {
	// Log returns alerts and other decisions, oldest first.
	Log(ctx context.Context, q LogQuery) ([]job.Alert, error)
	Buckets
}

// OutboxReader reads the mail that was not sent.
type OutboxReader interface {
	// Outbox returns the messages still to be delivered, oldest first.
	Outbox(ctx context.Context) ([]Message, error)
	// Refused returns those that were set aside, oldest first.
	Refused(ctx context.Context) ([]Message, error)
}

// AgentReports reads what the compute nodes have measured.
type AgentReports interface {
	// Timelines returns what agents have reported of jobs, by the ids that nodes use.
	Timelines(ctx context.Context, jobs []string) (map[string][]job.Timeline, error)
	// Nodes returns each agent's last report on its node.
	Nodes(ctx context.Context) (map[string]agent.Health, error)
}

// LogQuery picks from the log.
type LogQuery struct {
	// JobID is "" for all jobs. An array's id picks its tasks.
	JobID string
	Since time.Time
	// User is "" for everyone's. AlertsOnly leaves out the decisions not to raise one.
	User       string
	AlertsOnly bool
}

// Takes reports whether an entry is of the query's time, user and sort.
func (q LogQuery) Takes(a job.Alert) bool {
	isOfUser := q.User == "" || a.Job.User == q.User
	return isOfUser && a.At.Unix() >= q.Since.Unix() && (a.Kind != "" || !q.AlertsOnly)
}

// State is the monitor's working memory, each part by its key.
type State struct {
	Watches  map[string]Watch
	Marks    map[string]Mark
	Restarts map[string]Restart
	// Waiting holds the alerts kept for a digest.
	Waiting map[string]job.Alert
}

// Batch is a set of changes.
type Batch struct {
	Watches  Changes[Watch]
	Marks    Changes[Mark]
	Restarts Changes[Restart]
	Waiting  Changes[job.Alert]
	Outbox   Changes[Message]
	Nodes    Changes[agent.Health]
	// Timelines replace those of the same job, node and user. Each has a point.
	Timelines []job.Timeline
	// Buckets are written through a bucket.
	Buckets map[string]*BucketChanges
	// Prior replaces the cluster's, if it is set.
	Prior *profile.Prior
	// Log is appended to the log, from which all before DeleteLogBefore is dropped.
	Log             []job.Alert
	DeleteLogBefore time.Time
	// DeleteLogOf limits that to the entries that name one of these clusters, if it is set.
	DeleteLogOf []string
}

// Changes are records to write, by key. A nil record is deleted.
type Changes[T any] map[string]*T

// Put writes a record.
func (c *Changes[T]) Put(key string, record T) { c.set(key, &record) }

// Delete removes a record.
func (c *Changes[T]) Delete(key string) { c.set(key, nil) }

func (c *Changes[T]) set(key string, record *T) {
	if *c == nil {
		*c = Changes[T]{}
	}
	(*c)[key] = record
}

// Watch follows one running attempt.
type Watch struct {
	// Seen is when the record was last renewed, and Measured when the scheduler was
	// last asked for the use, with or without success.
	Seen     time.Time `json:"seen"`
	Measured time.Time `json:"measured,omitzero"`
	// Elapsed and CPU are the last sample, from which recent use is counted.
	Elapsed  job.Seconds `json:"elapsed,omitempty"`
	CPU      job.Seconds `json:"cpu,omitempty"`
	PeakLoad float64     `json:"peak_load,omitempty"`
	// FirstStrike starts the present row of strikes; Busy ended the last one.
	FirstStrike time.Time `json:"first_strike,omitzero"`
	Busy        time.Time `json:"busy,omitzero"`
	// QuietFrom and QuietCPU are the sample since which every look has found it idle.
	QuietFrom job.Seconds `json:"quiet_from,omitempty"`
	QuietCPU  job.Seconds `json:"quiet_cpu,omitempty"`
	// Overloads counts the looks in a row that found it over its cores.
	Overloads int `json:"overloads,omitempty"`
	// Cause is the reason last written to the log, and Decision its sentence.
	Cause    job.Reason `json:"cause,omitzero"`
	Decision string     `json:"decision,omitempty"`
}

// Mark is a small fact that is kept for a while, such as "the owner was told".
type Mark struct {
	At      time.Time `json:"at"`
	Expires time.Time `json:"expires"`
	Value   float64   `json:"value,omitempty"`
	Count   int       `json:"count,omitempty"`
}

// ErrIncomplete refuses a store that a copy or a restore has not finished filling.
var ErrIncomplete = errors.New("a copy or restore into it is under way or was cut short; repeat that jobcoach copy-store or jobcoach restore")

// ErrInUse refuses a restore while another process has the store open.
var ErrInUse = errors.New("the store is in use; stop jobcoach serve and jobcoach monitor first, as with: systemctl stop jobcoach")

// Restored is the outcome of a restore.
type Restored struct {
	Jobs int `json:"jobs"`
	// Aside is the file that has the replaced store, or "" if there was none.
	Aside string `json:"replaced_store,omitempty"`
	// OpenRestarts were under way in the replaced store, and are in the new one too.
	OpenRestarts int `json:"open_restarts,omitempty"`
}

// IsURL tells the location of a server from that of a file.
func IsURL(location string) bool { return strings.Contains(location, "://") }

// ChangesOf returns the changes that write records.
func ChangesOf[T any](records map[string]T) (c Changes[T]) {
	for key, record := range records {
		c.Put(key, record)
	}
	return c
}

// TimelinesKept outlasts the longest outage that the monitor catches up on.
const TimelinesKept = 8 * 24 * time.Hour
