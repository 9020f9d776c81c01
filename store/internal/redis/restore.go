package redis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// HasOtherClients is false also where CLIENT LIST is forbidden. The lease and the mark of
// an incomplete copy keep other processes from writing all the same.
func (s *Store) HasOtherClients(ctx context.Context) bool {
	list, _ := s.client.ClientList(ctx).Result()
	for line := range strings.Lines(list) {
		fields := strings.Fields(line)
		isOurs := slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(field, "name="+clientPrefix) })
		isHere := slices.Contains(fields, fmt.Sprint("db=", s.client.Options().DB))
		if isOurs && isHere && !slices.Contains(fields, "name="+s.clientName) {
			return true
		}
	}
	return false
}

// IsIncomplete implements transfer.Store.
func (s *Store) IsIncomplete(ctx context.Context) (bool, error) {
	found, err := s.client.Exists(ctx, incompleteName).Result()
	return found > 0, s.failed("reading", err)
}

// MarkIncomplete implements transfer.Store.
func (s *Store) MarkIncomplete(ctx context.Context, isIncomplete bool) error {
	w := &writes{evenIfFull: true}
	if isIncomplete {
		w.add("SET", incompleteName, 1)
	} else {
		w.add("DEL", incompleteName)
	}
	return s.commit(ctx, w)
}

// Clear implements transfer.Store.
func (s *Store) Clear(ctx context.Context) error {
	kept := []string{formatName, leaseName, incompleteName}
	for cursor, isFirst := uint64(0), true; isFirst || cursor != 0; isFirst = false {
		keys, next, err := s.client.Scan(ctx, cursor, prefix+"*", readAtOnce).Result()
		if err != nil {
			return s.failed("reading", err)
		}
		// Unlike UNLINK, DEL has freed the memory by the time that the copy needs it.
		w := &writes{evenIfFull: true, isSlow: true}
		for _, key := range keys {
			if !slices.Contains(kept, key) {
				w.add("DEL", key)
			}
		}
		if err := s.commit(ctx, w); err != nil {
			return err
		}
		cursor = next
	}
	return nil
}

// LeaseTime is how long the lease of a crashed holder lasts.
func (s *Store) LeaseTime() time.Duration { return s.leaseLasts }
