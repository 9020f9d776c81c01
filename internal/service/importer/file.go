package importer

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"os"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler/accounting"
	"jobcoach/internal/text"
)

// maxWarnings is how many of a file's bad records are named.
const maxWarnings = 20

// File is a saved history.
type File struct {
	// Path is "-" for Stdin.
	Path  string
	Stdin io.Reader
	// Warn hears of the records that are skipped, at the first reading only.
	Warn func(error)
	// Progress is a terminal, or nil.
	Progress io.Writer

	copied  *os.File
	wasRead bool
}

// Name is for messages.
func (f *File) Name() string { return NameOf(f.Path) }

// NameOf names a path that may be "-".
func NameOf(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

// open returns the content, and its size if that is known.
func (f *File) open() (content io.ReadCloser, size int64, _ error) {
	if f.copied != nil {
		return io.NopCloser(io.NewSectionReader(f.copied, 0, math.MaxInt64)), 0, nil
	}
	if f.Path == "-" {
		return io.NopCloser(f.Stdin), 0, nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", f.Path, errors.Unwrap(err))
	}
	if info, err := file.Stat(); err == nil {
		size = info.Size()
	}
	return file, size, nil
}

// AllowRereading copies stdin or a pipe to a nameless file, which lasts until Close.
func (f *File) AllowRereading() error {
	info, err := os.Stat(f.Path)
	isStream := f.Path == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
	if !isStream || f.copied != nil {
		return nil
	}
	content, _, err := f.open()
	if err != nil {
		return err
	}
	defer content.Close()
	f.copied, err = os.CreateTemp("", "jobcoach-history-")
	if err == nil {
		err = os.Remove(f.copied.Name())
	}
	if err == nil {
		_, err = io.Copy(f.copied, content)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be copied to a temporary file; save it, and name that file: %w", f.Name(), err)
	}
	return nil
}

// Close drops the copy of a stream.
func (f *File) Close() error {
	if f.copied == nil {
		return nil
	}
	return f.copied.Close()
}

// Each streams the jobs, and counts the records that it skips.
func (f *File) Each(visit func(job.Job) error) (skipped int, err error) {
	content, size, err := f.open()
	if err != nil {
		return 0, err
	}
	defer content.Close()
	warns := !f.wasRead
	f.wasRead = true
	meter := &progress{in: content, out: f.Progress, name: f.Name(), size: size, due: time.Now().Add(time.Second)}
	err = accounting.Read(meter, f.Name(), visit, func(cause error) {
		skipped++
		if warns && skipped <= maxWarnings {
			meter.erase()
			f.Warn(cause)
		}
	})
	meter.erase()
	if warns && skipped > maxWarnings {
		f.Warn(fmt.Errorf("%s: skipped %s", f.Name(), text.Count(skipped-maxWarnings, "more record")))
	}
	return skipped, err
}

// WithoutRepeats passes each record on once. Dumps of adjacent periods both
// hold the jobs that ran across the edge.
func WithoutRepeats(visit func(job.Job) error) func(job.Job) error {
	type identity struct {
		cluster, id   string
		state         job.State
		submit, start int64
		elapsed       job.Seconds
	}
	seed := maphash.MakeSeed()
	seen := map[uint64]struct{}{}
	return func(j job.Job) error {
		who := identity{j.Cluster, job.ShortID(j.ID), j.State, j.Submit.Unix(), j.Start.Unix(), j.Elapsed.Value}
		if who.id != j.ID {
			who.cluster = "" // it came from the id, which may be written without it
		}
		hash := maphash.Comparable(seed, who)
		if _, repeated := seen[hash]; repeated {
			return nil
		}
		seen[hash] = struct{}{}
		return visit(j)
	}
}
