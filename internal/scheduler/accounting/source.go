package accounting

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"jobcoach/internal/job"
)

// source is one file being read, and where its records go.
type source struct {
	name    string
	in      *bufio.Reader
	newline byte
	// line is the number of the line last read.
	line int
	// isUnterminated says that the file ends in that line, with no line ending.
	isUnterminated bool

	visit              func(job.Job) error
	skipped            func(error)
	delivered, refused int
	// stopped is the error from visit, and failure the one from the file.
	stopped, failure error
}

func (s *source) deliver(j job.Job) {
	if s.stopped == nil {
		s.delivered++
		j.Name = strings.ToValidUTF8(j.Name, "\ufffd")
		s.stopped = s.visit(j)
	}
}

func (s *source) skip(line int, cause error) {
	if s.stopped == nil {
		s.refused++
		s.skipped(fmt.Errorf("%s:%d: %w", s.name, line, cause))
	}
}

// lines yields each line without its ending, until the reading is stopped or
// fails. The line that a failure cuts short is not among them.
func (s *source) lines() iter.Seq[string] {
	return func(yield func(string) bool) {
		for s.stopped == nil && s.failure == nil {
			line, err := s.readThrough(s.newline)
			s.line++
			if line != "" {
				s.isUnterminated = !strings.HasSuffix(line, "\n") && !strings.HasSuffix(line, "\r")
			}
			switch {
			case errors.Is(err, errTooLong):
				s.skip(s.line, err)
			case err != nil && !errors.Is(err, io.EOF):
				s.failure = err
			case line == "":
				return
			// Files that were joined keep their byte-order marks.
			case !yield(strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\ufeff")):
				return
			}
		}
	}
}

// readThrough skips what is too long, without keeping it.
func (s *source) readThrough(end byte) (string, error) {
	var start []byte
	for {
		part, err := s.in.ReadSlice(end)
		switch {
		case !errors.Is(err, bufio.ErrBufferFull) && len(start)+len(part) > maxRecordSize:
			return "", errTooLong
		case !errors.Is(err, bufio.ErrBufferFull) && start == nil:
			return string(part), err
		case !errors.Is(err, bufio.ErrBufferFull):
			return string(start) + string(part), err
		case len(start) <= maxRecordSize:
			start = append(start, part...)
		}
	}
}

// pendingRecord is a record of several lines, of which no more than the limit is kept.
type pendingRecord struct {
	// line is where it began, and 0 while none has.
	line    int
	content []byte
}

func (g *pendingRecord) begin(line int) {
	g.line = line
	g.content = g.content[:0]
}

func (g *pendingRecord) add(part string) {
	if g.line > 0 && len(g.content) <= maxRecordSize {
		g.content = append(g.content, part...)
	}
}

// finish passes the collected record to read, if there is one.
func (s *source) finish(g *pendingRecord, read func(content []byte) error) {
	if g.line == 0 {
		return
	}
	if len(g.content) > maxRecordSize {
		s.skip(g.line, errTooLong)
	} else if err := read(g.content); err != nil {
		s.skip(g.line, err)
	}
	g.line = 0
}
