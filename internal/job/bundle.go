package job

import "fmt"

// Bundle is advice to let one job do the work of several short ones.
type Bundle struct {
	// Jobs took Mean each.
	Jobs int     `json:"jobs"`
	Mean Seconds `json:"mean_seconds"`
	// Size is how many of them one job should do.
	Size int `json:"size"`
}

// Sentence says what was seen, and what to do.
func (b Bundle) Sentence() string {
	return fmt.Sprintf("%d of its jobs took only %s each, about what the scheduler needs to start one. Bundle them, %d to a job.", b.Jobs, b.Mean, b.Size)
}
