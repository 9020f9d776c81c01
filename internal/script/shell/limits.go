package shell

import (
	"fmt"
	"slices"
)

// reachLimit records each limit once.
func (w *walker) reachLimit(format string, limit int) {
	if slices.Contains(w.limitsSeen, format) {
		return
	}
	w.limitsSeen = append(w.limitsSeen, format)
	w.trace.Limits = append(w.trace.Limits, fmt.Sprintf(format, limit))
}

// noteFinalLimits records the limits that show only at the end of a script.
func (w *walker) noteFinalLimits(isUnreadable bool) {
	if isUnreadable {
		w.reachLimit("the script has over %d statements, or one that is too long or too deep to read", maxStatements)
	}
	if w.tooDeep {
		w.reachLimit("code nested deeper than %d levels was not followed", maxTreeDepth)
	}
	if w.steps > maxSteps {
		w.reachLimit("only the first %d steps of the script were followed", maxSteps)
	} else if w.skippedCalls {
		w.reachLimit("only the first %d commands were followed", maxCalls)
	}
	if len(w.trace.Reads) == maxReads {
		w.reachLimit("only the first %d uses of variables were checked", maxReads)
	}
}

const valueLimit = "a value longer than %d bytes was treated as unknown"
