package accounting

import (
	"errors"
	"slices"
	"strings"
)

// A job's name may spread its row over several lines, within these bounds.
const (
	maxRowLines  = 16
	maxPieceSize = 64 << 10
)

var (
	errNoHeader  = errors.New("the line comes before the header")
	errMaybeName = errors.New("the line is not a record, and was read as part of the job name next to it")
)

// table reads what sacct prints, delimited or in fixed widths. sacct prints
// names raw, so a line that is not a row is held, in case it is a piece of one.
type table struct {
	*source
	layout
	ids    cutIDs
	header string
	// rows is nil before the first header.
	rows *assembler
	held []row
	// last is the latest row, which is passed on only once the next has begun.
	last    row
	scratch []string
}

func readSacctTable(s *source) {
	t := &table{source: s}
	for line := range s.lines() {
		t.take(line)
	}
	if s.failure == nil {
		t.close()
		return
	}
	t.settle(nil)
	if t.rows != nil {
		t.rows.drain()
	}
}

func (t *table) close() {
	t.settle(nil)
	if t.rows != nil {
		t.rows.finishTable()
	}
}

func (t *table) use(l layout) {
	t.close()
	t.layout = l
	t.rows = newAssembler(t.source, l)
}

func (t *table) take(line string) {
	values, cause := t.row(line)
	if cause == nil {
		t.accept(values, line, t.line)
		return
	}
	if l, isHeader := headerIn(line); isHeader {
		t.held = slices.DeleteFunc(t.held, func(p row) bool { return isPromptOrMessage(p.raw) })
		t.use(l)
		t.header = line
		return
	}
	if t.header != "" && isDashes(line) {
		if l := fixedLayout(t.header, line); t.delimiter == " " && l.idColumn() >= 0 {
			t.use(l)
		}
		t.header = ""
		return
	}
	if t.completesHeld(line) {
		return
	}
	if len(t.held) == maxRowLines || len(line) > maxPieceSize {
		t.dropHeld()
	}
	t.held = append(t.held, row{raw: line, line: t.line, cause: cause, isUnterminated: t.isUnterminated})
	if len(line) > maxPieceSize {
		t.dropHeld()
	}
}

func (t *table) row(line string) ([]string, error) {
	if t.rows == nil {
		return nil, errNoHeader
	}
	values, err := t.split(t.scratch[:0], line)
	if err != nil || t.cells == nil {
		return values, err
	}
	if id := values[t.idColumn()]; id == "" || id[0] < '0' || id[0] > '9' {
		return nil, t.columns[t.idColumn()].InvalidValueError(id)
	}
	if err := t.ids.fix(&t.layout, values); err != nil {
		return nil, err
	}
	return values, t.check(values)
}

// completesHeld tries the line as the end of a row that began on a held one.
func (t *table) completesHeld(line string) bool {
	joined := line
	for i, p := range slices.Backward(t.held) {
		if len(line) > maxPieceSize || t.isFullWidth(p.raw) && t.isFullWidth(line) {
			return false
		}
		joined = p.raw + "\n" + joined
		if values, err := t.row(joined); err == nil {
			t.held = t.held[:i]
			t.accept(values, joined, p.line)
			return true
		}
	}
	return false
}

func (t *table) isFullWidth(line string) bool {
	return t.cells == nil && strings.Count(line, t.delimiter) >= len(t.columns)-1
}

func (t *table) accept(values []string, raw string, line int) {
	t.settle(values)
	t.scratch = t.last.values
	t.header = ""
	t.last = row{line: line, raw: raw, values: values, isUnterminated: t.isUnterminated}
}

// settle decides about the lines held between the last row and the next, if
// there is one, and adds the last row.
func (t *table) settle(next []string) {
	if len(t.held) > 0 && t.rows != nil && t.cells == nil {
		t.joinToName(next)
	}
	if len(t.last.values) > 0 {
		t.rows.push(t.last)
		t.last.values = t.last.values[:0]
	}
	for _, p := range t.held {
		switch {
		case t.isBlank(p.raw):
		case t.rows == nil:
			t.skip(p.line, p.cause)
		default:
			t.rows.push(p)
		}
	}
	t.held = t.held[:0]
}

// dropHeld gives up on pieces that are too many or too long for a name.
func (t *table) dropHeld() {
	held := t.held
	t.held = nil
	t.settle(nil)
	t.held = held
	t.settle(nil)
}

// joinToName handles a name in the first or last column, where the rest of
// its row is whole without it. Only between a job and its own step is a line
// sure to be part of a name, so elsewhere it is reported too.
func (t *table) joinToName(next []string) {
	var lines []string
	for _, p := range t.held {
		if isPromptOrMessage(p.raw) || !t.isBlank(p.raw) && t.isDamagedRow(p.raw) {
			return
		}
		lines = append(lines, p.raw)
	}
	rest := strings.Join(lines, "\n")
	end := len(t.columns) - 1
	sure := len(next) > 0 && t.isStep(next)
	lastEndsInText := t.columns[end].Text && len(t.last.values) > 0 && !t.isStep(t.last.values)
	switch {
	case t.isBlank(strings.ReplaceAll(rest, "\n", "")):
		return
	case lastEndsInText && (sure || !strings.Contains(rest, t.delimiter)):
		t.last.values[end] += "\n" + strings.TrimRight(rest, "\n ")
		t.last.raw += "\n" + rest
	case t.columns[0].Text && len(next) > 0 && !sure && !strings.Contains(rest, t.delimiter):
		next[0] = strings.TrimLeft(rest, "\n ") + "\n" + next[0]
	default:
		return
	}
	if !sure {
		t.skip(t.held[0].line, errMaybeName)
	}
	t.held = t.held[:0]
}

func (t *table) isStep(values []string) bool { return strings.Contains(values[t.idColumn()], ".") }

func (t *table) isDamagedRow(line string) bool {
	fields := strings.Split(line, t.delimiter)
	id := t.idColumn()
	return len(fields) > len(t.columns)/2+1 || len(fields) > max(id, 1) && t.columns[id].Fits(fields[id])
}

// isBlank takes a spreadsheet's empty row too.
func (t *table) isBlank(line string) bool { return strings.Trim(line, " \t\"\x1a"+t.delimiter) == "" }

// isPromptOrMessage recognizes a shell's prompt, or a message from sacct.
func isPromptOrMessage(line string) bool {
	line = strings.TrimSpace(line)
	return strings.Contains(line, "sacct ") || strings.HasPrefix(line, "sacct:") || strings.HasSuffix(line, "$") || strings.HasSuffix(line, "#")
}
