package accounting

import (
	"errors"
	"slices"
	"strings"
)

// A file that ends without a line ending was either cut short, or saved by an editor.
// Its last row counts as whole only if that can be seen.

var errCutRow = errors.New("the file ends in this row, which may be cut short")

// lastValues holds what earlier rows had at their end.
type lastValues struct {
	seen map[lastValue]bool
	// isPadded says that a fixed-width row was printed to its full width.
	isPadded bool
}

type lastValue struct {
	// step is "" for a job's own row.
	step string
	text string
}

func (l *lastValues) add(v lastValue) {
	const maxValues = 1000
	if l.seen == nil {
		l.seen = map[lastValue]bool{}
	}
	if len(l.seen) < maxValues {
		l.seen[v] = true
	}
}

// isUsual reports whether earlier rows of its kind had this value, and none that begins with it.
func (l *lastValues) isUsual(v lastValue) bool {
	for other := range l.seen {
		if other != v && other.step == v.step && strings.HasPrefix(other.text, v.text) {
			return false
		}
	}
	return l.seen[v]
}

// checkEnding removes what may be only the start of a value.
func (a *assembler) checkEnding(r *row) {
	if a.cells != nil {
		a.checkFixedEnding(r)
		return
	}
	last := len(a.columns) - 1
	_, step, _ := strings.Cut(r.values[a.idAt[0]], ".")
	column := a.columns[last]
	value := lastValue{step, r.values[last]}
	if !column.MayBeCut(value.text) {
		return
	}
	if !r.isUnterminated {
		a.endings.add(value)
		return
	}
	isAlwaysEmpty := r.isStep && slices.Contains(jobColumns, column.Name) || !r.isStep && slices.Contains(stepColumns, column.Name)
	if isAlwaysEmpty || a.endings.isUsual(value) {
		return
	}
	r.isCut = true
	if slices.Contains(a.idAt, last) {
		r.cause = errCutRow
	} else {
		r.values[last] = column.Restore(value.text + "+")
	}
}

func (a *assembler) checkFixedEnding(r *row) {
	isFull := len(r.raw) >= a.cells[len(a.cells)-1].to
	isDoubtful := r.isStep || a.endings.isPadded
	if r.isUnterminated && !isFull && isDoubtful {
		r.cause = errCutRow
	}
	a.endings.isPadded = isFull && strings.HasSuffix(r.raw, " ")
}
