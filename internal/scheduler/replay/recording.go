// Package replay writes what the monitor saw to a file, and plays such a file
// back in place of a scheduler.
package replay

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// maxLine leaves room for the largest script, escaped.
const maxLine = 32 * job.MiB

// entry is one line of a recording.
type entry struct {
	At time.Time `json:"at"`
	job.Job
	Script string `json:"script,omitempty"`
}

// entries yields each line's entry, or an error that names the line.
func entries(name string, r io.Reader) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		lines := bufio.NewScanner(text.Decode(r))
		lines.Buffer(nil, int(maxLine))
		lines.Split(splitLines)
		var latest time.Time
		number := 1
		for ; lines.Scan(); number++ {
			// Joining recordings with cat leaves a byte-order mark inside.
			line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
			if len(line) == 0 {
				continue
			}
			e, err := parse(line, latest)
			if err != nil {
				err = fmt.Errorf("%s:%d: %w", name, number, err)
			} else {
				latest = e.At
			}
			if !yield(e, err) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(entry{}, fmt.Errorf("%s:%d: the line is longer than the limit of %s", name, number, maxLine))
		} else if err != nil {
			yield(entry{}, fmt.Errorf("%s: %w", name, err))
		}
	}
}

// splitLines also ends a line at a lone carriage return.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func parse(line []byte, latest time.Time) (entry, error) {
	var e entry
	if err := json.Unmarshal(line, &e); err != nil {
		return e, describe(err)
	}
	e.State = job.State(strings.ToLower(string(e.State)))
	const maxCores = 1 << 24
	switch {
	case e.At.IsZero():
		return e, errors.New(`"at" is missing; give the time of the pass, as in 2026-03-04T09:00:00Z`)
	case e.At.Before(latest):
		return e, fmt.Errorf(`"at" goes back from %s; a recording is in time order`, latest.Format(time.RFC3339))
	case e.ID == "" || e.User == "" || e.State == "":
		return e, errors.New(`"id", "user" and "state" are all needed`)
	case min(e.Cores, e.GPUs) < 0 || min(e.CPU.Value, e.Elapsed.Value) < 0 || min(e.Mem, e.MemPeak, e.VMemPeak) < 0:
		return e, errors.New("a count, time or size is negative; leave out what is unknown")
	case e.Cores > maxCores || len(e.Nodes) > maxCores || max(e.Mem, e.MemPeak) > 1<<56:
		return e, errors.New("the cores or the memory are beyond any cluster's")
	}
	return e, nil
}

func describe(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return fmt.Errorf("%q cannot be a JSON %s", field, text.Clip(wrong.Value, 40))
	}
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q is not an RFC 3339 time, such as 2026-03-04T09:00:00Z", text.Clip(wrong.Value, 40))
	}
	return fmt.Errorf("expected one JSON object on each line: %w", err)
}
