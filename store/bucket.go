package store

import (
	"context"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Buckets hold the records that are only ever read by key, or all at once.
type Buckets interface {
	// Record returns nil for a key that is not there.
	Record(ctx context.Context, bucket, key string) ([]byte, error)
	// TakeRecord also removes it, so that of two callers one gets it.
	TakeRecord(ctx context.Context, bucket, key string) ([]byte, error)
	Records(ctx context.Context, bucket string) (map[string][]byte, error)
}

// Bucket names records of one type.
type Bucket[T any] string

// The buckets.
const (
	// Tokens are kept under the hash of their secret.
	Tokens Bucket[Token] = "tokens"
	// RevokedTokens are kept until they would have expired, so that a restore does not revive them.
	RevokedTokens Bucket[Token] = "revoked-tokens"
	// Frequencies are the choices of mail that users have made on the pages, by user.
	Frequencies Bucket[string] = "frequencies"
	// Languages are their choices of the language that a model writes in.
	Languages Bucket[string] = "languages"
	// RunningJobs is each user's running jobs at the last pass.
	RunningJobs Bucket[[]job.Job] = "running"
)

// APIToken is the kind of token that an admin issues. The other kinds are for signing in to the pages.
const APIToken = "bearer"

// Token proves who someone is, until it expires or is removed.
type Token struct {
	// Kind says how it may be used.
	Kind    string    `json:"kind"`
	User    string    `json:"user"`
	Admin   bool      `json:"admin,omitempty"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
	// IsListed says that Admin holds only while the settings name the user.
	IsListed bool `json:"listed,omitempty"`
}

// Get returns the zero value for a key that is not there.
func (s Bucket[T]) Get(ctx context.Context, from Buckets, key string) (T, error) {
	data, err := from.Record(ctx, string(s), key)
	return s.decode(key, data, err)
}

// Take is Get that removes the record.
func (s Bucket[T]) Take(ctx context.Context, from Buckets, key string) (T, error) {
	data, err := from.TakeRecord(ctx, string(s), key)
	return s.decode(key, data, err)
}

// All returns the bucket's records by key.
func (s Bucket[T]) All(ctx context.Context, from Buckets) (map[string]T, error) {
	raw, err := from.Records(ctx, string(s))
	all := make(map[string]T, len(raw))
	for key, data := range raw {
		if all[key], err = s.decode(key, data, err); err != nil {
			break
		}
	}
	return all, err
}

func (s Bucket[T]) decode(key string, data []byte, err error) (record T, _ error) {
	if err != nil || data == nil {
		return record, err
	}
	if record, err = text.FromJSON[T](data); err != nil {
		return record, Errorf("reading the store: record %q of %s is damaged: %w", key, string(s), err)
	}
	return record, nil
}

// Put adds a write to a batch.
func (s Bucket[T]) Put(b *Batch, key string, record T) { b.bucket(string(s)).Records.Put(key, record) }

// Delete adds a removal to a batch.
func (s Bucket[T]) Delete(b *Batch, key string) { b.bucket(string(s)).Records.Delete(key) }

// Clear has a batch empty the bucket before it writes to it.
func (s Bucket[T]) Clear(b *Batch) { b.bucket(string(s)).Clear = true }

// BucketChanges are a batch's changes to one bucket.
type BucketChanges struct {
	Clear   bool
	Records Changes[any]
}

func (b *Batch) bucket(name string) *BucketChanges {
	if b.Buckets == nil {
		b.Buckets = map[string]*BucketChanges{}
	}
	if b.Buckets[name] == nil {
		b.Buckets[name] = &BucketChanges{}
	}
	return b.Buckets[name]
}
