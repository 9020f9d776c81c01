package accounting

import (
	"slices"
	"strings"

	"jobcoach/internal/scheduler/slurm"
)

// sacct fills these columns only for a job, or only for a step.
var (
	jobColumns  = []string{"User", "Partition", "QOS", "Timelimit", "TimelimitRaw"}
	stepColumns = []string{"NTasks", "MaxRSS", "TRESUsageInTot"}
)

// restoreStepID undoes what a spreadsheet does to step 501.0: it takes that for the number 501.
func (a *assembler) restoreStepID(values []string) {
	var step string
	for _, i := range a.idAt {
		if _, name, hasDot := strings.Cut(values[i], "."); hasDot {
			step = name
		}
	}
	if step == "" && a.isStepWithoutDot(values) {
		step = "0"
	}
	for _, i := range a.idAt {
		if step != "" && !strings.Contains(values[i], ".") {
			values[i] += "." + step
		}
	}
}

func (a *assembler) isStepWithoutDot(values []string) bool {
	continuesJob := values[a.idAt[0]] == a.previousID()
	if !continuesJob && !a.quoted {
		return false
	}
	var hasJobColumn, hasStepValue bool
	for i, c := range a.columns {
		if slices.Contains(jobColumns, c.Name) {
			hasJobColumn = true
			if values[i] != "" {
				return false
			}
		}
		hasStepValue = hasStepValue || values[i] != "" && slices.Contains(stepColumns, c.Name)
	}
	switch {
	case !continuesJob:
		return hasJobColumn && hasStepValue
	case hasJobColumn || hasStepValue:
		return true
	}
	return a.quoted && len(a.lastJob) > 0 && a.runsWithinLastJob(values)
}

// previousID is the job of the latest row, even if that was skipped.
func (a *assembler) previousID() string {
	if len(a.queue) == 0 {
		return ""
	}
	previous := a.queue[len(a.queue)-1]
	if previous.cause == nil {
		return previous.jobID
	}
	id, _ := a.idIn(previous.raw)
	id, _, _ = strings.Cut(id, ".")
	return id
}

// runsWithinLastJob distinguishes a step from another attempt, which keeps the name and starts after the end.
func (a *assembler) runsWithinLastJob(values []string) bool {
	value := func(row []string, column string) string {
		if i := a.index(column); i >= 0 {
			return row[i]
		}
		return ""
	}
	hasOtherName := value(values, "JobName") != value(a.lastJob, "JobName")
	start := slurm.ParseTime(value(values, "Start"))
	jobStart := slurm.ParseTime(value(a.lastJob, "Start"))
	jobEnd := slurm.ParseTime(value(a.lastJob, "End"))
	if start.IsZero() || jobEnd.IsZero() {
		return hasOtherName
	}
	return start.Before(jobEnd) && (start.After(jobStart) || start.Equal(jobStart) && hasOtherName)
}
