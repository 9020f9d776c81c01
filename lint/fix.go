package lint

import (
	"bytes"
	"cmp"
	"slices"

	"jobcoach/internal/script/directive"
)

var byteOrderMark = []byte("\ufeff")

// Fix returns the script with every certain repair made, and each other byte as
// it was. Fixing the result changes nothing.
func Fix(source []byte, opts Options) ([]byte, error) {
	// No repair depends on this machine.
	opts.Dir = ""
	opts.NoSuchJob = nil
	// One repair can uncover another, and a report holds only so many.
	const maxRounds = 50
	for range maxRounds {
		report, err := Check("script", source, opts)
		if err != nil {
			return nil, err
		}
		fixed := repairWithoutConflict(source, report.Findings, opts)
		if bytes.Equal(fixed, source) {
			break
		}
		source = fixed
	}
	return source, nil
}

// repairWithoutConflict leaves out a repair that would set one option against another,
// since only the author knows which was meant.
func repairWithoutConflict(source []byte, findings []Finding, opts Options) []byte {
	const maxTries = 10
	all := repair(source, findings)
	// Until a byte-order mark or carriage returns are gone, not every conflict shows.
	if bytes.Equal(all, source) || bytes.HasPrefix(source, byteOrderMark) || countOf(crlf.id, findings) > 0 {
		return all
	}
	isSafe := func(fixed []byte) bool {
		report, _ := Check("script", fixed, opts)
		return countOf(conflictingOptions.id, report.Findings) <= countOf(conflictingOptions.id, findings)
	}
	if isSafe(all) {
		return all
	}
	// Only directives can conflict, so the other repairs are made together.
	var inDirectives, others []Finding
	for _, f := range findings {
		switch {
		case f.repairs == nil:
		case f.Rule == brokenContinuation.id:
			others = append(others, f)
		default:
			inDirectives = append(inDirectives, f)
		}
	}
	for _, f := range inDirectives[:min(len(inDirectives), maxTries)] {
		if more := append(slices.Clip(others), f); isSafe(repair(source, more)) {
			others = more
		}
	}
	return repair(source, others)
}

func countOf(id string, findings []Finding) (n int) {
	for _, f := range findings {
		if f.Rule == id {
			n++
		}
	}
	return n
}

func repair(source []byte, findings []Finding) []byte {
	has := func(id string) bool { return countOf(id, findings) > 0 }
	body, marked := bytes.CutPrefix(source, byteOrderMark)
	switch {
	case marked && has(missingShebang.id):
		return body
	case has(crlf.id) && bytes.Contains(source, []byte("\n")):
		return bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	case has(crlf.id):
		return bytes.ReplaceAll(source, []byte("\r"), []byte("\n"))
	case bytes.Contains(source, []byte("\r\n")) || !bytes.Contains(source, []byte("\n")) && bytes.Contains(source, []byte("\r")):
		return source // its line endings were silenced, and new lines would not match them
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
		if !slices.ContainsFunc(f.repairs, func(r directive.Repair) bool { return taken[r.Span.Line] }) {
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
	return append(fixed, body[done:]...)
}
