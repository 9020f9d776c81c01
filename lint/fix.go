package lint

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/script/directive"
)

var byteOrderMark = []byte("\ufeff")

// Fix returns the script with every certain repair made, and each other byte as
// it was. Fixing the result changes nothing.
func Fix(source []byte, opts Options) ([]byte, error) {
	fixed, _, err := Repair(source, opts)
	return fixed, err
}

// Repair is Fix, and also returns the findings that it repaired. Of their positions only Line is
// set, which counts in source, and is 0 for a line that an earlier repair had changed.
func Repair(source []byte, opts Options) (fixed []byte, repaired []Finding, err error) {
	// No repair depends on this machine.
	opts.Dir = ""
	opts.NoSuchJob = nil
	opts.PastUse = nil
	original := strings.Split(strings.ReplaceAll(string(bytes.TrimPrefix(source, byteOrderMark)), "\r\n", "\n"), "\n")
	// One repair can uncover another, and a report holds only so many.
	const maxRounds = 50
	for range maxRounds {
		report, err := Check("script", source, opts)
		if err != nil {
			return nil, nil, err
		}
		fixed, made := repairSafely(source, report, opts)
		if bytes.Equal(fixed, source) {
			break
		}
		for _, f := range made {
			repaired = append(repaired, Finding{Rule: f.Rule, Severity: f.Severity, Line: f.lineIn(original), Message: f.Message, Fix: cmp.Or(f.done, f.Fix)})
		}
		source = fixed
	}
	return source, repaired, nil
}

// lineIn finds a finding's line among those that it was once one of.
func (f Finding) lineIn(lines []string) int {
	if f.Line > 0 && f.Line <= len(lines) && lines[f.Line-1] == f.source {
		return f.Line
	}
	return slices.Index(lines, f.source) + 1
}

// repairSafely makes the directives readable first, since all else is judged by what they ask for.
func repairSafely(source []byte, before Report, opts Options) ([]byte, []Finding) {
	// Until a byte-order mark or carriage returns are gone, not every mistake shows.
	if bytes.HasPrefix(source, byteOrderMark) || countOf(crlf.id, before.Findings) > 0 {
		return repair(source, before.Findings)
	}
	var inDirectives, others []Finding
	for _, f := range before.Findings {
		switch {
		case f.repairs == nil:
		case f.repairsDirective():
			inDirectives = append(inDirectives, f)
		default:
			others = append(others, f)
		}
	}
	for _, findings := range [][]Finding{inDirectives, others} {
		if fixed, made := repairThoseThatAreSafe(source, findings, before, opts); !bytes.Equal(fixed, source) {
			return fixed, made
		}
	}
	return source, nil
}

func repairThoseThatAreSafe(source []byte, findings []Finding, before Report, opts Options) ([]byte, []Finding) {
	const maxTries = 10
	if len(findings) == 0 {
		return source, nil
	}
	isSafe := func(fixed []byte, made []Finding) bool {
		after, err := Check("script", fixed, opts)
		return err == nil && isOnlyRepaired(before, after, made)
	}
	if fixed, made := repair(source, findings); isSafe(fixed, made) {
		return fixed, made
	}
	var safe []Finding
	for _, f := range findings[:min(len(findings), maxTries)] {
		if more := append(slices.Clip(safe), f); isSafe(repair(source, more)) {
			safe = more
		}
	}
	return repair(source, safe)
}

func countOf(id string, findings []Finding) (n int) {
	for _, f := range findings {
		if f.Rule == id {
			n++
		}
	}
	return n
}

// repair returns the script, and the findings whose repairs are in it.
func repair(source []byte, findings []Finding) (_ []byte, made []Finding) {
	has := func(id string) bool { return countOf(id, findings) > 0 }
	first := func(id string) []Finding {
		at := slices.IndexFunc(findings, func(f Finding) bool { return f.Rule == id })
		return findings[at : at+1]
	}
	body, marked := bytes.CutPrefix(source, byteOrderMark)
	switch {
	case marked && has(missingShebang.id):
		return body, first(missingShebang.id)
	case has(crlf.id) && bytes.Contains(source, []byte("\n")):
		return bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")), first(crlf.id)
	case has(crlf.id):
		return bytes.ReplaceAll(source, []byte("\r"), []byte("\n")), first(crlf.id)
	case bytes.Contains(source, []byte("\r\n")) || !bytes.Contains(source, []byte("\n")) && bytes.Contains(source, []byte("\r")):
		return source, nil // its line endings were silenced, and new lines would not match them
	}
	starts := []int{0}
	for line := range bytes.Lines(body) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	offset := func(line, column int) int { return min(starts[line-1]+column, len(body)) }

	// A finding's repairs are made together, and a line is changed once a round.
	var chosen []directive.Repair
	taken := map[int]bool{}
	for _, f := range findings {
		if f.repairs != nil && !slices.ContainsFunc(f.repairs, func(r directive.Repair) bool { return taken[r.Span.Line] }) {
			made = append(made, f)
			for _, r := range f.repairs {
				chosen = append(chosen, r)
				taken[r.Span.Line] = true
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b directive.Repair) int {
		return cmp.Or(cmp.Compare(a.Span.Line, b.Span.Line), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	fixed := slices.Clone(source[:len(source)-len(body)])
	done := 0
	for _, r := range chosen {
		start := max(done, offset(r.Span.Line, r.Span.Start))
		fixed = append(fixed, body[done:start]...)
		fixed = append(fixed, r.With...)
		done = max(done, offset(r.Span.Line, r.Span.End))
	}
	return append(fixed, body[done:]...), made
}
