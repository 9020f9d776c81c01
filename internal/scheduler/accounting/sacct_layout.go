package accounting

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jobcoach/internal/scheduler/slurm"
	"jobcoach/internal/text"
)

// maxSurplus bounds the search for the fields that hold delimiters.
const maxSurplus = 500

// layout is how the rows under one header split into values.
type layout struct {
	columns   []slurm.Column
	delimiter string
	// quoted says that a spreadsheet may have put values in quotes. sacct never does.
	quoted bool
	// cells are set for a fixed-width table.
	cells []cell
}

// cell is where a column of a fixed-width table lies, in bytes.
type cell struct {
	from, to   int
	flushRight bool
}

var firstDelimiter = text.Pattern(`^[A-Za-z]+([^A-Za-z]+)`)

// headerIn takes a line of nothing but titles, among which is the job's id.
func headerIn(line string) (layout, bool) {
	const maxHeaderLength = 8 << 10
	if len(line) > maxHeaderLength || !strings.Contains(strings.ToLower(line), "job") {
		return layout{}, false
	}
	bare := strings.TrimSpace(strings.ReplaceAll(line, `"`, ""))
	delimiters := []string{"|", "\t", ",", ";", " "}
	if m := firstDelimiter().FindStringSubmatch(bare); m != nil && strings.TrimSpace(m[1]) != "" {
		delimiters = append(delimiters, strings.TrimSpace(m[1]))
	}
	var best layout
	for _, delimiter := range delimiters {
		titles := strings.Split(strings.ReplaceAll(line, `"`, ""), delimiter)
		if delimiter == " " && !strings.Contains(bare, "\t") {
			titles = strings.Fields(bare)
		}
		if len(titles) < 2 || slices.ContainsFunc(titles, isNoTitle) {
			continue
		}
		l := layout{delimiter: delimiter, quoted: delimiter != "|" || strings.Contains(line, `"`)}
		for _, title := range titles {
			l.columns = append(l.columns, slurm.ColumnTitled(strings.TrimSpace(title), false))
		}
		// Of "|" and "||", both separate the titles, but the first leaves gaps between them.
		if l.idColumn() >= 0 && (best.columns == nil || len(titles) < len(best.columns)) {
			best = l
		}
	}
	isProse := best.delimiter == " " && best.named() < 2
	return best, best.columns != nil && !isProse
}

func isNoTitle(s string) bool {
	return strings.ContainsFunc(strings.TrimSpace(s), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ' ' && r != '_'
	})
}

func (l *layout) named() (n int) {
	for _, c := range l.columns {
		if c.Name != "" {
			n++
		}
	}
	return n
}

func (l *layout) index(name string) int {
	return slices.IndexFunc(l.columns, func(c slurm.Column) bool { return c.Name == name })
}

func (l *layout) idColumn() int {
	if i := l.index("JobID"); i >= 0 {
		return i
	}
	return l.index("JobIDRaw")
}

// split appends a row's values to values.
func (l *layout) split(values []string, row string) ([]string, error) {
	if l.cells != nil {
		return l.splitFixed(values, row)
	}
	if l.quoted && strings.Contains(row, `"`) {
		if fields := l.unquote(row); fields != nil && l.check(fields) == nil {
			return append(values, fields...), nil
		}
	}
	for field := range strings.SplitSeq(row, l.delimiter) {
		values = append(values, field)
		if len(values) > len(l.columns)+maxSurplus {
			return nil, fmt.Errorf("over %d fields, where the header has %d", len(values)-1, len(l.columns))
		}
	}
	if len(values) == len(l.columns) {
		return values, l.check(values)
	}
	if len(values) > len(l.columns) {
		if joined := l.regroup(row, values); joined != nil {
			return append(values[:0], joined...), nil
		}
	}
	return nil, fmt.Errorf("%s, where the header has %d", text.Count(len(values), "field"), len(l.columns))
}

func (l *layout) unquote(row string) []string {
	reader := csv.NewReader(strings.NewReader(strings.TrimRight(row, " ")))
	reader.Comma, _ = utf8.DecodeRuneInString(l.delimiter)
	reader.FieldsPerRecord = len(l.columns)
	if fields, err := reader.Read(); err == nil && reader.InputOffset() >= int64(len(strings.TrimRight(row, " "))) {
		return fields
	}
	return nil
}

// check also trims the values.
func (l *layout) check(values []string) error {
	for i := range values {
		values[i] = trim(values[i])
		if !l.columns[i].Fits(values[i]) {
			return l.columns[i].InvalidValueError(values[i])
		}
	}
	return nil
}

func trim(s string) string {
	if s == "" || s[0] > ' ' && s[len(s)-1] > ' ' {
		return s
	}
	return strings.Trim(s, " \t")
}

// regroup finds which values hold the surplus delimiters, by what the other
// columns can hold. Where that leaves a choice, the job's name and lists of
// resources get as much as they can.
func (l *layout) regroup(row string, fields []string) []string {
	starts := make([]int, len(fields)+1)
	for i, field := range fields {
		starts[i+1] = starts[i] + len(field) + len(l.delimiter)
	}
	values := make([]string, len(l.columns))
	failed := map[[2]int]bool{}
	var fill func(column, field int) bool
	fill = func(column, field int) bool {
		if column == len(values) || failed[[2]int{column, field}] {
			return column == len(values) && field == len(fields)
		}
		c := l.columns[column]
		maxFields := 1
		if c.Text || c.List && l.delimiter == "," {
			maxFields += len(fields) - field - (len(values) - column)
		}
		for n := range maxFields {
			if c.Name == "JobName" || holdsResources(c) {
				n = maxFields - 1 - n
			}
			values[column] = trim(row[starts[field] : starts[field+n+1]-len(l.delimiter)])
			if l.isLikely(c, values[column]) && fill(column+1, field+n+1) {
				return true
			}
		}
		failed[[2]int{column, field}] = true
		return false
	}
	if !fill(0, 0) {
		return nil
	}
	return values
}

func holdsResources(c slurm.Column) bool { return strings.Contains(c.Name, "TRES") }

var endsInResource = text.Pattern(`(^|,)(billing|cpu|energy|mem|node|pages|vmem|(fs|gres)/[^,=]+)=[^,]*$`)

// isLikely is stricter than Fits: any word of a user's would pass as a state,
// and a piece of a list of resources as any text.
func (l *layout) isLikely(c slurm.Column, value string) bool {
	word, _, _ := strings.Cut(value, " ")
	if !c.Fits(value) || c.Name == "State" && word != strings.ToUpper(word) {
		return false
	}
	return l.delimiter != "," || holdsResources(c) || !strings.Contains(value, "=") || !endsInResource().MatchString(value)
}
