package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver

	"jobcoach/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

// applicationID marks a database as ours: "jobc".
const applicationID = 0x6a6f6263

// Options are for copies and restores.
type Options struct {
	AllowsIncomplete bool
	// KeepsFormat leaves a file as an older release can read it.
	KeepsFormat bool
}

// RealPath follows links, even to a file that does not exist. Two names for one file must share one lock.
func RealPath(path string) string {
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

// IsBeingRestored is also true after a restore that was cut short.
func IsBeingRestored(path string) bool { return Exists(RealPath(path) + restoringSuffix) }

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

// Open makes the file, or brings its format up to date.
func Open(ctx context.Context, path string, options Options) (*Store, error) {
	path = RealPath(path)
	// Two first starts must not both migrate, and none may begin during a restore.
	opening := flock.New(path + openLockSuffix)
	if err := opening.Lock(); err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	defer opening.Close()
	if IsBeingRestored(path) {
		return nil, store.ErrIncomplete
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
	if err := s.admit(ctx, options.AllowsIncomplete); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	if s.readers, err = sql.Open("sqlite", source+"&_pragma=query_only(1)&_pragma=cache_size(-4096)"); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	const maxReaders = 4
	s.readers.SetMaxOpenConns(maxReaders)
	s.readers.SetMaxIdleConns(maxReaders)
	s.reader = s.readers
	s.lockPath = path + ".lock"
	return s, nil
}

// admit refuses half a copy, and turns a backup into a store.
func (s *Store) admit(ctx context.Context, allowsIncomplete bool) error {
	condition, err := s.condition(ctx)
	switch {
	case err != nil:
		return err
	case condition == conditionIncomplete && !allowsIncomplete:
		return store.ErrIncomplete
	case condition == conditionBackup:
		return s.setCondition(ctx, conditionNormal)
	}
	return nil
}

func connect(ctx context.Context, source string, options Options) (*Store, error) {
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	// A database in memory lives in one connection.
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db, options.KeepsFormat); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db: db, readers: db, reader: db}, nil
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

// Lock implements store.Store.
func (s *Store) Lock(ctx context.Context) (store.Lease, error) { return s.LockNamed(ctx, "") }

// LockNamed uses a lock that the kernel frees however the process ends.
func (s *Store) LockNamed(ctx context.Context, name string) (store.Lease, error) {
	if s.lockPath == "" {
		return store.Lease{}, nil
	}
	lock := flock.New(strings.TrimSuffix(s.lockPath+"@"+url.PathEscape(name), "@"))
	locked, err := lock.TryLock()
	if !locked && err == nil {
		locked, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	switch {
	case locked:
		return store.Lease{Unlock: func() { _ = lock.Close() }}, nil
	case ctx.Err() != nil:
		return store.Lease{}, store.ErrLocked
	}
	return store.Lease{}, store.Errorf("locking the store: %w", err)
}

// OpenMemory makes a database that ends when it is closed.
func OpenMemory(ctx context.Context) (*Store, error) { return connect(ctx, ":memory:", Options{}) }
