// Package cache keeps small files for one user, so that a submission never waits for
// the scheduler.
package cache

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"jobcoach/internal/scheduler"
)

// File is the path of one cached value.
type File string

const (
	// What is older than this has had time to change.
	trustFor   = 7 * 24 * time.Hour
	retryAfter = 10 * time.Minute
)

// For tells clusters apart that share a home folder.
func For(name string) (File, error) {
	folder, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return File(filepath.Join(folder, "jobcoach", fmt.Sprintf("%s-%.6x.json", name, sha256.Sum256([]byte(scheduler.Machine()))))), nil
}

// Age is great for a file that is missing.
func (f File) Age() time.Duration {
	info, err := os.Stat(string(f))
	if err != nil || !info.Mode().IsRegular() {
		return trustFor
	}
	return time.Since(info.ModTime()).Abs()
}

// Read returns the zero value where the file is missing, damaged or too old.
func Read[T any](f File) (value T) {
	if f.Age() >= trustFor {
		return value
	}
	var read T
	if content, err := os.ReadFile(string(f)); err != nil || json.Unmarshal(content, &read) != nil {
		return value
	}
	return read
}

// Claim reports whether the caller may try a refresh now. A loop of a thousand
// submissions tries once, also while the scheduler is down.
func (f File) Claim(caller string) bool {
	stamp := f + File(".tried-by-"+caller)
	return stamp.Age() >= retryAfter && stamp.Write(nil) == nil
}

// Write replaces the file in one step.
func (f File) Write(value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	partial := fmt.Sprint(f, ".", os.Getpid())
	if err := errors.Join(os.MkdirAll(filepath.Dir(partial), 0o700), os.WriteFile(partial, content, 0o600)); err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	return os.Rename(partial, string(f))
}
