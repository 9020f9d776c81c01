// Package metrics keeps two small records in the store, one of the monitor's and one of
// the sender's, and writes them for Prometheus. So every replica gives the same answer,
// and a scrape reads no history.
package metrics

import (
	"context"
	"encoding/json"
	"time"

	"jobcoach/internal/config"
	"jobcoach/store"
)

// Each record has one writer at a time, who holds the store's lock.
const (
	bucket     = store.Bucket[any]("metrics")
	monitorKey = "monitor"
	mailKey    = "mail"
)

// read takes a damaged record for none. Prometheus allows for counters that start
// again, and the next write fixes it.
func read[T any](ctx context.Context, db store.Buckets, key string) (T, error) {
	var record, none T
	data, err := db.Record(ctx, string(bucket), key)
	if isValid := json.Unmarshal(data, &record) == nil; !isValid {
		record = none
	}
	return record, err
}

func readBoth(ctx context.Context, db store.Buckets) (monitorRecord, mailRecord, error) {
	passes, err := read[monitorRecord](ctx, db, monitorKey)
	if err != nil {
		return passes, mailRecord{}, err
	}
	mail, err := read[mailRecord](ctx, db, mailKey)
	return passes, mail, err
}

// Status is how the monitor last fared. What has never been tried is not down.
type Status struct {
	// LastPass is the last in which the scheduler answered, or zero.
	LastPass                time.Time
	SchedulerDown, MailDown bool
	// Running counts the last pass's jobs. Mode is "" before the first.
	Running  int
	Mode     config.Mode
	Schedule config.Schedule
	// Saved has been added up from SavedSince on.
	Saved      Savings
	SavedSince time.Time
}

// Health fails only if the store cannot be read.
func Health(ctx context.Context, db store.Buckets) (Status, error) {
	passes, mail, err := readBoth(ctx, db)
	status := Status{
		LastPass: passes.LastPass, SchedulerDown: passes.Scheduler == down, MailDown: mail.Server == down,
		Mode: passes.Mode, Schedule: passes.Schedule, Saved: passes.Saved, SavedSince: passes.SavedSince,
	}
	for _, q := range passes.Queues {
		status.Running += q.Jobs
	}
	return status, err
}

// serverState says whether a server answered when it was last tried, and is "" before that.
type serverState string

const (
	up   serverState = "up"
	down serverState = "down"
)
