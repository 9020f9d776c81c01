package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"jobcoach/store"
	"jobcoach/store/internal/transfer"
)

// Backup copies a store to a new file, which appears only once it is complete.
func Backup(ctx context.Context, source transfer.Store, path string) (jobs int, err error) {
	errExists := fmt.Errorf("%s exists, and a backup never overwrites; name a new file", path)
	if Exists(path) {
		return 0, errExists
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), ".jobcoach-backup-")
	if err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, "draft.db")
	to, err := Open(ctx, draft, Options{})
	if err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, err)
	}
	c := &transfer.Copier{To: to}
	err = source.CopyTo(ctx, c)
	if err == nil {
		err = to.setCondition(ctx, conditionBackup)
	}
	if err := errors.Join(err, to.closeAsOneFile(context.WithoutCancel(ctx))); err != nil {
		return 0, fmt.Errorf("no backup was written: %w", err)
	}
	// Unlike a rename, a link fails if the name was taken meanwhile.
	if err = os.Link(draft, path); errors.Is(err, fs.ErrExist) {
		return 0, errExists
	} else if err != nil {
		return 0, err
	}
	return c.Jobs, syncFolderOf(path)
}

// Exists is also true of a dangling link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// OpenDraft copies a backup, and checks the copy.
func OpenDraft(ctx context.Context, backup, path string, options Options) (*Store, error) {
	if err := copyFile(backup, path); err != nil {
		return nil, err
	}
	// A store that was set aside after a crash has its last writes in its log.
	if !isUnusedBackup(ctx, path) {
		if err := copyFile(backup+walSuffix, path+walSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if err := RequireStore(ctx, path); err != nil {
		return nil, err
	}
	draft, err := Open(ctx, path, options)
	if err != nil {
		return nil, err
	}
	if err := store.Verify(ctx, draft); err != nil {
		return nil, errors.Join(err, draft.Close())
	}
	return draft, nil
}

func copyFile(from, to string) error {
	if info, err := os.Stat(from); err != nil {
		return errors.Unwrap(err)
	} else if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	source, err := os.Open(from)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
