package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// restoreRedis saves what the database holds to a file, and then fills it from the backup.
func restoreRedis(ctx context.Context, backup *sqlite, location, aside string) (result Restored, err error) {
	s, err := openRedis(ctx, location, true)
	if err != nil {
		return result, err
	}
	defer s.Close()
	if err := RequireDurable(ctx, s); err != nil {
		return result, err
	}
	if s.hasOtherClients(ctx) {
		return result, ErrInUse
	}
	ctx, release, err := lockBriefly(ctx, s)
	if errors.Is(err, ErrLocked) {
		return result, fmt.Errorf("%w; if it crashed, its lease ends within %s", ErrInUse, s.leaseLasts)
	} else if err != nil {
		return result, err
	}
	defer release()

	isEmpty, emptyErr := s.isEmpty(ctx)
	isIncomplete, incompleteErr := s.isIncomplete(ctx)
	if err := errors.Join(emptyErr, incompleteErr); err != nil {
		return result, err
	}
	if !isEmpty && !isIncomplete {
		if _, err := Backup(ctx, s, aside); err != nil {
			return result, fmt.Errorf("nothing was changed, since the present store cannot be set aside: %w; "+
				"give --aside another file, or name an empty Redis database in store", err)
		}
		result.Aside = aside
	}
	// What is too damaged to read is left out.
	var old carried
	if state, err := s.Load(ctx); err == nil {
		old.restarts = state.Restarts
	}
	old.revoked, _ = RevokedTokens.All(ctx, s)
	result.OpenRestarts = len(old.restarts)
	if err := old.addTo(ctx, backup); err != nil {
		return result, err
	}
	result.Jobs, err = overwrite(ctx, backup, s)
	return result, err
}

// hasOtherClients is false also where CLIENT LIST is forbidden. The lease and the mark of
// an incomplete copy keep other processes from writing all the same.
func (s *redisStore) hasOtherClients(ctx context.Context) bool {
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

func (s *redisStore) isIncomplete(ctx context.Context) (bool, error) {
	found, err := s.client.Exists(ctx, incompleteName).Result()
	return found > 0, s.failed("reading", err)
}

func (s *redisStore) markIncomplete(ctx context.Context, isIncomplete bool) error {
	w := &writes{evenIfFull: true}
	if isIncomplete {
		w.add("SET", incompleteName, 1)
	} else {
		w.add("DEL", incompleteName)
	}
	return s.commit(ctx, w)
}

func (s *redisStore) clear(ctx context.Context) error {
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
