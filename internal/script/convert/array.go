package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

var oneRange = text.Pattern(`^(\d+)-(\d+)(:\d+)?$`)

func (c *converter) hasArray() bool { return c.indexes() != "" }

func (c *converter) convertArray() {
	o, ok := c.take("array")
	if !ok {
		return
	}
	c.take("-W max_run_subjobs")
	indexes := c.indexes()
	if indexes == "" {
		c.lose(o, map[directive.Dialect]string{
			directive.PBS:    "PBS takes only one evenly spaced range of two or more tasks",
			directive.Torque: "Torque has no steps, and the indexes are too many to list",
			directive.Slurm:  "its indexes cannot be read",
		}[c.to])
		return
	}
	if limit := atOnce(c.Submission); limit > 0 {
		indexes += fmt.Sprint("%", limit)
	}
	c.writeValue(o.Span.Line, "--array", map[directive.Dialect]string{directive.PBS: "-J ", directive.Torque: "-t "}[c.to], indexes)
}

// atOnce returns how many of an array's tasks may run together, or 0 for all.
func atOnce(s *directive.Submission) int {
	if limit, err := strconv.Atoi(s.Options["-W max_run_subjobs"].Value); err == nil && s.Has("array") {
		return limit
	}
	return s.Array().AtOnce
}

// indexes returns the array's indexes as the target writes them, or "" if it cannot.
func (c *converter) indexes() string {
	const maxListed = 1000
	array := c.Submission.Array()
	written, _, _ := strings.Cut(c.Submission.Options["array"].Value, "%")
	written = strings.NewReplacer("[", "", "]", "", " ", "").Replace(written)
	hasSteps := strings.Contains(written, ":")
	switch {
	case array.Tasks == 0:
		return ""
	case c.to == directive.Slurm, c.to == directive.Torque && !hasSteps:
		return written
	case c.to == directive.PBS && array.Tasks > 1 && oneRange().MatchString(written):
		return written
	case c.to == directive.PBS:
		return evenRange(array.Indexes())
	case oneRange().MatchString(written) && strings.HasSuffix(written, ":1"):
		return strings.TrimSuffix(written, ":1")
	case array.Tasks > maxListed:
		return ""
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(array.Indexes()), "[]"), " ", ",")
}

// evenRange writes indexes as one range, or returns "" if they are not evenly spaced.
func evenRange(indexes []int) string {
	slices.Sort(indexes)
	if len(indexes) < 2 || indexes[0] == indexes[1] {
		return ""
	}
	step := indexes[1] - indexes[0]
	for i, index := range indexes {
		if index != indexes[0]+i*step {
			return ""
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%d-%d:%d", indexes[0], indexes[len(indexes)-1], step), ":1")
}
