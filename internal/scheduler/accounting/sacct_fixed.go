package accounting

import (
	"errors"
	"slices"
	"strings"

	"jobcoach/internal/scheduler/slurm"
)

var (
	errMisaligned = errors.New("the row does not line up with the dashes under the header")
	errCutID      = errors.New("the job's id is cut short; run sacct with --parsable2, or with JobID%30 in its --format")
)

func isDashes(line string) bool {
	return strings.Contains(line, "--") && strings.Trim(line, "- ") == ""
}

// fixedLayout takes the columns from the dashes under a header.
func fixedLayout(header, dashes string) (l layout) {
	titles := strings.Fields(header)
	runs := strings.Fields(dashes)
	if len(titles) != len(runs) {
		return l
	}
	end := 0
	for i, run := range runs {
		from := end + strings.Index(dashes[end:], run)
		end = from + len(run)
		l.columns = append(l.columns, slurm.ColumnTitled(titles[i], len(titles[i]) == len(run)))
		l.cells = append(l.cells, cell{from, end, !strings.HasPrefix(header[min(from, len(header)):], titles[i])})
	}
	return l
}

func (l *layout) splitFixed(values []string, row string) ([]string, error) {
	row = strings.TrimRight(row, " \t")
	if len(row) > l.cells[len(l.cells)-1].to {
		return nil, errMisaligned
	}
	for i, c := range l.cells {
		endsInside := len(row) > c.from && len(row) < c.to
		if endsInside && c.flushRight || c.to < len(row) && row[c.to] != ' ' {
			return nil, errMisaligned
		}
		value := trim(row[min(c.from, len(row)):min(c.to, len(row))])
		if len(value) == c.to-c.from && strings.HasSuffix(value, "+") {
			value = l.columns[i].Restore(value)
		}
		values = append(values, value)
	}
	return values, nil
}

// cutIDs fixes the ids that a fixed-width table has cut short. The default
// width is too small for the steps of most jobs, and for some array tasks.
type cutIDs struct {
	// ofJob has the ids of the last job's row, by column.
	ofJob map[int]string
}

func (c *cutIDs) fix(l *layout, values []string) error {
	ids := slices.DeleteFunc([]int{l.index("JobID"), l.index("JobIDRaw")}, func(i int) bool { return i < 0 })
	step, isStep := stepIn(l, values, ids)
	whole := slices.IndexFunc(ids, func(i int) bool { return !strings.HasSuffix(values[i], "+") })
	if !isStep && whole < 0 {
		c.ofJob = nil
		return errCutID
	}
	if !isStep {
		c.ofJob = map[int]string{}
	}
	for _, i := range ids {
		kept, isCut := strings.CutSuffix(values[i], "+")
		kept, _, _ = strings.Cut(kept, ".")
		switch {
		case isCut && !isStep:
			values[i] = values[ids[whole]]
		case isCut && (whole >= 0 && c.ofJob != nil || strings.HasPrefix(c.ofJob[i], kept)):
			values[i] = c.ofJob[i] + "." + step
		case isCut:
			values[i] = "0." + step // of no job
		}
		if !isStep {
			c.ofJob[i] = values[i]
		}
	}
	return nil
}

// stepIn recognizes a step's row even where truncation removed the dot from its id.
func stepIn(l *layout, values []string, ids []int) (name string, isStep bool) {
	value := func(column string) (string, bool) {
		i := l.index(column)
		return values[max(i, 0)], i >= 0
	}
	for _, i := range ids {
		kept, isCut := strings.CutSuffix(values[i], "+")
		_, start, hasDot := strings.Cut(kept, ".")
		if !isCut {
			return start, hasDot
		}
		name = max(name, start)
		isStep = isStep || hasDot
	}
	title, _ := value("JobName")
	for _, full := range []string{"batch", "extern", "interactive"} {
		if name != "" && strings.HasPrefix(full, name) || name == "" && title == full {
			return full, true
		}
	}
	for _, jobColumn := range jobColumns {
		v, present := value(jobColumn)
		isStep = isStep || present && v == ""
	}
	for _, stepColumn := range stepColumns {
		v, present := value(stepColumn)
		isStep = isStep || present && v != ""
	}
	return "0", isStep
}
