package array

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
)

// span is the indexes from first to last, in steps.
type span struct{ first, last, step int }

// indexes are tasks of one array. A span is never expanded, since it may hold millions.
type indexes []span

// indexesOf reads those of 7_3, of PBS's 7[3], and of Slurm's waiting tasks, as in 7_[4-9:2,12%2].
func indexesOf(id string) (all indexes) {
	id = job.ShortID(id)
	at := strings.IndexAny(id, "_[")
	if at < 0 {
		return nil
	}
	list, _, _ := strings.Cut(strings.Trim(id[at:], "_[]"), "%")
	for written := range strings.SplitSeq(list, ",") {
		if s, isValid := parseSpan(written); isValid {
			all = append(all, s)
		}
	}
	return all
}

// isCutRange is true of waiting tasks whose list Slurm has shortened beyond reading.
func isCutRange(id string) bool { return strings.Contains(id, "_[") }

func parseSpan(written string) (s span, isValid bool) {
	const maxIndex = 1 << 31
	ends, step, _ := strings.Cut(written, ":")
	first, last, isRange := strings.Cut(ends, "-")
	if !isRange {
		last = first
	}
	var errFirst, errLast, errStep error
	s.first, errFirst = strconv.Atoi(first)
	s.last, errLast = strconv.Atoi(last)
	s.step, errStep = strconv.Atoi(cmp.Or(step, "1"))
	isInOrder := s.first >= 0 && s.first <= s.last && s.last < maxIndex && s.step > 0
	return s, cmp.Or(errFirst, errLast, errStep) == nil && isInOrder
}

// with adds an id's indexes, as part of the last span where they follow it.
func (x indexes) with(id string) indexes {
	for _, s := range indexesOf(id) {
		x = x.add(s)
	}
	return x
}

func (x indexes) add(s span) indexes {
	last := len(x) - 1
	if last < 0 || s.step > 1 || x[last].step > 1 {
		return append(x, s)
	}
	if s.first < x[last].first || s.first > x[last].last+1 {
		return append(x, s)
	}
	x[last].last = max(x[last].last, s.last)
	return x
}

func (x indexes) count() (count int) {
	for _, s := range x {
		count += (s.last-s.first)/s.step + 1
	}
	return count
}

// joined returns them in order, with neighbours as one span.
func (x indexes) joined() (joined indexes) {
	sorted := slices.SortedFunc(slices.Values(x), func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for _, s := range sorted {
		joined = joined.add(s)
	}
	return joined
}

// String is in the form of sbatch --array.
func (x indexes) String() string {
	var parts []string
	for _, s := range x.joined() {
		switch {
		case s.first == s.last:
			parts = append(parts, strconv.Itoa(s.first))
		case s.step > 1:
			parts = append(parts, fmt.Sprintf("%d-%d:%d", s.first, s.last, s.step))
		case s.last == s.first+1:
			parts = append(parts, fmt.Sprintf("%d,%d", s.first, s.last))
		default:
			parts = append(parts, fmt.Sprintf("%d-%d", s.first, s.last))
		}
	}
	return strings.Join(parts, ",")
}
