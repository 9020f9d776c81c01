package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"jobcoach/store"
	"jobcoach/store/backend"
)

// OpenStore opens the store to write to it, and makes it if there is none.
func (a *App) OpenStore(ctx context.Context) (store.Store, error) {
	path, err := a.makeStoreFolder()
	if err != nil {
		return nil, err
	}
	db, err := backend.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	a.closeLater(db)
	return db, store.RequireDurable(ctx, db)
}

// makeStoreFolder makes only the default one, and returns the store's location.
func (a *App) makeStoreFolder() (string, error) {
	path, err := a.Settings.StorePath()
	if err != nil || a.Settings.Store != "" {
		return path, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", fmt.Errorf("making a folder for the store: %w", err)
	}
	return path, nil
}

// openWatched returns the part of the store that a monitor works on, or for a dry run a copy of it.
func (a *App) openWatched(ctx context.Context, watched *watchedCluster) (_ store.Store, err error) {
	open := a.OpenStore
	if watched.readOnly {
		open = a.openUnchanged
	}
	if watched.db, err = open(ctx); err != nil {
		return nil, err
	}
	own := store.ForCluster(watched.db, watched)
	if !watched.readOnly {
		return own, nil
	}
	copied, err := backend.NewDryRun(ctx, own)
	if err == nil {
		a.closeLater(copied)
	}
	return copied, err
}

// openUnchanged makes no store where there is none.
func (a *App) openUnchanged(ctx context.Context) (store.Store, error) {
	path, err := a.Settings.StorePath()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); !store.IsURL(path) && errors.Is(err, fs.ErrNotExist) {
		return a.openMemory(ctx)
	}
	db, err := backend.Open(ctx, path)
	if err == nil {
		a.closeLater(db)
	}
	return db, err
}

func newMemory(ctx context.Context) (store.Store, error) {
	return backend.NewMemory(ctx, store.State{})
}

func (a *App) openMemory(ctx context.Context) (store.Store, error) {
	db, err := newMemory(ctx)
	if err == nil {
		a.closeLater(db)
	}
	return db, err
}

// noStoreError says that the store is missing or closed to this user, as it is for most.
type noStoreError string

func (e noStoreError) Error() string { return string(e) }

// openExisting never makes a store.
func (a *App) openExisting(ctx context.Context) (store.Store, error) {
	path, err := a.Settings.StorePath()
	if err != nil {
		return nil, noStoreError(err.Error())
	}
	db, err := backend.OpenExisting(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, noStoreError("there is no log of the monitor's decisions at " + path + "; it is kept where the monitor runs")
	case errors.Is(err, fs.ErrPermission):
		return nil, noStoreError("only an admin can read the monitor's decisions; each of its mails gives its reason")
	case err != nil:
		return nil, err
	}
	a.closeLater(db)
	return db, nil
}

// Backup copies the store to a new file, and returns how many past jobs it has.
func (a *App) Backup(ctx context.Context, path string) (jobs int, _ error) {
	if store.IsURL(path) {
		return 0, errors.New("a backup is a file; jobcoach copy-store fills a Redis database")
	}
	location, err := a.Settings.StorePath()
	if err != nil {
		return 0, err
	}
	from, err := backend.OpenSource(ctx, location)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	return backend.Backup(ctx, from, path)
}

// CopyStore fills an empty store from another, and returns how many past jobs it has.
func CopyStore(ctx context.Context, source, target string) (jobs int, _ error) {
	from, err := backend.OpenSource(ctx, source)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	to, err := backend.OpenTarget(ctx, target)
	if err != nil {
		return 0, err
	}
	defer to.Close()
	return backend.Copy(ctx, from, to)
}

// Restore replaces the store with a backup, and keeps the old one aside; "" chooses a name.
func (a *App) Restore(ctx context.Context, backup, aside string) (store.Restored, error) {
	if store.IsURL(backup) || store.IsURL(aside) {
		return store.Restored{}, errors.New("a backup is a file; jobcoach backup makes one of a Redis database")
	}
	location, err := a.makeStoreFolder()
	if err != nil {
		return store.Restored{}, err
	}
	restored, err := backend.Restore(ctx, backup, location, aside)
	if err != nil && restored.Aside != "" {
		err = fmt.Errorf("%w; the replaced store is in %s", err, restored.Aside)
	}
	return restored, err
}
