package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/submit/hint"
)

// Fallback asks the server, and where that gives no answer, this machine.
type Fallback struct {
	Server Client
	// Local opens the service of this machine, which has only its user's rights.
	Local func(context.Context) (Service, error)
	// HasLocalSource reports whether this machine has a scheduler or a store to answer from.
	HasLocalSource func(context.Context) bool
	Warn           func(error)
}

var _ Service = Fallback{}

// Applies is the one rule: whether to go on without the server, after the outcome of a call.
// It warns if the server is at fault.
func (f Fallback) Applies(ctx context.Context, err error) bool {
	refusal, _ := errors.AsType[Refusal](err)
	switch {
	case err == nil || ctx.Err() != nil || refusal.Code == "bad_request":
		return false
	case refusal.Code == "not_found" || refusal.Code == "forbidden":
		// What the server hides from a user, the scheduler may still show.
		return f.HasLocalSource(ctx)
	case errors.Is(err, ErrNoCredential) && f.Server.Munge == "" && f.HasLocalSource(ctx):
		// A site without MUNGE sets server.url for its agents, and nothing is wrong.
		return true
	}
	f.Warn(fmt.Errorf("going on without the server: %w", err))
	return true
}

func try[T any](ctx context.Context, f Fallback, call func(Service) (T, error)) (T, error) {
	result, err := call(f.Server)
	if !f.Applies(ctx, err) {
		return result, err
	}
	local, err := f.Local(ctx)
	if err != nil {
		return result, err
	}
	return call(local)
}

// ListJobs adds this machine's list to the server's, which is that of the monitor's last pass.
func (f Fallback) ListJobs(ctx context.Context, q ListQuery, visit func(profile.Entry) error) error {
	// A job may have ended since that pass, so only the joined list shows its state.
	visit = Filtered(q.Filter, visit)
	q.Filter.States = nil
	served, err := f.Server.jobs(ctx, q)
	var cut error
	if errors.Is(err, errLongList) {
		cut, err = err, nil
	}
	isServed := err == nil
	if !isServed && !f.Applies(ctx, err) {
		return err
	}
	local, err := f.Local(ctx)
	if err != nil {
		return err
	}
	if !isServed {
		return local.ListJobs(ctx, q, visit)
	}
	var listed []profile.Entry
	if f.HasLocalSource(ctx) {
		err = local.ListJobs(ctx, q, func(j profile.Entry) error { listed = append(listed, j); return nil })
	}
	if err != nil {
		f.Warn(err)
	}
	return cmp.Or(visitAll(Merge(served, listed, jobOfEntry), visit), cut)
}

// JobDetails implements Service.
func (f Fallback) JobDetails(ctx context.Context, id string) (JobDetails, error) {
	return try(ctx, f, func(s Service) (JobDetails, error) { return s.JobDetails(ctx, id) })
}

// JobWithTasks implements Service.
func (f Fallback) JobWithTasks(ctx context.Context, id string) (JobDetails, error) {
	d, err := try(ctx, f, func(s Service) (JobDetails, error) { return s.JobWithTasks(ctx, id) })
	return f.jobWithOwnLog(ctx, id, d), err
}

// Why implements Service.
func (f Fallback) Why(ctx context.Context, id string) (Why, error) {
	why, err := try(ctx, f, func(s Service) (Why, error) { return s.Why(ctx, id) })
	return f.whyWithOwnLog(ctx, id, why), err
}

// Answer implements Service.
func (f Fallback) Answer(ctx context.Context, id string, answer job.Answer) ([]string, error) {
	return try(ctx, f, func(s Service) ([]string, error) { return s.Answer(ctx, id, answer) })
}

// Mean implements Service.
func (f Fallback) Mean(ctx context.Context, id string, of Resource) (Mean, error) {
	return try(ctx, f, func(s Service) (Mean, error) { return s.Mean(ctx, id, of) })
}

// Predict implements Service.
func (f Fallback) Predict(ctx context.Context, q PredictRequest) (advice.Forecast, error) {
	return try(ctx, f, func(s Service) (advice.Forecast, error) { return s.Predict(ctx, q) })
}

// Month implements Service.
func (f Fallback) Month(ctx context.Context, user, month, risk string) (report.Month, error) {
	return try(ctx, f, func(s Service) (report.Month, error) { return s.Month(ctx, user, month, risk) })
}

// Hints implements Service.
func (f Fallback) Hints(ctx context.Context) (hint.Summary, error) {
	return try(ctx, f, func(s Service) (hint.Summary, error) { return s.Hints(ctx) })
}

// Cluster implements Service.
func (f Fallback) Cluster(ctx context.Context, month string) (report.Cluster, error) {
	return try(ctx, f, func(s Service) (report.Cluster, error) { return s.Cluster(ctx, month) })
}

// Summary implements Service.
func (f Fallback) Summary(ctx context.Context, days int) (report.Summary, error) {
	return try(ctx, f, func(s Service) (report.Summary, error) { return s.Summary(ctx, days) })
}

// Nodes implements Service.
func (f Fallback) Nodes(ctx context.Context) (Nodes, error) {
	return try(ctx, f, func(s Service) (Nodes, error) { return s.Nodes(ctx) })
}

// Outbox implements Service.
func (f Fallback) Outbox(ctx context.Context) ([]OutboxEntry, error) {
	return try(ctx, f, func(s Service) ([]OutboxEntry, error) { return s.Outbox(ctx) })
}
