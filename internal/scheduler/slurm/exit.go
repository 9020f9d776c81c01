package slurm

import (
	"strings"

	"jobcoach/internal/job"
)

// exitOf reads "1:0". In the signal's place Slurm also puts codes of its own, such as 125 for memory.
func exitOf(row record) (code, signal int) {
	before, after, _ := strings.Cut(row["ExitCode"], ":")
	isPadded := func(s string) bool { return len(s) > 1 && s[0] == '0' }
	// A spreadsheet makes a time of day of it.
	if isPadded(before) || isPadded(after) || strings.Contains(after, ":") {
		return 0, 0
	}
	signal = number(after)
	if job.SignalName(signal) == "" {
		signal = 0
	}
	return number(before), signal
}

// withExit adds how the script ended, and the first step that failed before it.
func (a attempt) withExit(j job.Job) job.Job {
	if j.End.IsZero() {
		return j
	}
	j.ExitCode, j.Signal = exitOf(a.row)
	if j.State != job.Failed && j.State != job.Completed {
		return j
	}
	const sigKill, sigTerm = 9, 15
	for _, step := range a.steps {
		code, signal := exitOf(step)
		// A step that still runs when its script ends is stopped with these.
		wasStopped := signal == sigKill || signal == sigTerm
		if code+signal == 0 || wasStopped || !isLaunched(step) {
			continue
		}
		j.FailedStep = stepName(step)
		// A script that failed with another code has gone on to another failure.
		if j.Signal == 0 && (j.ExitCode == 0 || j.ExitCode == signal) {
			j.Signal = signal
		}
		break
	}
	return j
}
