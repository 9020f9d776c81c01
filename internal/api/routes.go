package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/submit/hint"
)

var _ Service = Client{}

func get[T any](ctx context.Context, c Client, route string, query url.Values) (reply T, err error) {
	if len(query) > 0 {
		route += "?" + query.Encode()
	}
	err = c.Call(ctx, http.MethodGet, route, nil, &reply)
	return reply, err
}

func send[T any](ctx context.Context, c Client, method, route string, body any) (reply T, err error) {
	err = c.Call(ctx, method, route, body, &reply)
	return reply, err
}

func jobRoute(id, part string) string { return "/jobs/" + url.PathEscape(id) + part }

// ListJobs reads every page before it visits a job.
func (c Client) ListJobs(ctx context.Context, q ListQuery, visit func(profile.Entry) error) error {
	jobs, err := c.jobs(ctx, q)
	if err != nil && !errors.Is(err, errLongList) {
		return err
	}
	return cmp.Or(visitAll(Merge(jobs, nil, jobOfEntry), Filtered(q.Filter, visit)), err)
}

// maxListed holds the largest array.
const maxListed = 120_000

var errLongList = fmt.Errorf("only the last %d jobs are listed; choose a shorter period or a filter", maxListed)

// jobs returns the last jobs, oldest first. With errLongList it returns those that fit.
func (c Client) jobs(ctx context.Context, q ListQuery) (jobs []profile.Entry, cut error) {
	query := url.Values{"limit": {strconv.Itoa(LongestPage)}}
	if q.Filter.Since.IsZero() {
		query.Set("days", strconv.Itoa(q.Days))
	}
	addFilter(query, q.Filter)
	if !q.All {
		query.Set("user", cmp.Or(q.User, Self))
	}
	for more := true; more; {
		if len(jobs) >= maxListed {
			cut = errLongList
			break
		}
		page, err := get[JobsPage](ctx, c, "/jobs", query)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, page.Jobs...)
		query.Set("cursor", page.Next)
		more = page.Next != ""
	}
	slices.Reverse(jobs)
	return jobs, cut
}

func visitAll(jobs []profile.Entry, visit func(profile.Entry) error) error {
	for _, j := range jobs {
		if err := visit(j); err != nil {
			return err
		}
	}
	return nil
}

// JobDetails implements Service.
func (c Client) JobDetails(ctx context.Context, id string) (JobDetails, error) {
	return get[JobDetails](ctx, c, jobRoute(id, "/details"), nil)
}

// JobWithTasks implements Service.
func (c Client) JobWithTasks(ctx context.Context, id string) (JobDetails, error) {
	return get[JobDetails](ctx, c, jobRoute(id, "/details"), url.Values{"tasks": {"true"}})
}

// Why implements Service.
func (c Client) Why(ctx context.Context, id string) (Why, error) {
	return get[Why](ctx, c, jobRoute(id, "/why"), nil)
}

// Answer implements Service.
func (c Client) Answer(ctx context.Context, id string, answer job.Answer) ([]string, error) {
	reply, err := send[struct{ Jobs []string }](ctx, c, http.MethodPost, jobRoute(id, "/answer"), map[string]job.Answer{"answer": answer})
	return reply.Jobs, err
}

// Mean implements Service.
func (c Client) Mean(ctx context.Context, id string, of Resource) (Mean, error) {
	return get[Mean](ctx, c, jobRoute(id, "/mean"), url.Values{"of": {string(of)}})
}

// Predict implements Service.
func (c Client) Predict(ctx context.Context, q PredictRequest) (advice.Forecast, error) {
	return send[advice.Forecast](ctx, c, http.MethodPost, "/predict", q)
}

// Month implements Service.
func (c Client) Month(ctx context.Context, user, month, risk string) (report.Month, error) {
	return get[report.Month](ctx, c, "/report", url.Values{"user": {user}, "month": {month}, "risk": {risk}})
}

// Hints implements Service.
func (c Client) Hints(ctx context.Context) (hint.Summary, error) {
	return get[hint.Summary](ctx, c, "/hints", nil)
}

// Cluster implements Service.
func (c Client) Cluster(ctx context.Context, month string) (report.Cluster, error) {
	return get[report.Cluster](ctx, c, "/cluster/report", url.Values{"month": {month}})
}

// Summary implements Service.
func (c Client) Summary(ctx context.Context, days int) (report.Summary, error) {
	return get[report.Summary](ctx, c, "/cluster/summary", url.Values{"days": {strconv.Itoa(days)}})
}

// Nodes implements Service.
func (c Client) Nodes(ctx context.Context) (Nodes, error) { return get[Nodes](ctx, c, "/nodes", nil) }

// Outbox implements Service.
func (c Client) Outbox(ctx context.Context) ([]OutboxEntry, error) {
	type outboxPage struct {
		Messages []OutboxEntry
		Next     string
	}
	all := []OutboxEntry{}
	query := url.Values{"limit": {strconv.Itoa(LongestPage)}}
	for {
		page, err := get[outboxPage](ctx, c, "/cluster/outbox", query)
		all = append(all, page.Messages...)
		if err != nil || page.Next == "" {
			return all, err
		}
		query.Set("cursor", page.Next)
	}
}

// ChooseMail changes what is set in a choice, if anything, and returns the caller's whole choice.
func (c Client) ChooseMail(ctx context.Context, change MailChoice) (MailChoice, error) {
	if change == (MailChoice{}) {
		return get[MailChoice](ctx, c, "/mail", nil)
	}
	return send[MailChoice](ctx, c, http.MethodPut, "/mail", change)
}

// Login returns a link that signs the caller in to the pages.
func (c Client) Login(ctx context.Context) (string, error) {
	link, err := send[struct{ URL string }](ctx, c, http.MethodPost, "/login", nil)
	return link.URL, err
}
