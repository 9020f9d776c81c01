package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

// The files beside a store.
const (
	walSuffix       = "-wal"
	openLockSuffix  = ".open.lock"
	restoringSuffix = ".restoring"
)

// A file's condition is kept in its header, as SQLite's user_version.
const (
	conditionNormal = 0
	// conditionIncomplete is that of a copy's target, until the copy has ended.
	conditionIncomplete = 1
	// conditionBackup is that of a backup that has never been opened, and so has no log.
	conditionBackup = 2
)

func sourceOf(path string) string {
	return "file:" + url.PathEscape(path) + "?_pragma=busy_timeout(5000)"
}

// openRaw neither migrates nor checks.
func openRaw(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite", sourceOf(path)+"&"+options)
}

// header reads a pragma from the file alone, whatever log lies beside it. It goes through
// SQLite, because closing a descriptor of our own would drop this process's locks on the file.
func header(ctx context.Context, path, pragma string) (value int64, err error) {
	db, err := openRaw(path, "mode=ro&immutable=1")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, "PRAGMA "+pragma).Scan(&value)
	return value, err
}

func isUnusedBackup(ctx context.Context, path string) bool {
	condition, err := header(ctx, path, "user_version")
	return err == nil && condition == conditionBackup
}

// RequireStore refuses a file that Open would make a new store of.
func RequireStore(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return errors.New("the file is empty")
	}
	if hasLog(path) {
		return nil // The header's newest version is in the log.
	}
	id, err := header(ctx, path, "application_id")
	if err != nil {
		return fmt.Errorf("the file is cut short, damaged or no store: %w", err)
	}
	if id != applicationID {
		return errors.New("the file is no jobcoach store")
	}
	return nil
}

func hasLog(path string) bool {
	info, err := os.Stat(path + walSuffix)
	return err == nil && info.Size() > 0
}

// checkBeforeOpening refuses a file that SQLite would open, and read wrongly or damage.
func checkBeforeOpening(ctx context.Context, path string) error {
	if hasLog(path) {
		if isUnusedBackup(ctx, path) {
			return errors.New("a backup was copied over it, but the old store's -wal file is still there, and would damage it; use jobcoach restore FILE")
		}
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// SQLite notices a missing page, but not the missing end of the last one.
	const pageSize = 4096
	if info.Size()%pageSize == 0 {
		return nil
	}
	if id, err := header(ctx, path, "application_id"); err == nil && id == applicationID {
		return errors.New("the file is cut short; use jobcoach restore with a whole backup")
	}
	return nil
}

func (s *Store) condition(ctx context.Context) (condition int, err error) {
	err = s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&condition)
	return condition, err
}

// setCondition writes through to the file, where header reads it.
func (s *Store) setCondition(ctx context.Context, condition int) error {
	_, err := s.db.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d; PRAGMA wal_checkpoint(FULL)", condition))
	return err
}

// IsIncomplete implements transfer.Store.
func (s *Store) IsIncomplete(ctx context.Context) (bool, error) {
	condition, err := s.condition(ctx)
	return condition == conditionIncomplete, err
}

// MarkIncomplete implements transfer.Store.
func (s *Store) MarkIncomplete(ctx context.Context, isIncomplete bool) error {
	if isIncomplete {
		return s.setCondition(ctx, conditionIncomplete)
	}
	return s.setCondition(ctx, conditionNormal)
}

// closeAsOneFile makes sure that nothing is left in the log, as after a full disk it could be.
func (s *Store) closeAsOneFile(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return errors.Join(err, s.Close())
}

// CheckIntegrity reads every page, and compares each index with its table.
func (s *Store) CheckIntegrity(ctx context.Context) error {
	problems, err := texts(ctx, s.reader, "PRAGMA integrity_check(1)")
	if err != nil {
		return err
	}
	if problem := strings.Join(problems, "; "); problem != "ok" {
		return fmt.Errorf("the store is damaged: %s", strings.Join(strings.Fields(problem), " "))
	}
	return nil
}
