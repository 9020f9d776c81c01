// Package diagnose says why a job failed, from the scheduler's record and the job's logs.
// Its signatures are data, and it opens no file.
package diagnose

import (
	"bytes"
	"fmt"
	"io"

	"jobcoach/internal/job"
)

// Only so much of a log is read. A job's set-up fails at the start, and its work at the end.
const (
	HeadSize = 512 << 10
	TailSize = 2 << 20
	// MaxStream bounds a log that cannot be skipped through.
	MaxStream = 16 << 30
)

// Excerpt is the start and the end of a log. Tail is empty if Head is the whole.
type Excerpt struct {
	Path       string
	Head, Tail []byte
}

// ExcerptOf takes the same time for a file of any size.
func ExcerptOf(file io.ReaderAt, size int64) (e Excerpt, err error) {
	if size <= HeadSize+TailSize {
		e.Head, err = io.ReadAll(io.NewSectionReader(file, 0, HeadSize+TailSize))
		return e, err
	}
	if e.Head, err = io.ReadAll(io.NewSectionReader(file, 0, HeadSize)); err != nil {
		return e, err
	}
	e.Tail, err = io.ReadAll(io.NewSectionReader(file, size-TailSize, TailSize))
	return e, err
}

// ExcerptOfStream gives the same as ExcerptOf, in bounded memory.
func ExcerptOfStream(stream io.Reader) (Excerpt, error) {
	var kept ends
	size, err := io.Copy(&kept, io.LimitReader(stream, MaxStream+1))
	if size > MaxStream {
		return Excerpt{}, fmt.Errorf("the stream is longer than the limit of %s; give the file's name, or only its end", job.Bytes(MaxStream))
	}
	if err != nil {
		return Excerpt{}, err
	}
	return ExcerptOf(bytes.NewReader(kept), int64(len(kept)))
}

// ends is a writer that drops the middle of what it is given.
type ends []byte

func (e *ends) Write(p []byte) (int, error) {
	*e = append(*e, p...)
	if len(*e) > HeadSize+4*TailSize {
		// One byte more than the tail shows that something was dropped.
		*e = append((*e)[:HeadSize], (*e)[len(*e)-TailSize-1:]...)
	}
	return len(p), nil
}
