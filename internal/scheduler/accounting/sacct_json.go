package accounting

import (
	"errors"
	"io"

	"jobcoach/internal/scheduler/slurm"
)

// readSacctJSON finds the objects in "jobs" by their brackets, where a
// json.Decoder would give up at the first syntax error, and would take any size.
func readSacctJSON(s *source) {
	builder := slurm.NewJobBuilder(jsonColumns(), s.deliver)
	scanner := jobScanner{line: s.line + 1}
	scanner.found = func() {
		s.finish(&scanner.job, func(content []byte) error { return addJSONJob(builder, content) })
	}
	buffer := make([]byte, 64<<10)
	for s.stopped == nil {
		n, err := s.in.Read(buffer)
		for _, b := range buffer[:n] {
			scanner.take(b, s.newline)
		}
		if errors.Is(err, io.EOF) && scanner.depth == 0 {
			return
		} else if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		s.failure = err
		if err != nil {
			return
		}
	}
}

type jobScanner struct {
	line, depth       int
	inString, escaped bool
	// key is the start of the last string at the document's top level.
	key   []byte
	job   pendingRecord
	found func()
}

// jobDepth is that of a job: in the document, in its list.
const jobDepth = 2

func (j *jobScanner) take(b, newline byte) {
	if b == ' ' && !j.inString {
		return
	}
	if b == '{' && !j.inString && j.depth == jobDepth && string(j.key) == "jobs" {
		j.job.begin(j.line)
	}
	if j.job.line > 0 && len(j.job.content) <= maxRecordSize {
		j.job.content = append(j.job.content, b)
	}
	switch {
	case b == newline: // which no string holds, so a lost quote spoils only its line
		j.line++
		j.inString = false
		j.escaped = false
	case j.inString:
		j.takeInString(b)
	case b == '{' || b == '[' && j.depth > 0:
		j.depth++
	case j.depth == 0:
	case b == '"':
		j.inString = true
		if j.depth == 1 {
			j.key = j.key[:0]
		}
	case b == '}' || b == ']':
		j.depth--
		if j.depth == jobDepth {
			j.found()
		}
	}
}

func (j *jobScanner) takeInString(b byte) {
	j.inString = b != '"' || j.escaped
	j.escaped = b == '\\' && !j.escaped
	if j.inString && j.depth == 1 && len(j.key) <= len("jobs") {
		j.key = append(j.key, b)
	}
}
