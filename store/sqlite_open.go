package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"golang.org/x/sys/unix"
	_ "modernc.org/sqlite" // registers the driver
)

//go:embed migrations/*.sql
var migrations embed.FS

// applicationID marks a database as ours: "jobc".
const applicationID = 0x6a6f6263

// Open opens the store at a path, creating it or bringing its format up to date; or
// that at a redis:// or rediss:// URL, whose server need not be up yet.
func Open(ctx context.Context, location string) (Store, error) {
	return openStore(ctx, location, false)
}

// OpenTarget is Open for the target of a copy, which an earlier try may have left incomplete.
func OpenTarget(ctx context.Context, location string) (Store, error) {
	return openStore(ctx, location, true)
}

// openOptions are for copies and restores.
type openOptions struct {
	allowsIncomplete bool
	// keepsFormat leaves a file as an older release can read it.
	keepsFormat bool
}

func openStore(ctx context.Context, location string, allowsIncomplete bool) (Store, error) {
	if IsURL(location) {
		s, err := openRedis(ctx, location, allowsIncomplete)
		if err != nil {
			return nil, err
		}
		return s, nil
	}
	s, err := openFile(ctx, location, openOptions{allowsIncomplete: allowsIncomplete})
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", location, err)
	}
	return s, nil
}

// OpenExisting never makes a store where there is none.
func OpenExisting(ctx context.Context, location string) (Store, error) {
	if !IsURL(location) && !isBeingRestored(location) {
		// SQLite's own descriptors are left alone: closing another would drop this process's locks on the file.
		if err := unix.Access(location, unix.R_OK|unix.W_OK); err != nil {
			return nil, &fs.PathError{Op: "open", Path: location, Err: err}
		}
	}
	return Open(ctx, location)
}

// OpenSource is OpenExisting for the source of a copy, which an empty file cannot be.
func OpenSource(ctx context.Context, location string) (Store, error) {
	if !IsURL(location) && unix.Access(location, unix.R_OK) == nil {
		if err := requireStore(ctx, realPath(location)); err != nil {
			return nil, fmt.Errorf("store %s: %w", location, err)
		}
	}
	return OpenExisting(ctx, location)
}

// realPath follows links, even to a file that does not exist. Two names for one file must share one lock.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(path), target)
}

func isBeingRestored(path string) bool { return exists(realPath(path) + restoringSuffix) }

// createPrivately comes before SQLite, which would make the file readable by all. It holds lines of scripts.
func createPrivately(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return errors.Unwrap(err)
	}
	return file.Close()
}

func openFile(ctx context.Context, path string, options openOptions) (*sqlite, error) {
	path = realPath(path)
	// Two first starts must not both migrate, and none may begin during a restore.
	opening := flock.New(path + openLockSuffix)
	if err := opening.Lock(); err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	defer opening.Close()
	if isBeingRestored(path) {
		return nil, ErrIncomplete
	}
	if err := createPrivately(path); err != nil {
		return nil, err
	}
	if err := checkBeforeOpening(ctx, path); err != nil {
		return nil, err
	}
	source := sourceOf(path)
	s, err := connect(ctx, source+"&_txlock=immediate&_pragma=synchronous(FULL)&_pragma=cache_size(-32768)", options)
	if err != nil {
		return nil, err
	}
	if err := s.admit(ctx, options.allowsIncomplete); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	if s.readers, err = sql.Open("sqlite", source+"&_pragma=query_only(1)&_pragma=cache_size(-4096)"); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	const mostReaders = 4
	s.readers.SetMaxOpenConns(mostReaders)
	s.readers.SetMaxIdleConns(mostReaders)
	s.reader = s.readers
	s.lockPath = path + ".lock"
	return s, nil
}

// admit refuses half a copy, and turns a backup into a store.
func (s *sqlite) admit(ctx context.Context, allowsIncomplete bool) error {
	condition, err := s.condition(ctx)
	switch {
	case err != nil:
		return err
	case condition == conditionIncomplete && !allowsIncomplete:
		return ErrIncomplete
	case condition == conditionBackup:
		return s.setCondition(ctx, conditionNormal)
	}
	return nil
}

// NewMemory returns a store in memory that starts with the given state.
func NewMemory(ctx context.Context, state State) (Store, error) {
	s, err := connect(ctx, ":memory:", openOptions{})
	if err != nil {
		return nil, fmt.Errorf("store in memory: %w", err)
	}
	return s, s.Apply(ctx, Batch{Watches: puts(state.Watches), Marks: puts(state.Marks), Waiting: puts(state.Waiting)})
}

func puts[T any](records map[string]T) (c Changes[T]) {
	for key, record := range records {
		c.Put(key, record)
	}
	return c
}

func connect(ctx context.Context, source string, options openOptions) (*sqlite, error) {
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	// A database in memory lives in one connection.
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db, options.keepsFormat); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &sqlite{db: db, readers: db, reader: db}, nil
}

func migrate(ctx context.Context, db *sql.DB, keepsFormat bool) error {
	var id, tables int
	err := db.QueryRowContext(ctx, "SELECT application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id").Scan(&id, &tables)
	switch {
	case err != nil:
		return err
	case id != applicationID && tables > 0:
		return errors.New("this database belongs to another program; name a new file")
	case id != applicationID:
		if _, err := db.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d; PRAGMA journal_mode = WAL", applicationID)); err != nil {
			return err
		}
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, newest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > newest {
		return fmt.Errorf("its format %d is from a later jobcoach, and this one knows up to %d; upgrade jobcoach", current, newest)
	}
	if keepsFormat {
		return nil
	}
	_, err = provider.Up(ctx)
	return err
}

// Lock uses a lock that the kernel frees however the process ends.
func (s *sqlite) Lock(ctx context.Context) (Lease, error) {
	if s.lockPath == "" {
		return Lease{}, nil
	}
	lock := flock.New(s.lockPath)
	locked, err := lock.TryLock()
	if !locked && err == nil {
		locked, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	switch {
	case locked:
		return Lease{release: func() { _ = lock.Close() }}, nil
	case ctx.Err() != nil:
		return Lease{}, ErrLocked
	}
	return Lease{}, fmt.Errorf("locking the store: %w", err)
}
