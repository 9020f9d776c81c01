package service

import (
	"context"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/array"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// arrayID returns the array that was asked about as a whole, or "".
func (f found) arrayID(asked string) string {
	id := workload.ArrayOf(&f[0])
	isOneTask := !f.hasParts() && !strings.Contains(f[0].ID, "_[")
	if isOneTask || bareID(arrayOfRange(asked)) != id {
		return ""
	}
	return id
}

// summary sums up an array, with what its recommendation says of the next submission.
func (s Session) summary(ctx context.Context, id string, tasks []job.Job, r *advice.Recommendation, scripts advice.Scripts) *array.Summary {
	summary := array.Summarise(id, tasks)
	policy, err := s.policy(ctx, "")
	// Without a history there is no recommendation, which advised has said.
	if err == nil && r.Job.ID != "" {
		summary.Advise(policy, r, scripts)
	}
	return summary
}
