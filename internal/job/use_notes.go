package job

import (
	"cmp"
	"strings"
)

// UseNotes are what a reader must know to make sense of a job's figures.
func (j Job) UseNotes() []string {
	notes := j.Doubts.Sentences()
	if note := j.KilledStepNote(); note != "" {
		notes = append(notes, note)
	}
	switch {
	case j.Elapsed.Known && !j.CPU.Known && j.Doubts.CPU == "":
		notes = append(notes, "Its use was not measured, which does not mean that it was idle.")
	case j.CPU.Known && j.ThreadsNote() != "":
		notes = append(notes, j.ThreadsNote())
	}
	switch {
	case j.MemPeak == 0 || j.RanOutOfMemory():
	case j.MemHasCache:
		notes = append(notes, "The memory shown is an upper bound: it counts the files that the job read or wrote, which the system keeps in memory while there is room.")
	case j.MemIsUpperBound():
		notes = append(notes, "The memory shown is an upper bound: the scheduler's figure counts some of it more than once.")
	}
	return notes
}

// KilledStepNote explains a kill that the scheduler's own state does not show.
func (j *Job) KilledStepNote() string {
	if j.KilledStep == "" {
		return ""
	}
	state := string(cmp.Or(j.SchedulerState, j.State))
	return "Step " + j.ID + "." + j.KilledStep + " was killed because it ran out of memory, although the scheduler lists the job as " +
		strings.ToUpper(state) + ". Its results may be incomplete."
}
