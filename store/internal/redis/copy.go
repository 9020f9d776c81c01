package redis

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/store"
	"jobcoach/store/internal/transfer"
)

// IsEmpty implements transfer.Store.
func (s *Store) IsEmpty(ctx context.Context) (bool, error) {
	buckets, err := s.client.SMembers(ctx, bucketsName).Result()
	if err != nil {
		return false, s.failed("reading", err)
	}
	keys := []string{watchesName, marksName, restartsName, waitingName, nodesName, priorsName, outboxName, logName, timelinesByTimeName, attemptsName, scriptsName}
	for _, bucket := range buckets {
		keys = append(keys, bucketPrefix+bucket)
	}
	found, err := s.client.Exists(ctx, keys...).Result()
	return found == 0, s.failed("reading", err)
}

// instant is all that a pass changes together.
type instant struct {
	state   store.State
	mail    []store.Message
	buckets store.Batch
	// sequence is the number of the last log entry, or more.
	sequence int64
}

func (s *Store) readInstant(ctx context.Context) (now instant, err error) {
	names, err := s.client.SMembers(ctx, bucketsName).Result()
	if err != nil {
		return now, err
	}
	keys := slices.Concat(stateKeys, mailKeys, []string{sequenceName})
	for _, name := range names {
		keys = append(keys, bucketPrefix+name)
	}
	read, err := readSnapshot(ctx, s.slowClient, keys)
	if err != nil {
		return now, err
	}
	for _, name := range names {
		for key, record := range read.hash(bucketPrefix + name) {
			store.Bucket[json.RawMessage](name).Put(&now.buckets, key, json.RawMessage(record))
		}
	}
	var errs [3]error
	now.state, errs[0] = read.state()
	now.mail, errs[1] = read.mail()
	now.sequence, errs[2] = read.sequence()
	return now, errors.Join(errs[:]...)
}

// CopyTo reads the history and the timelines bit by bit: they are large, and only gain.
func (s *Store) CopyTo(ctx context.Context, c *transfer.Copier) error {
	now, err := s.readInstant(ctx)
	if err != nil {
		return s.failed("reading", err)
	}
	logged, logErr := loggedSince(ctx, s.slowClient, math.MinInt64)
	watched, watchedErr := s.slowClient.ZRange(ctx, timelinesByTimeName, 0, -1).Result()
	if err := errors.Join(logErr, watchedErr); err != nil {
		return s.failed("reading", err)
	}
	logged = slices.DeleteFunc(logged, func(entry string) bool {
		number, _ := strconv.ParseInt(logNumber(entry), 10, 64)
		return number > now.sequence
	})
	for i, entry := range watched {
		watched[i], _, _ = strings.Cut(strings.TrimPrefix(entry, timelinePrefix), "\x00")
	}
	slices.Sort(watched)
	err = c.History(ctx, s, s.scriptIDs)
	if err == nil {
		err = c.Observations(ctx, s, slices.Compact(watched))
	}
	if err == nil {
		err = s.eachLogged(ctx, logged, func(alerts []job.Alert) error { return c.To.Apply(ctx, store.Batch{Log: alerts}) })
	}
	if err != nil {
		return err
	}
	return c.State(ctx, now.buckets, now.state, now.mail)
}
