package api

import (
	"context"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/job"
)

// A server without root cannot read users' logs, but their own commands can.

func hasLog(d *diagnose.Diagnosis) bool { return d != nil && d.Log != "" && d.LogUnread == "" }

// forLog returns this machine's service, or nil if it could add nothing.
func (f Fallback) forLog(ctx context.Context, state job.State, served *diagnose.Diagnosis) Service {
	if state != job.Failed || hasLog(served) || !f.HasLocalSource(ctx) {
		return nil
	}
	local, err := f.Local(ctx)
	if err != nil {
		return nil
	}
	return local
}

func (f Fallback) whyWithOwnLog(ctx context.Context, id string, why Why) Why {
	if local := f.forLog(ctx, why.State, why.Diagnosis); local != nil {
		if own, _ := local.Why(ctx, id); hasLog(own.Diagnosis) {
			why.Cause, why.Diagnosis = own.Cause, own.Diagnosis
		}
	}
	return why
}

func (f Fallback) jobWithOwnLog(ctx context.Context, id string, d JobDetails) JobDetails {
	if local := f.forLog(ctx, d.Job.State, d.Diagnosis); local != nil {
		if own, _ := local.JobDetails(ctx, id); hasLog(own.Diagnosis) && own.Job.Attempt() == d.Job.Attempt() {
			d.Job.Failure, d.Diagnosis = own.Job.Failure, own.Diagnosis
		}
	}
	return d
}
