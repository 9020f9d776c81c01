package dump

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
	if len(a.lastJob) == 0 {
		return false
	}
	if a.lastJob[a.idAt[0]] != values[a.idAt[0]] {
		return a.quoted && a.signsOfStep(values) == 2
	}
	hasColumn := func(name string) bool { return a.index(name) >= 0 }
	if slices.ContainsFunc(jobColumns, hasColumn) || a.signsOfStep(values) > 0 {
		return a.signsOfStep(values) > 0
	}
	return a.quoted && a.runsWithinLastJob(values)
}

// signsOfStep compares with the last job's row. One sign is that all of a job's own
// columns are empty, and the other that a step's are not.
func (a *assembler) signsOfStep(values []string) (signs int) {
	var lostJobValue, gainedStepValue bool
	for i, c := range a.columns {
		isJobs := slices.Contains(jobColumns, c.Name)
		if isJobs && values[i] != "" {
			return 0
		}
		lostJobValue = lostJobValue || isJobs && a.lastJob[i] != ""
		gainedStepValue = gainedStepValue || slices.Contains(stepColumns, c.Name) && values[i] != "" && a.lastJob[i] == ""
	}
	if lostJobValue {
		signs++
	}
	if gainedStepValue {
		signs++
	}
	return signs
}

// runsWithinLastJob tells a step from another attempt, which keeps the name and starts after the end.
func (a *assembler) runsWithinLastJob(values []string) bool {
	value := func(row []string, column string) string {
		if i := a.index(column); i >= 0 {
			return row[i]
		}
		return ""
	}
	hasOtherName := value(values, "JobName") != value(a.lastJob, "JobName")
	start := slurm.ParseTime(value(values, "Start"))
	jobStart, jobEnd := slurm.ParseTime(value(a.lastJob, "Start")), slurm.ParseTime(value(a.lastJob, "End"))
	if start.IsZero() || jobEnd.IsZero() {
		return hasOtherName
	}
	return start.Before(jobEnd) && (start.After(jobStart) || start.Equal(jobStart) && hasOtherName)
}
