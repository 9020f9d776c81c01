package api

import (
	"context"
	"net/url"
	"strconv"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

// IdleQuery picks whose running jobs are looked at. With neither set, they are everyone's for an admin, and else the caller's.
type IdleQuery struct {
	User string
	All  bool
}

// IdleJobs are the running jobs that are idle now, those that hold most first.
type IdleJobs struct {
	Jobs []IdleJob `json:"jobs"`
	// User is "" for everyone.
	User string `json:"user,omitempty"`
	// Running counts all that were looked at. The next three count those of them that could not be judged.
	Running    int `json:"running"`
	TooYoung   int `json:"too_young,omitempty"`
	Unmeasured int `json:"unmeasured,omitempty"`
	Exempt     int `json:"exempt,omitempty"`
	// NodesBusy lists those that look idle to the scheduler, which the load on their nodes contradicts.
	NodesBusy []string `json:"nodes_busy,omitempty"`
	// GPUsUnmeasured counts the jobs that were judged by their cores alone.
	GPUsUnmeasured int `json:"gpus_unmeasured,omitempty"`
}

// IdleJob is a job with what it leaves idle.
type IdleJob struct {
	profile.Entry
	Idle job.Idleness `json:"idle"`
}

// Idle implements Service.
func (c Client) Idle(ctx context.Context, q IdleQuery) (IdleJobs, error) {
	return get[IdleJobs](ctx, c, "/idle", url.Values{"user": {q.User}, "all": {strconv.FormatBool(q.All)}})
}

// Idle implements Service.
func (f Fallback) Idle(ctx context.Context, q IdleQuery) (IdleJobs, error) {
	return try(ctx, f, func(s Service) (IdleJobs, error) { return s.Idle(ctx, q) })
}
