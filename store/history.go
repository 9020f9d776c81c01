package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

// History reads the attempts that have ended.
type History interface {
	// VisitJobs visits each user's jobs, in the order in which they ended. It holds one
	// user's at a time, and visit may use the store.
	VisitJobs(ctx context.Context, q JobQuery, visit func(user string, jobs []job.Job) error) error
	// Attempts returns the jobs under an id, oldest first.
	Attempts(ctx context.Context, id string) ([]job.Job, error)
	// Script returns "" for a script that is not kept.
	Script(ctx context.Context, id string) (string, error)
	// Prior returns the cluster's prior as last written, or the zero value.
	Prior(ctx context.Context) (profile.Prior, error)
}

// HistoryWriter changes them.
type HistoryWriter interface {
	// AddJobs stores jobs, and scripts by their ScriptID, all or none. A job that is
	// there already is combined with its new record. It returns how many were new.
	AddJobs(ctx context.Context, jobs []job.Job, scripts map[string]string) (added int, err error)
	// DeleteJobsBefore drops some clusters' jobs that ended before a time, and the scripts that no job names.
	DeleteJobsBefore(ctx context.Context, before time.Time, only ClusterFilter) error
}

// JobQuery picks from the history.
type JobQuery struct {
	// User is "" for everyone.
	User string
	// Since leaves out the jobs that had ended by then.
	Since time.Time
	// Before leaves out those that ended after it, if it is set.
	Before time.Time
	// Last keeps only so many of each user's, if it is set.
	Last int
	// KnownArray is the id of one whose tasks the caller has. A store may leave them out.
	KnownArray string
}

// LastSecond is the latest end that the period takes.
func (q JobQuery) LastSecond() int64 {
	if q.Before.IsZero() {
		return math.MaxInt64
	}
	return q.Before.Unix()
}

// LargestScript is the size beyond which a script is not worth keeping.
const LargestScript = 64 << 10

// ScriptID is the same for the same text, which is so kept once.
func ScriptID(source string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(source))) }

// IsStorable reports whether a job has its place in a history.
func IsStorable(j job.Job) bool {
	return !j.End.IsZero() && j.State != job.Running && j.State != job.Pending
}

// PriorKey is where both backends keep the prior.
const PriorKey = "cluster"
