package diagnose

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// The limits of what is matched.
const (
	maxLineLength = 1000
	lineCost      = 100
	headBudget    = 3000 * lineCost
	tailBudget    = 12_000 * lineCost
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

// lines takes each state of a progress bar for a line. It goes in from both ends for as long as
// the budgets last, in which a line costs its length for each pattern that must be tried on it.
func (e Excerpt) lines(patternsFor func(body string) int) []line {
	take := func(raw iter.Seq2[int, string], budget int) (taken []line) {
		for _, text := range raw {
			if budget <= 0 {
				break
			}
			l := newLine(text)
			budget -= lineCost + len(l.body)*patternsFor(l.body)
			taken = append(taken, l)
		}
		return taken
	}
	first := splitLines(e.Head)
	last := splitLines(e.Tail)
	if len(last) > 0 {
		// The cuts have broken a line each, and perhaps a secret's name from its value.
		first = first[:max(len(first)-1, 0)]
		last = last[min(1, len(last)-1):]
	}
	head := take(slices.All(first), headBudget)
	if len(e.Tail) == 0 {
		last = first[len(head):]
	}
	tail := take(slices.Backward(last), tailBudget)
	slices.Reverse(tail)
	if len(tail) > 0 {
		tail[0].followsGap = len(e.Tail) > 0 || len(tail) < len(last)
	}
	return slices.DeleteFunc(append(head, tail...), func(l line) bool { return l.body == "" && !l.followsGap })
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
	labels := label().FindString(raw[:min(len(raw), 100)])
	// What looks like a host may be a program, as in "g16: Command not found".
	if rest := strings.ToLower(raw[len(labels):]); strings.HasPrefix(rest, "command not found") || strings.HasPrefix(rest, "no module named") {
		labels = ""
	}
	return line{text: raw, body: strings.TrimRight(raw[len(labels):], " \t")}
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
