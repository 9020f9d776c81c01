package slurm

import (
	"errors"
	"fmt"
	"slices"

	"jobcoach/internal/job"
)

// maxSteps is above Slurm's default MaxStepCount, and bounds a JobBuilder's memory.
const maxSteps = 50_000

// ErrStrayStep is a step that does not follow its job.
var ErrStrayStep = errors.New("this step does not follow its job; keep the rows in the order in which sacct prints them")

// JobBuilder turns the rows of a saved listing into jobs, as the rows of a live one are.
type JobBuilder struct {
	columns []Column
	deliver func(job.Job)
	open    attempt
	// isUseUnknown says that some of the open job's steps were lost.
	isUseUnknown bool
	// spare rows are filled again: making a map for each would double the time.
	spare []record
}

// NewJobBuilder delivers each job once its last step has been added.
func NewJobBuilder(columns []Column, deliver func(job.Job)) *JobBuilder {
	return &JobBuilder{columns: columns, deliver: deliver}
}

// Add takes a job's or a step's values, one for each column.
func (l *JobBuilder) Add(values []string) error {
	if len(l.spare) == 0 {
		l.spare = append(l.spare, record{})
	}
	row := l.spare[len(l.spare)-1]
	for i, c := range l.columns {
		if c.Name != "" && !c.unused {
			row[c.Name] = values[i]
		}
	}
	if !isStep(row) && l.open.row != nil && l.open.continues(row) {
		l.open.join(row)
		return nil
	}
	if !isStep(row) {
		l.spare = l.spare[:len(l.spare)-1]
		l.Flush()
		l.open.row = row
		return nil
	}
	// A second batch step is that of another attempt, whose own row was lost.
	isBatch := func(step record) bool { return stepName(step) == "batch" && state(step["State"]) != resizing }
	if l.open.row == nil || !l.open.owns(row) || isBatch(row) && slices.ContainsFunc(l.open.steps, isBatch) {
		return ErrStrayStep
	}
	if len(l.open.steps) == maxSteps {
		return fmt.Errorf("the job has more steps than the limit of %d", maxSteps)
	}
	l.spare = l.spare[:len(l.spare)-1]
	l.open.steps = append(l.open.steps, row)
	return nil
}

// ForgetUse has the open job delivered without its use, since only some of its steps were read.
func (l *JobBuilder) ForgetUse() { l.isUseUnknown = l.open.row != nil }

// LacksSteps reports whether the open job has some steps, but not all. sacct gives a job
// the sum of its steps' CPU time.
func (l *JobBuilder) LacksSteps() bool {
	total := countedCPU(l.open.row)
	missing := total.Value
	for _, step := range l.open.steps {
		cpu := countedCPU(step)
		if !cpu.Known {
			return false
		}
		missing -= cpu.Value + 1 // A long time is printed without its fraction.
	}
	return len(l.open.steps) > 0 && missing > 1+total.Value/100
}

// peakFloor is 0 if the job's peak is the measured sum of its tasks.
func (a attempt) peakFloor() (floor job.Bytes) {
	for _, step := range a.steps {
		if tres(step["TRESUsageInTot"]).get("mem") == "" {
			floor = max(floor, size(step["MaxRSS"], 1))
		}
	}
	return floor
}

func withoutUse(j job.Job) job.Job {
	j.CPU = job.Maybe[job.Seconds]{}
	j.GPUsUsed = job.Maybe[float64]{}
	j.GPUDevices = nil
	j.MemPeak = 0
	j.MemPeakFloor = 0
	j.MemUneven = 0
	j.MemHasCache = false
	j.MemSource = ""
	j.VMemPeak = 0
	j.FirstNodeOnly = false
	j.Interactive = false
	return j
}

// Flush delivers the last job.
func (l *JobBuilder) Flush() {
	if l.open.row == nil {
		return
	}
	j := l.open.job()
	// A dump may leave out all steps, and then does not show where they ran.
	j.FirstNodeOnly = j.FirstNodeOnly && len(l.open.steps) > 0
	j.ZoneAssumed = isLocalTime(l.open.row["Start"]) || isLocalTime(l.open.row["End"])
	if j.MemSource == "" {
		j.MemPeakFloor = min(l.open.peakFloor(), j.MemPeak)
	}
	if l.isUseUnknown {
		j = withoutUse(j)
	}
	l.isUseUnknown = false
	l.deliver(j)
	l.spare = append(append(l.spare, l.open.row), l.open.steps...)
	l.open = attempt{steps: l.open.steps[:0]}
}
