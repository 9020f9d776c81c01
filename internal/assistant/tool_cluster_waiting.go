package assistant

import (
	"context"
	"fmt"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
)

// waitingNow lists everyone's waiting jobs, the first submitted first.
func (q *questionState) waitingNow(ctx context.Context) (*result, error) {
	const maxListed = 10
	var waiting []job.Job
	query := api.ListQuery{All: true, Filter: job.Filter{States: []job.State{job.Pending}, Since: time.Now().Add(-time.Minute)}}
	err := q.session.ListJobs(ctx, query, func(e profile.Entry) error {
		waiting = append(waiting, e.Job)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(waiting) == 0 {
		return nil, unanswered("I find no job that is waiting.")
	}
	var lines []string
	for _, j := range waiting[:min(len(waiting), maxListed)] {
		size := count(j.Cores, "core")
		if j.GPUs > 0 {
			size += " and " + count(j.GPUs, "GPU")
		}
		lines = append(lines, fmt.Sprintf("%s, with job %s, for %s.", plainOr(j.User), job.ShortID(j.ID), size))
	}
	r := &result{}
	r.say("The queue has %s waiting. Ask about one by its id for the reason.", count(len(waiting), "job"))
	r.items(lines)
	return r, nil
}
