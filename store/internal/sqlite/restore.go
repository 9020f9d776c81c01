package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"jobcoach/store"
	"jobcoach/store/internal/transfer"
)

// Restore renames a checked draft into the store's place.
func Restore(ctx context.Context, draft *Store, draftPath, path, aside string) (result store.Restored, err error) {
	// Nobody can open the store while this is held.
	opening := flock.New(path + openLockSuffix)
	if err := opening.Lock(); err != nil {
		return result, err
	}
	defer opening.Close()
	if err := takeOwner(path, draftPath, path+openLockSuffix); err != nil {
		return result, err
	}
	if err := requireUnused(path); err != nil {
		return result, err
	}
	if Exists(aside) || Exists(aside+walSuffix) {
		return result, fmt.Errorf("%s exists; name a new file for the replaced store", aside)
	}
	old := carriedFrom(ctx, path)
	result.OpenRestarts = len(old.Restarts)
	if err := old.AddTo(ctx, draft); err != nil {
		return result, err
	}
	if err := draft.reader.QueryRowContext(ctx, "SELECT count(*) FROM history").Scan(&result.Jobs); err != nil {
		return result, err
	}
	if err := draft.closeAsOneFile(ctx); err != nil {
		return result, err
	}
	err = swap(draftPath, path, aside)
	if Exists(aside) {
		result.Aside = aside
	}
	return result, err
}

// swap never leaves the old log beside the new file, nor the old file without its log.
// Until its last step the pending file stands beside the store, which then refuses to open.
func swap(draft, path, aside string) error {
	pending := path + restoringSuffix
	if err := os.Rename(draft, pending); err != nil {
		return err
	}
	if err := setAside(path, aside); err != nil {
		err = fmt.Errorf("the present store cannot be set aside: %w", err)
		if Exists(path) {
			_ = os.Remove(pending) // The store is as it was, so it may be opened again.
		}
		return err
	}
	for _, stale := range []string{path + walSuffix, path + "-shm", path + "-journal"} {
		if err := unlessMissing(os.Remove(stale)); err != nil {
			return err
		}
	}
	if err := syncFolderOf(path); err != nil {
		return err
	}
	if err := os.Rename(pending, path); err != nil {
		return err
	}
	return syncFolderOf(path)
}

// setAside changes nothing of the store if it fails.
func setAside(path, aside string) error {
	if hasLog(path) {
		if err := linkOrCopy(path+walSuffix, aside+walSuffix); err != nil {
			return err
		}
	}
	if Exists(path) {
		if err := linkOrCopy(path, aside); err != nil {
			return err
		}
	}
	if err := errors.Join(syncFolderOf(path), syncFolderOf(aside)); err != nil {
		return err
	}
	return unlessMissing(os.Remove(path))
}

func linkOrCopy(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	return copyFile(from, to)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func syncFolderOf(path string) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// takeOwner gives files the store's owner, since root may restore for a service that runs as another user.
func takeOwner(path string, files ...string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		info, err = os.Stat(filepath.Dir(path))
	}
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	for _, file := range files {
		if err := os.Lchown(file, int(owner.Uid), int(owner.Gid)); err != nil {
			return err
		}
	}
	return nil
}

// requireUnused looks for the lock that SQLite holds on a file for as long as it has it
// open with a write-ahead log. That works for a damaged file too.
func requireUnused(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return unlessMissing(err)
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock); err != nil {
		return fmt.Errorf("cannot tell whether %s is in use: %w", path, err)
	}
	if lock.Type != unix.F_UNLCK {
		return fmt.Errorf("process %d: %w", lock.Pid, store.ErrInUse)
	}
	return nil
}

// carriedFrom leaves out what is too damaged to read.
func carriedFrom(ctx context.Context, path string) (c transfer.Carried) {
	db, err := openRaw(path, "mode=ro")
	if err != nil {
		return c
	}
	defer db.Close()
	if load(ctx, db, "restarts", &c.Restarts) != nil {
		c.Restarts = nil
	}
	c.Clusters, _ = store.ReadClusters(ctx, &Store{reader: db})
	c.Revoked, _ = store.RevokedTokens.All(ctx, &Store{reader: db})
	return c
}
