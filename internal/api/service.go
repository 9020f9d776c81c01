// Package api is what can be asked of jobcoach: the Service interface, the types that go
// over the wire, and the client that asks a server.
package api

import (
	"context"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/submit/hint"
)

// Service answers one caller, here or over HTTP. A user of "" is the caller, a month of ""
// is the last with a job, and a risk of "" is the site's. A month may also be a period, as report.ParsePeriod reads it.
type Service interface {
	// ListJobs visits each attempt. An error may follow the jobs that could be read.
	ListJobs(ctx context.Context, q ListQuery, visit func(profile.Entry) error) error
	JobDetails(ctx context.Context, id string) (JobDetails, error)
	// JobWithTasks is JobDetails that also lists an array's tasks.
	JobWithTasks(ctx context.Context, id string) (JobDetails, error)
	Why(ctx context.Context, id string) (Why, error)
	// Answer marks a running job, or an array's running tasks, and returns their ids.
	Answer(ctx context.Context, id string, answer job.Answer) ([]string, error)
	Mean(ctx context.Context, id string, of Resource) (Mean, error)
	Predict(ctx context.Context, q PredictRequest) (advice.Forecast, error)
	Workloads(ctx context.Context, q WorkloadsQuery) (Workloads, error)
	Month(ctx context.Context, user, month, risk string) (report.Month, error)
	// Hints returns what the wrapper may say of the caller's scripts.
	Hints(ctx context.Context) (hint.Summary, error)
	// Account is for the account's leaders.
	Account(ctx context.Context, account, month string) (report.Account, error)
	Idle(ctx context.Context, q IdleQuery) (IdleJobs, error)

	// The rest is for admins.
	Cluster(ctx context.Context, month string) (report.Cluster, error)
	Summary(ctx context.Context, days int) (report.Summary, error)
	Nodes(ctx context.Context) (Nodes, error)
	Outbox(ctx context.Context) ([]OutboxEntry, error)
}
