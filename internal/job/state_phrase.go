package job

import "strings"

// Phrase completes a sentence that begins "Job 2".
func (s State) Phrase() string {
	switch s {
	case Pending:
		return "is waiting to start"
	case Running:
		return "is running"
	case Completed, Failed:
		return string(s)
	case Timeout:
		return "was stopped at its time limit"
	case OutOfMemory:
		return "was killed because it ran out of memory"
	case Cancelled:
		return "was cancelled"
	}
	return "is in the state " + strings.ReplaceAll(string(s), "_", " ")
}
