package accounting

import (
	"fmt"
	"slices"
	"strings"
)

// mergeFakeRecords looks for records that are only lines of the first queued job's name.
// sacct prints a job's steps right after it, so what stands between the two is its name.
func (a *assembler) mergeFakeRecords() {
	first := a.queue[0]
	if first.isStep || a.cells != nil {
		return
	}
	id := first.jobID
	if first.cause != nil {
		id = a.idOfBrokenRow(first)
	}
	end := a.endOfName(id)
	if end == 0 {
		return
	}
	lines := make([]string, end)
	for i, r := range a.queue[:end] {
		lines[i] = r.raw
	}
	joined := strings.Join(lines, "\n")
	values, err := a.split(nil, joined)
	if err != nil || values[a.idAt[0]] != id {
		return
	}
	a.skip(a.queue[1].line, fmt.Errorf("this looks like a record, but is part of the name of job %s", id))
	a.queue = a.queue[end-1:]
	a.queue[0] = row{line: first.line, raw: joined, values: values, jobID: id}
}

// idOfBrokenRow guesses the job of a line that may be the start of its row.
func (a *assembler) idOfBrokenRow(first row) string {
	name := a.index("JobName")
	if name <= 0 || a.idAt[0] < name {
		id, _ := a.idIn(first.raw)
		return id
	}
	// The id is then in the row's last line, which is broken too.
	stray := slices.IndexFunc(a.queue, func(r row) bool { return r.isStray })
	if stray < 1 || a.queue[stray-1].cause == nil {
		return ""
	}
	return a.queue[stray].jobID
}

// endOfName returns the place of the job's first step, if other records come before it
// and nothing else explains that. Otherwise it returns 0.
func (a *assembler) endOfName(id string) int {
	var others []string
	for i := 1; i < min(len(a.queue), maxFakeRows); i++ {
		r := a.queue[i]
		switch {
		case r.cause != nil && a.queue[0].cause == nil && a.isDamagedRowOf(id, r):
			return 0
		case r.cause != nil:
		case r.jobID != id && r.isStray:
			return 0
		case r.jobID != id:
			others = append(others, r.jobID)
		case !r.isStep || len(others) == 0:
			return 0
		default:
			// If their steps come later, they are real, and the rows were sorted.
			isOthersStep := func(later row) bool { return later.isStray && slices.Contains(others, later.jobID) }
			if slices.ContainsFunc(a.queue[i:], isOthersStep) {
				return 0
			}
			return i
		}
	}
	return 0
}

func (a *assembler) isDamagedRowOf(id string, r row) bool {
	found, _ := a.idIn(r.raw)
	return found == id
}
