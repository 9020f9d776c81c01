package backend

import (
	"context"
	"errors"
	"fmt"

	"jobcoach/store"
	"jobcoach/store/internal/sqlite"
	"jobcoach/store/internal/transfer"
)

// Copy fills an empty store with all that another holds, and returns how many past jobs
// that is. The source may be in use: its journal, marks, mail and log are those of one instant.
// A target that an earlier copy left incomplete counts as empty.
func Copy(ctx context.Context, from, to store.Store) (jobs int, err error) {
	source, canRead := from.(transfer.Store)
	target, canWrite := to.(transfer.Store)
	if !canRead || !canWrite {
		return 0, errors.New("only a file or a Redis database can be copied")
	}
	if err := store.RequireDurable(ctx, to); err != nil {
		return 0, err
	}
	ctx, release, err := transfer.LockBriefly(ctx, to)
	if err != nil {
		return 0, fmt.Errorf("the target: %w", err)
	}
	defer release()
	isEmpty, emptyErr := target.IsEmpty(ctx)
	isIncomplete, incompleteErr := target.IsIncomplete(ctx)
	if err := errors.Join(emptyErr, incompleteErr); err != nil {
		return 0, err
	}
	if !isEmpty && !isIncomplete {
		return 0, errors.New("the target is not empty; name a new file, or a Redis database without jobcoach's keys")
	}
	return transfer.Overwrite(ctx, source, target)
}

// Backup copies a store to a new SQLite file, which appears only once it is complete.
func Backup(ctx context.Context, from store.Store, path string) (jobs int, err error) {
	source, canRead := from.(transfer.Store)
	if !canRead {
		return 0, errors.New("only a file or a Redis database can be copied")
	}
	return sqlite.Backup(ctx, source, path)
}
