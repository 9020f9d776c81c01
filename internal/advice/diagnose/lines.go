package diagnose

import (
	"bytes"
	"io"
	"strings"

	"jobcoach/internal/text"
)

// The limits of what is matched.
const (
	maxLineLength = 1500
	maxHeadLines  = 3000
	maxTailLines  = 12_000
)

// line is one line of a log, without its colours.
type line struct {
	text string
	// body lacks the label that a launcher or a tracer puts before each line.
	body string
	// followsGap says that the lines before it were not read.
	followsGap bool
}

var (
	escapeCode = text.Pattern(`\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]*\x07|[()][A-Z0-9])`)
	// label is that of srun --label, torchrun, mpirun --tag-output, pdsh or Ray.
	label = text.Pattern(`^(?: *\d{1,6}: |\[(?:rank|default) ?\d+\]: ?|\[\d+,\d+\]<std(?:err|out)>: ?|\[\d{1,6}\] |` +
		`(?:[a-z][a-z-]*\d[a-z\d.-]*|\d+\.\d+\.\d+\.\d+): |\(\w+ pid=\d+[^)]*\) ){1,3}`)
)

// lines takes each state of a progress bar for a line.
func (e Excerpt) lines() []line {
	head := splitLines(e.Head)
	tail := splitLines(e.Tail)
	switch {
	case len(tail) > 0:
		// The cuts have broken a line each, and perhaps a secret's name from its value.
		head = head[:max(len(head)-1, 0)]
		tail = tail[min(1, len(tail)-1):]
	case len(head) > maxHeadLines+maxTailLines:
		tail = head
	}
	if len(tail) > 0 {
		head = head[:min(len(head), maxHeadLines)]
		tail = tail[max(len(tail)-maxTailLines, 0):]
	}
	lines := make([]line, 0, len(head)+len(tail))
	for _, raw := range head {
		lines = append(lines, newLine(raw))
	}
	for _, raw := range tail {
		lines = append(lines, newLine(raw))
	}
	if len(tail) > 0 {
		lines[len(head)].followsGap = true
	}
	return lines
}

func splitLines(content []byte) []string {
	decoded, _ := io.ReadAll(text.Decode(bytes.NewReader(content))) // Bytes that are no text are replaced.
	return strings.FieldsFunc(string(decoded), func(r rune) bool { return r == '\n' || r == '\r' || r == 0 })
}

func newLine(raw string) line {
	if len(raw) > maxLineLength {
		raw = shortened(raw, maxLineLength)
	}
	if strings.Contains(raw, "\x1b") {
		raw = escapeCode().ReplaceAllString(raw, "")
	}
	raw = strings.TrimRight(raw, " \t")
	labels := label().FindString(raw[:min(len(raw), 100)])
	// What looks like a host may be a program, as in "g16: Command not found".
	if rest := strings.ToLower(raw[len(labels):]); strings.HasPrefix(rest, "command not found") || strings.HasPrefix(rest, "no module named") {
		labels = ""
	}
	return line{text: raw, body: raw[len(labels):]}
}

// shortened keeps both ends, since a message can follow a progress bar on its line. It cuts
// between words: a part of a secret would not be recognised.
func shortened(s string, limit int) string {
	start := s[:limit/2]
	start = start[:strings.LastIndexByte(start, ' ')+1]
	end := s[len(s)-limit/2:]
	// A message may be stuck to a row of dots.
	cut := strings.IndexByte(end, ' ')
	if dots := strings.LastIndex(end[:max(cut, 0)], ".."); dots >= 0 {
		return start + "… " + end[dots+2:]
	}
	if cut < 0 {
		return start + "…"
	}
	return start + "…" + end[cut:]
}
