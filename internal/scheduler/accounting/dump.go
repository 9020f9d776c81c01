// Package accounting reads saved job histories, in whichever format they come. It
// finds the records; what they mean is left to the package of their scheduler.
package accounting

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jobcoach/internal/job"
)

const (
	// headSize is how much of a file is searched for a sign of its format.
	headSize = 256 << 10
	// maxRecordSize is room for the node list of a job on the largest machines.
	maxRecordSize = 16 << 20
)

var errTooLong = fmt.Errorf("the record is longer than the limit of %d MiB", maxRecordSize>>20)

// Read streams a history, gzipped or not, and calls visit for each attempt in
// the file's order. An error from visit stops it, and is returned as it is. A
// bad record is reported to skipped, by line, and the rest are read.
func Read(r io.Reader, name string, visit func(job.Job) error, skipped func(error)) error {
	s := &source{name: name, visit: visit, skipped: skipped}
	err := s.read(r)
	switch {
	case s.stopped != nil:
		return s.stopped
	case err != nil:
		return fmt.Errorf("%s: %w", name, describeError(err))
	case s.delivered == 0 && s.refused > 0:
		return fmt.Errorf("%s: none of its records could be read", name)
	}
	return nil
}

func (s *source) read(r io.Reader) error {
	raw := bufio.NewReader(&stickyReader{r: r})
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return err
		}
		r = unzipped
	} else {
		r = raw
	}
	// Bytes that are no UTF-8 stay for now: a table's columns are counted in bytes.
	s.in = bufio.NewReaderSize(&stickyReader{r: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}, headSize)
	head, err := s.in.Peek(headSize)
	s.newline = '\n'
	if bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		s.newline = '\r'
	}
	format, start, unknown := detect(string(head), s.newline)
	if unknown != nil && err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if unknown != nil {
		return unknown
	}
	s.line = bytes.Count(head[:start], []byte{s.newline})
	if _, err := s.in.Discard(start); err != nil {
		return err
	}
	format(s)
	return s.failure
}

func describeError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short")
	}
	return err
}

// stickyReader repeats its reader's first error, which a Peek would otherwise use up.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
