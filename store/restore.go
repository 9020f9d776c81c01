package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// ErrInUse refuses a restore while another process has the store open.
var ErrInUse = errors.New("the store is in use; stop jobcoach serve and jobcoach monitor first, as with: systemctl stop jobcoach")

// Restored is the outcome of a restore.
type Restored struct {
	Jobs int `json:"jobs"`
	// Aside is the file that has the replaced store, or "" if there was none.
	Aside string `json:"replaced_store,omitempty"`
	// OpenRestarts were under way in the replaced store, and are in the new one too.
	OpenRestarts int `json:"open_restarts,omitempty"`
}

// Restore replaces the store at a location with a backup, which it checks first and never
// changes. The replaced store is kept as the file aside; "" chooses a name. A restore that
// is cut short leaves a store that refuses to open, and can be repeated.
func Restore(ctx context.Context, backup, location, aside string) (Restored, error) {
	suffix := ".replaced-" + time.Now().UTC().Format("20060102-150405")
	folder := filepath.Dir(cmp.Or(aside, backup))
	if !IsURL(location) {
		location = realPath(location)
		// The draft has to be on the store's file system, to be renamed into place.
		folder = filepath.Dir(location)
	}
	scratch, err := os.MkdirTemp(folder, ".jobcoach-restore-")
	if err != nil && IsURL(location) {
		scratch, err = os.MkdirTemp("", ".jobcoach-restore-")
	}
	if err != nil {
		return Restored{}, fmt.Errorf("cannot write in %s: %w", folder, errors.Unwrap(err))
	}
	defer os.RemoveAll(scratch)

	draftPath := filepath.Join(scratch, "draft.db")
	// A file is not migrated, so that a restore can be the first step back to an older release.
	draft, err := openDraft(ctx, backup, draftPath, openOptions{keepsFormat: !IsURL(location)})
	if err != nil {
		return Restored{}, fmt.Errorf("%s cannot be restored, and nothing was changed: %w", backup, err)
	}
	defer draft.Close()
	if IsURL(location) {
		return restoreRedis(ctx, draft, location, cmp.Or(aside, unusedName(filepath.Join(folder, "redis"+suffix))))
	}
	return restoreFile(ctx, draft, draftPath, location, cmp.Or(aside, unusedName(location+suffix)))
}

func unusedName(name string) string {
	candidate := name
	for n := 2; exists(candidate); n++ {
		candidate = fmt.Sprintf("%s-%d", name, n)
	}
	return candidate
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// openDraft copies a backup, and checks the copy.
func openDraft(ctx context.Context, backup, path string, options openOptions) (*sqlite, error) {
	if err := copyFile(backup, path); err != nil {
		return nil, err
	}
	// A store that was set aside after a crash has its last writes in its log.
	if !isUnusedBackup(ctx, path) {
		if err := copyFile(backup+walSuffix, path+walSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if err := requireStore(ctx, path); err != nil {
		return nil, err
	}
	draft, err := openFile(ctx, path, options)
	if err != nil {
		return nil, err
	}
	if err := Verify(ctx, draft); err != nil {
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

// carried is what must outlive the replaced store.
type carried struct {
	// restarts are open, and the jobs that they hold would never be released.
	restarts map[string]Restart
	revoked  map[string]Token
}

// addTo also ends every sign-in, since a sign-out or a spent link leaves no record.
func (c carried) addTo(ctx context.Context, to Store) error {
	tokens, err := Tokens.All(ctx, to)
	if err != nil {
		return err
	}
	b := Batch{Restarts: puts(c.restarts)}
	for key, token := range tokens {
		if token.Kind != APIToken {
			Tokens.Delete(&b, key)
		}
	}
	for key, token := range c.revoked {
		Tokens.Delete(&b, key)
		RevokedTokens.Put(&b, key, token)
	}
	return to.Apply(ctx, b)
}
