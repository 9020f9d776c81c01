package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"jobcoach/store"
)

// A bucket's records share one table, under keys that begin with its name and a slash.

// Record implements store.Store.
func (s *Store) Record(ctx context.Context, bucket, key string) ([]byte, error) {
	return oneRecord(s.reader.QueryRowContext(ctx, "SELECT record FROM shelves WHERE key = ?", bucket+"/"+key))
}

// TakeRecord implements store.Store.
func (s *Store) TakeRecord(ctx context.Context, bucket, key string) ([]byte, error) {
	return oneRecord(s.db.QueryRowContext(ctx, "DELETE FROM shelves WHERE key = ? RETURNING record", bucket+"/"+key))
}

func oneRecord(row *sql.Row) (record []byte, err error) {
	if err := row.Scan(&record); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, store.Errorf("reading the store: %w", err)
	}
	return record, nil
}

// inBucket ends at 0, the character after the slash.
const inBucket = " FROM shelves WHERE key >= ?1 || '/' AND key < ?1 || '0'"

// Records implements store.Store.
func (s *Store) Records(ctx context.Context, bucket string) (map[string][]byte, error) {
	all := map[string][]byte{}
	return all, each(ctx, s.reader, func(key string, record json.RawMessage) { all[key[len(bucket)+1:]] = record }, "SELECT key, record"+inBucket, bucket)
}

func writeBuckets(ctx context.Context, tx *sql.Tx, buckets map[string]*store.BucketChanges) error {
	all := store.Changes[any]{}
	for name, changes := range buckets {
		if changes.Clear {
			if _, err := tx.ExecContext(ctx, "DELETE"+inBucket, name); err != nil {
				return err
			}
		}
		for key, record := range changes.Records {
			all[name+"/"+key] = record
		}
	}
	return write(ctx, tx, "shelves", all)
}
