package store

import (
	"context"
	"math"

	"jobcoach/internal/job"
)

// HistoryFeed lets a process keep an index of the past jobs fresh, whoever writes them.
type HistoryFeed interface {
	// ChangesSince returns what was written after an earlier call, by that call's Cursor.
	ChangesSince(ctx context.Context, cursor string) (HistoryChanges, error)
	// ScanJobs visits a user's jobs in the order in which they ended, and holds few at a
	// time. The user "" has the jobs without an owner. visit must not keep the pointer.
	ScanJobs(ctx context.Context, user string, ended EndRange, visit func(JobKey, *job.Job)) error
	// JobsAt returns the jobs in the order of their keys, without those that are gone.
	JobsAt(ctx context.Context, keys []JobKey) ([]job.Job, error)
}

// JobKey names one stored attempt. Its times are Unix seconds.
type JobKey struct {
	// ID is the job's short id, which is followed by @CLUSTER where two clusters' jobs would have one key.
	User, ID string
	// Started is the end of a job that never ran.
	Started, Ended int64
}

// EndRange picks the jobs that ended from one Unix second to another, both included.
type EndRange struct{ From, To int64 }

// AnyEnd picks every job.
var AnyEnd = EndRange{math.MinInt64, math.MaxInt64}

// ChangedJobs says, by user, where jobs were added, replaced or dropped.
type ChangedJobs map[string]EndRange

// Add widens a user's range.
func (c ChangedJobs) Add(user string, r EndRange) {
	if known, has := c[user]; has {
		r = EndRange{min(known.From, r.From), max(known.To, r.To)}
	}
	c[user] = r
}

// HistoryChanges is a part of the store's log of changes.
type HistoryChanges struct {
	Cursor string
	Users  ChangedJobs
	// IsReset says that the cursor is not in the log: it is FirstCursor or too old, or the
	// store was restored. Users then has everyone who has jobs, and all else is gone.
	IsReset bool
}

const (
	// FirstCursor is for a reader that knows nothing yet.
	FirstCursor = ""
	// EmptyLogCursor is that of a store whose log has no entry.
	EmptyLogCursor = "0"
	// ChangesKept is the length of the log. A write adds an entry for each of its users.
	ChangesKept = 50_000
)

// ResetAt returns the changes for a reader that has to begin again.
func ResetAt(cursor string, users []string) HistoryChanges {
	changes := HistoryChanges{Cursor: cursor, Users: make(ChangedJobs, len(users)), IsReset: true}
	for _, user := range users {
		changes.Users[user] = AnyEnd
	}
	return changes
}
