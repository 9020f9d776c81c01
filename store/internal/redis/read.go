package redis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// readAtOnce keeps each request short, since Redis serves one at a time.
const readAtOnce = 2000

func decode[T any](key, data string) (record T, err error) {
	if record, err = text.FromJSON[T]([]byte(data)); err != nil {
		return record, fmt.Errorf("record %q is damaged: %w", key, err)
	}
	return record, nil
}

// decodeHash takes the two results of a read.
func decodeHash[T any](raw map[string]string, err error) (map[string]T, error) {
	records := make(map[string]T, len(raw))
	for key, data := range raw {
		if records[key], err = decode[T](key, data); err != nil {
			break
		}
	}
	return records, err
}

// Load implements store.Store.
func (s *Store) Load(ctx context.Context) (state store.State, err error) {
	now, err := readSnapshot(ctx, s.client, stateKeys)
	if err == nil {
		state, err = now.state()
	}
	return state, s.failed("reading", err)
}

// Outbox implements store.Store.
func (s *Store) Outbox(ctx context.Context) ([]store.Message, error) { return s.mail(ctx, false) }

// Refused implements store.Store.
func (s *Store) Refused(ctx context.Context) ([]store.Message, error) { return s.mail(ctx, true) }

func (s *Store) mail(ctx context.Context, refused bool) (picked []store.Message, _ error) {
	now, err := readSnapshot(ctx, s.client, mailKeys)
	if err != nil {
		return nil, s.failed("reading", err)
	}
	all, err := now.mail()
	for _, m := range all {
		if (m.Refused != "") == refused {
			picked = append(picked, m)
		}
	}
	return picked, s.failed("reading", err)
}

// Log implements store.Store.
func (s *Store) Log(ctx context.Context, q store.LogQuery) (log []job.Alert, err error) {
	var entries []string
	if q.JobID == "" {
		entries, err = loggedSince(ctx, s.client, q.Since.Unix())
	} else {
		entries, err = s.underID(ctx, logByJobName, strings.TrimSuffix(job.ShortID(q.JobID), "[]"), "[")
	}
	if err != nil {
		return nil, s.failed("reading", err)
	}
	err = s.eachLogged(ctx, entries, func(alerts []job.Alert) error {
		log = append(log, slices.DeleteFunc(alerts, func(a job.Alert) bool { return !q.Takes(a) })...)
		return nil
	})
	return log, err
}

// underID returns an index's entries for an id, and for those that go on from it with a
// character between first and _, as the tasks of an array do.
func (s *Store) underID(ctx context.Context, index, id, first string) ([]string, error) {
	pipe := s.client.Pipeline()
	own := pipe.ZRangeArgs(ctx, between(index, id+"\x00", id+"\x01"))
	tasks := pipe.ZRangeArgs(ctx, between(index, id+first, id+"a"))
	_, err := pipe.Exec(ctx)
	return append(own.Val(), tasks.Val()...), err
}

// between picks the members from one text up to, but without, another.
func between(key, from, to string) redis.ZRangeArgs {
	return redis.ZRangeArgs{Key: key, ByLex: true, Start: "[" + from, Stop: "(" + to}
}

func logNumber(entry string) string { return entry[strings.LastIndexByte(entry, 0)+1:] }

// eachLogged visits the alerts of an index's entries, oldest first.
func (s *Store) eachLogged(ctx context.Context, entries []string, visit func([]job.Alert) error) error {
	for i, entry := range entries {
		entries[i] = logNumber(entry)
	}
	slices.Sort(entries)
	for numbers := range slices.Chunk(entries, readAtOnce) {
		records, err := s.client.HMGet(ctx, logName, numbers...).Result()
		var alerts []job.Alert
		for i := 0; i < len(records) && err == nil; i++ {
			// One that is missing has just expired.
			if data, isKept := records[i].(string); isKept {
				alerts = append(alerts, job.Alert{})
				alerts[len(alerts)-1], err = decode[job.Alert](numbers[i], data)
			}
		}
		if err != nil {
			return s.failed("reading", err)
		}
		if err := visit(alerts); err != nil {
			return err
		}
	}
	return nil
}

// Timelines implements store.Store.
func (s *Store) Timelines(ctx context.Context, jobs []string) (map[string][]job.Timeline, error) {
	found := map[string][]job.Timeline{}
	for ids := range slices.Chunk(jobs, readAtOnce) {
		pipe := s.client.Pipeline()
		hashes := map[string]*redis.MapStringStringCmd{}
		for _, id := range ids {
			hashes[id] = pipe.HGetAll(ctx, timelineName(id))
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return nil, s.failed("reading", err)
		}
		for id, hash := range hashes {
			timelines, err := decodeHash[job.Timeline](hash.Result())
			if err != nil {
				return nil, s.failed("reading", err)
			}
			if len(timelines) > 0 {
				found[id] = slices.SortedFunc(maps.Values(timelines), func(a, b job.Timeline) int {
					return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.User, b.User))
				})
			}
		}
	}
	return found, nil
}

// Nodes implements store.Store.
func (s *Store) Nodes(ctx context.Context) (map[string]agent.Health, error) {
	nodes, err := decodeHash[agent.Health](s.client.HGetAll(ctx, nodesName).Result())
	return nodes, s.failed("reading", err)
}

// Prior implements store.Store.
func (s *Store) Prior(ctx context.Context) (profile.Prior, error) {
	priors, err := decodeHash[profile.Prior](s.client.HGetAll(ctx, priorsName).Result())
	return priors[store.PriorKey], s.failed("reading", err)
}
