package accounting

import (
	"errors"
	"fmt"
	"strings"

	"jobcoach/internal/scheduler/slurm"
)

// Rows wait to become jobs, since a later one can show that they are only part of a name.
const (
	maxFakeRows = 32
	lookahead   = maxFakeRows + 16
)

// row is a record of a table, or a line that failed to be one.
type row struct {
	line int
	raw  string
	// values are empty if it failed, and cause says why.
	values []string
	cause  error
	// jobID is that of the job, also for a step.
	jobID  string
	isStep bool
	// isStray says that a step does not follow its job.
	isStray bool
	// isUnterminated says that the file ends in it, without a line ending.
	isUnterminated bool
	// isCut says that it may have lost part of its values.
	isCut bool
}

// assembler turns the rows under one header into jobs.
type assembler struct {
	*source
	layout
	builder *slurm.JobBuilder
	// idAt are the columns that hold ids, the main one first.
	idAt   []int
	queue  []row
	strays int
	// spare slices are filled again, to save an allocation for each row.
	spare [][]string
	// lastJob has the values of the latest job's row that was queued.
	lastJob []string
	endings lastValues
	// openID and openLine are of the job that the builder is adding steps to.
	openID   string
	openLine int
	// isNamed says that the open job's use was reported as unknown.
	isNamed bool
	// lostJob says that a job's row may have been skipped, which explains stray steps.
	lostJob bool
}

func newAssembler(s *source, l layout) *assembler {
	a := &assembler{source: s, layout: l, builder: slurm.NewJobBuilder(l.columns, s.deliver)}
	for _, name := range []string{"JobID", "JobIDRaw"} {
		if i := l.index(name); i >= 0 {
			a.idAt = append(a.idAt, i)
		}
	}
	return a
}

// push copies the row's values.
func (a *assembler) push(r row) {
	if r.cause == nil {
		var buffer []string
		if last := len(a.spare) - 1; last >= 0 {
			buffer = a.spare[last][:0]
			a.spare = a.spare[:last]
		}
		r.values = append(buffer, r.values...)
		a.classify(&r)
	}
	a.queue = append(a.queue, r)
	if len(a.queue) > lookahead {
		a.takeFirst()
	}
}

func (a *assembler) classify(r *row) {
	if a.cells == nil {
		a.restoreStepID(r.values)
	}
	r.jobID, _, r.isStep = strings.Cut(r.values[a.idAt[0]], ".")
	a.checkEnding(r)
	switch {
	case r.cause != nil:
	case !r.isStep:
		a.lastJob = append(a.lastJob[:0], r.values...)
	case len(a.lastJob) > 0 && a.lastJob[a.idAt[0]] != r.jobID:
		r.isStray = true
		a.strays++
	}
}

// drain passes on all rows, but not the last job, which may lack steps.
func (a *assembler) drain() {
	for len(a.queue) > 0 {
		a.takeFirst()
	}
}

// finishTable delivers the last job too.
func (a *assembler) finishTable() {
	a.drain()
	a.checkSteps()
	a.builder.Flush()
}

func (a *assembler) takeFirst() {
	if a.strays > 0 {
		a.mergeFakeRecords()
	}
	r := a.queue[0]
	a.queue = a.queue[1:]
	if r.isStray {
		a.strays--
	}
	if r.cause != nil {
		a.skipRow(r)
		return
	}
	a.addRow(r)
	a.spare = append(a.spare, r.values)
}

func (a *assembler) addRow(r row) {
	if !r.isStep {
		// Rows get sorted and filtered in a spreadsheet, so there any job may lack steps.
		if a.quoted {
			a.checkSteps()
		}
		a.openID = r.jobID
		a.openLine = r.line
		a.isNamed = false
		a.lostJob = false
	}
	err := a.builder.Add(r.values)
	isStray := errors.Is(err, slurm.ErrStrayStep)
	switch {
	case isStray && a.lostJob:
	case isStray:
		a.skip(r.line, err)
	case err != nil:
		a.skipWithUse(r.line, err)
	case r.isCut:
		a.skipWithUse(r.line, errCutRow)
	}
}

func (a *assembler) skipRow(r row) {
	cause := r.cause
	if r.isUnterminated && !errors.Is(cause, errCutRow) {
		cause = fmt.Errorf("%w; the file ends in this line, so it may be cut short", cause)
	}
	if a.mayBeOpenJobsStep(r) {
		a.skipWithUse(r.line, cause)
		return
	}
	a.skip(r.line, cause)
	a.lostJob = true
}

// skipWithUse is for a fault that leaves the open job with only some of its steps.
func (a *assembler) skipWithUse(line int, cause error) {
	a.skip(line, fmt.Errorf("%w; the use of job %s is unknown", cause, a.openID))
	a.builder.ForgetUse()
	a.isNamed = true
}

var errMissingSteps = errors.New("the job's CPU time is more than that of its steps, so the file is cut short or rows were removed")

func (a *assembler) checkSteps() {
	if !a.isNamed && a.builder.LacksSteps() {
		a.skipWithUse(a.openLine, errMissingSteps)
	}
}

// idIn finds the id in a line that is not a row. It is whole if something follows it.
func (a *assembler) idIn(raw string) (id string, isWhole bool) {
	if a.cells != nil {
		c := a.cells[a.idAt[0]]
		id = trim(raw[min(c.from, len(raw)):min(c.to, len(raw))])
		id, isClipped := strings.CutSuffix(id, "+")
		return id, len(raw) >= c.to && !isClipped
	}
	fields := strings.SplitN(raw, a.delimiter, a.idAt[0]+2)
	if len(fields) <= a.idAt[0] {
		return "", false
	}
	return strings.Trim(fields[a.idAt[0]], ` "`), len(fields) > a.idAt[0]+1
}

func (a *assembler) mayBeOpenJobsStep(r row) bool {
	if a.openID == "" || a.lostJob && !r.isUnterminated {
		return false
	}
	id, isWhole := a.idIn(r.raw)
	stepPrefix := a.openID + "."
	switch {
	case strings.HasPrefix(id, stepPrefix):
		return true
	case isWhole:
		return a.quoted && a.cells == nil && id == a.openID
	}
	return r.isUnterminated && strings.HasPrefix(stepPrefix, id)
}
