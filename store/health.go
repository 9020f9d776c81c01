package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Ready returns why a store cannot be relied on just now. It is quick, and changes nothing.
func Ready(ctx context.Context, s Store) error {
	if _, err := s.Prior(ctx); err != nil {
		return err
	}
	return errors.Join(CheckRoom(ctx, s), RequireDurable(ctx, s))
}

// CheckRoom returns an error for a Redis that refuses new records.
func CheckRoom(ctx context.Context, s Store) error {
	r, isRedis := s.(*redisStore)
	if !isRedis {
		return nil
	}
	// The key never exists, so nothing is set; but Redis refuses this as it would any write.
	return r.failed("writing", r.client.SetXX(ctx, prefix+"probe", 1, 0).Err())
}

// Verify looks for damage: in the records that a pass needs, and in every page of a file.
func Verify(ctx context.Context, s Store) error {
	if file, isFile := s.(*sqlite); isFile {
		if err := file.verify(ctx); err != nil {
			return err
		}
	}
	if _, err := s.Load(ctx); err != nil {
		return err
	}
	_, err := s.Outbox(ctx)
	return err
}

// explainFull adds the remedy to Redis's own words.
func explainFull(err error) error {
	if strings.Contains(err.Error(), "OOM command not allowed") {
		return fmt.Errorf("it is full; raise its maxmemory, or set monitor.keep_history, and then add the missed jobs with jobcoach import --since: %w", err)
	}
	return err
}
