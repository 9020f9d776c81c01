package redis

import (
	"cmp"
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/internal/attempt"
)

//go:embed write.lua
var writeScript string

// writes are made all or none. Everything that can fail is done before they are sent.
type writes struct {
	arguments []any
	// revision, if it is set, is that of the history from which they were worked out.
	revision string
	// evenIfFull lets them through although Redis is at its maxmemory.
	evenIfFull bool
	// isSlow says that few commands may take long.
	isSlow bool
	err    error
}

// errOvertaken says that the history is no longer at the writes' revision.
var errOvertaken = errors.New("the history was changed meanwhile")

func (w *writes) add(command ...any) {
	w.arguments = append(append(w.arguments, len(command)), command...)
}

func (w *writes) encode(record any) []byte {
	data, err := json.Marshal(record)
	w.err = cmp.Or(w.err, err)
	return data
}

func addChanges[T any](w *writes, hash string, changes store.Changes[T]) {
	for key, record := range changes {
		if record == nil {
			w.add("HDEL", hash, key)
		} else {
			w.add("HSET", hash, key, w.encode(record))
		}
	}
}

// commit is refused by the server itself if ctx is bound to a lease that has run out.
func (s *Store) commit(ctx context.Context, w *writes) error {
	lease := store.LeaseOf(ctx)
	if lease.Lost != nil && lease.Lost.Err() != nil {
		return store.ErrLeaseLost
	}
	if err := cmp.Or(w.err, ctx.Err()); err != nil {
		return s.failed("writing", err)
	}
	const manyArguments = 10_000
	client := s.client
	if len(w.arguments) > manyArguments || w.isSlow {
		client = s.slowClient
	}
	keys := []string{formatName, leaseKey(lease.Name), revisionName, sequenceName, outboxOrderName, logName, logByTimeName, logByJobName, timelinesByTimeName, incompleteName, logIndexesName}
	answer, err := client.Eval(ctx, writeScript, keys, append([]any{keyFormat, lease.Token, w.revision, w.evenIfFull, lease.IsCopy}, w.arguments...)...).Text()
	switch verdict, detail, _ := strings.Cut(answer, " "); verdict {
	case "lease":
		return store.ErrLeaseLost
	case "revision":
		return errOvertaken
	case "incomplete":
		err = store.ErrIncomplete
	case "format":
		format, _ := strconv.Atoi(detail)
		err = laterFormat(format)
	}
	return s.failed("writing", err)
}

// Apply implements store.Store.
func (s *Store) Apply(ctx context.Context, b store.Batch) error {
	// A full Redis must not keep a job from being released, nor have a mail sent twice.
	// It refuses only what is large: past jobs, timelines and copies.
	w := &writes{evenIfFull: len(b.Timelines) == 0 && !store.LeaseOf(ctx).IsCopy}
	addChanges(w, watchesName, b.Watches)
	addChanges(w, marksName, b.Marks)
	addChanges(w, restartsName, b.Restarts)
	addChanges(w, waitingName, b.Waiting)
	addChanges(w, nodesName, b.Nodes)
	addChanges(w, outboxName, b.Outbox)
	for _, id := range slices.Sorted(maps.Keys(b.Outbox)) {
		if b.Outbox[id] == nil {
			w.add("ZREM", outboxOrderName, id)
		} else {
			w.add("enqueue", id)
		}
	}
	w.changeLog(b)
	w.addTimelines(b.Timelines)
	for name, changes := range b.Buckets {
		w.add("SADD", bucketsName, name)
		if changes.Clear {
			w.add("UNLINK", bucketPrefix+name)
		}
		addChanges(w, bucketPrefix+name, changes.Records)
	}
	if b.Prior != nil {
		w.add("HSET", priorsName, store.PriorKey, w.encode(b.Prior))
	}
	return s.commit(ctx, w)
}

func timelineName(id string) string { return timelinePrefix + attempt.WithoutZeros(id) }

func (w *writes) addTimelines(timelines []job.Timeline) {
	for i, t := range timelines {
		at := t.Points[len(t.Points)-1].End
		field := fmt.Sprintf("%q %q", t.Node, t.User)
		w.add("HSET", timelineName(t.Job), field, w.encode(t))
		w.add("ZADD", timelinesByTimeName, at.Unix(), timelineName(t.Job)+"\x00"+field)
		if i == len(timelines)-1 {
			w.add("forget_timelines", at.Add(-store.TimelinesKept).Unix())
		}
	}
}
