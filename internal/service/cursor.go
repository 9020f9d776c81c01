package service

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// cursor is where a page of jobs begins. Jobs that start or end meanwhile do not move it.
type cursor struct {
	// running is the first job, on a page that begins among the running ones.
	running job.Job
	// Otherwise the page begins skip jobs into those that had ended by a time.
	endedBy time.Time
	skip    int
}

var cursorForm = text.Pattern(`^(?:r(-?\d{1,12})\.(.{1,64})|(\d{1,12})\.(\d{1,6}))$`)

func parseCursor(written string) (cursor, error) {
	second := func(digits string) time.Time {
		n, _ := strconv.ParseInt(digits, 10, 64)
		return time.Unix(n, 0)
	}
	switch parts := cursorForm().FindStringSubmatch(written); {
	case written == "":
		return cursor{}, nil
	case parts == nil:
		return cursor{}, invalid("the cursor is not one that we gave")
	case parts[1] != "":
		return cursor{running: job.Job{Start: second(parts[1]), ID: parts[2]}}, nil
	default:
		skip, _ := strconv.Atoi(parts[4])
		return cursor{endedBy: second(parts[3]), skip: skip}, nil
	}
}

// hasPassed is true of a running job that belongs to an earlier page.
func (c cursor) hasPassed(j job.Job) bool {
	return c.running.ID != "" && newestFirst(j.Start, c.running.Start, j, c.running) < 0
}

func runningFrom(first job.Job) string {
	return fmt.Sprintf("r%d.%s", first.Start.Unix(), job.ShortID(first.ID))
}

func endedFrom(ended []job.Job, first int) string {
	second := ended[first].End.Unix()
	return fmt.Sprintf("%d.%d", max(second, 0), first-slices.IndexFunc(ended, func(j job.Job) bool { return j.End.Unix() == second }))
}
