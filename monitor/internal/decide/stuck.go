package decide

import (
	"time"

	"jobcoach/internal/job"
)

// Stuck returns the advice for a job that cannot start, once it has waited long for someone to act.
func Stuck(p Policy, since, now time.Time) (_ job.Advice, isDue bool) {
	waited := now.Sub(since)
	return job.Advice{Kind: job.Held, Lately: seconds(waited)}, waited >= p.heldFor
}
