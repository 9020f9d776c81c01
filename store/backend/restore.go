package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"jobcoach/store"
	"jobcoach/store/internal/redis"
	"jobcoach/store/internal/sqlite"
	"jobcoach/store/internal/transfer"
)

// Restore replaces the store at a location with a backup, which it checks first and never
// changes. The replaced store is kept as the file aside; "" chooses a name. A restore that
// is cut short leaves a store that refuses to open, and can be repeated.
func Restore(ctx context.Context, backup, location, aside string) (store.Restored, error) {
	suffix := ".replaced-" + time.Now().UTC().Format("20060102-150405")
	folder := filepath.Dir(cmp.Or(aside, backup))
	if !store.IsURL(location) {
		location = sqlite.RealPath(location)
		// The draft has to be on the store's file system, to be renamed into place.
		folder = filepath.Dir(location)
	}
	scratch, err := os.MkdirTemp(folder, ".jobcoach-restore-")
	if err != nil && store.IsURL(location) {
		scratch, err = os.MkdirTemp("", ".jobcoach-restore-")
	}
	if err != nil {
		return store.Restored{}, fmt.Errorf("cannot write in %s: %w", folder, errors.Unwrap(err))
	}
	defer os.RemoveAll(scratch)

	draftPath := filepath.Join(scratch, "draft.db")
	// A file is not migrated, so that a restore can be the first step back to an older release.
	draft, err := sqlite.OpenDraft(ctx, backup, draftPath, sqlite.Options{KeepsFormat: !store.IsURL(location)})
	if err != nil {
		return store.Restored{}, fmt.Errorf("%s cannot be restored, and nothing was changed: %w", backup, err)
	}
	defer draft.Close()
	if store.IsURL(location) {
		return restoreRedis(ctx, draft, location, cmp.Or(aside, unusedName(filepath.Join(folder, "redis"+suffix))))
	}
	return sqlite.Restore(ctx, draft, draftPath, location, cmp.Or(aside, unusedName(location+suffix)))
}

func unusedName(name string) string {
	candidate := name
	for n := 2; sqlite.Exists(candidate); n++ {
		candidate = fmt.Sprintf("%s-%d", name, n)
	}
	return candidate
}

// restoreRedis saves what the database holds to a file, and then fills it from the backup.
func restoreRedis(ctx context.Context, backup *sqlite.Store, location, aside string) (result store.Restored, err error) {
	s, err := redis.Open(ctx, location, true)
	if err != nil {
		return result, err
	}
	defer s.Close()
	if err := store.RequireDurable(ctx, s); err != nil {
		return result, err
	}
	if s.HasOtherClients(ctx) {
		return result, store.ErrInUse
	}
	ctx, release, err := transfer.LockBriefly(ctx, s)
	if errors.Is(err, store.ErrLocked) {
		return result, fmt.Errorf("%w; if it crashed, its lease ends within %s", store.ErrInUse, s.LeaseTime())
	} else if err != nil {
		return result, err
	}
	defer release()

	isEmpty, emptyErr := s.IsEmpty(ctx)
	isIncomplete, incompleteErr := s.IsIncomplete(ctx)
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
	var old transfer.Carried
	if state, err := s.Load(ctx); err == nil {
		old.Restarts = state.Restarts
	}
	old.Clusters, _ = store.ReadClusters(ctx, s)
	old.Revoked, _ = store.RevokedTokens.All(ctx, s)
	result.OpenRestarts = len(old.Restarts)
	if err := old.AddTo(ctx, backup); err != nil {
		return result, err
	}
	result.Jobs, err = transfer.Overwrite(ctx, backup, s)
	return result, err
}
