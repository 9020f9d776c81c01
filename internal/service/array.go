package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/array"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/api"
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
	s.addFailures(ctx, tasks)
	summary := array.Summarise(id, tasks)
	policy, err := s.policy(ctx, "")
	// Without a history there is no recommendation, which advised has said.
	if err == nil && r.Job.ID != "" {
		summary.AddRerun(policy, r, scripts)
		summary.AddTwoSizes(policy, r, scripts)
	}
	return summary
}

// addArray makes an answer speak of a whole array. Of its failures it explains the most frequent.
func (s Session) addArray(ctx context.Context, why *api.Why, id string, tasks found) {
	s.addFailures(ctx, tasks)
	why.Array = array.Summarise(id, tasks)
	counts := fmt.Sprintf("Array %s%s has %s.", id, onCluster(why.Cluster), why.Array.Counts())
	if why.Advice != nil {
		why.Summary = counts + " " + why.Summary
		return
	}
	why.Summary = counts
	if len(why.Array.Failures) == 0 {
		if why.Array.IsOver() {
			why.Cause = string(cmp.Or(new(tasks.current()).Cause(), job.CauseUnknown))
		}
		return
	}
	var example job.Job
	for i := range tasks {
		if tasks[i].ID == why.Array.Failures[0].Example {
			example = s.withFailure(ctx, tasks[i])
		}
	}
	scripts := s.scripts(ctx)
	_, r := s.advised(ctx, example, tasks, scripts)
	why.Diagnosis = s.diagnosisOf(example, scripts, r)
	why.Cause = string(why.Array.Failures[0].Cause)
	if why.Array.IsOver() {
		why.State = example.State
	}
	if policy, err := s.policy(ctx, ""); err == nil && r.Job.ID != "" {
		why.Array.AddRerun(policy, &r, scripts)
	}
}
