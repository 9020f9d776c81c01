package directive

import (
	"strings"
)

// Array is the indexes of a job array.
type Array struct {
	Tasks, Lowest int
	// AtOnce is the limit after %, or 0.
	AtOnce int
	spans  []arraySpan
}

type arraySpan struct{ first, step, tasks int }

// maxIndexes bounds the arrays whose tasks are looked at one by one.
const maxIndexes = 20_000

// Indexes lists the tasks, or none of a huge array.
func (a Array) Indexes() (indexes []int) {
	if a.Tasks > maxIndexes {
		return nil
	}
	for _, span := range a.spans {
		for i := range span.tasks {
			indexes = append(indexes, span.first+i*span.step)
		}
	}
	return indexes
}

// Array returns no tasks for a job that is not an array, or whose range is not valid.
func (s *Submission) Array() Array {
	a, _ := parseArray(s.value("array"))
	return a
}

func parseArray(spec string) (Array, bool) {
	ranges, limit, _ := strings.Cut(spec, "%")
	a := Array{AtOnce: count(limit), Lowest: maxCount}
	isNumber := func(s string) bool { return s != "" && strings.Trim(s, "0123456789 ") == "" }
	for span := range strings.FieldsFuncSeq(ranges, func(r rune) bool { return strings.ContainsRune(",[]", r) }) {
		span, step, stepped := strings.Cut(span, ":")
		first, last, ranged := strings.Cut(span, "-")
		if !ranged {
			last = first
		}
		isRange := isNumber(first) && isNumber(last) && count(first) <= count(last)
		hasBadStep := stepped && (!ranged || count(step) == 0)
		if !isRange || hasBadStep {
			return Array{}, false
		}
		tasks := (count(last)-count(first))/max(count(step), 1) + 1
		a.Tasks = min(a.Tasks+tasks, maxCount)
		a.Lowest = min(a.Lowest, count(first))
		a.spans = append(a.spans, arraySpan{count(first), max(count(step), 1), tasks})
	}
	return a, true
}

// Dependencies returns the ids of the jobs that this one waits for.
func (s *Submission) Dependencies() []string {
	var ids []string
	for clause := range strings.FieldsFuncSeq(s.value("dependency"), func(r rune) bool { return r == ',' || r == '?' }) {
		parts := strings.Split(clause, ":")
		if parts[0] == "on" || parts[0] == "synccount" {
			continue
		}
		for _, id := range parts {
			id, _, _ = strings.Cut(id, "+")
			id = strings.TrimSuffix(id, "_*")
			if id != "" && id[0] >= '0' && id[0] <= '9' {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
