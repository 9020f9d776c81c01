package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

func readSecret(key, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	secret, err := text.ReadToken(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	return secret, nil
}

func clientOf(settings config.Config) (c api.Client, err error) {
	c = api.Client{URL: settings.Server.URL, Token: os.Getenv("JOBCOACH_TOKEN"), Munge: auth.Munge(settings.Server.MungeSocket)}
	if c.Token == "" {
		c.Token, err = readSecret("server.token_file", settings.Server.TokenFile)
	}
	return c, err
}

func call(ctx context.Context, settings config.Config, method, route string, body, reply any) error {
	c, err := clientOf(settings)
	if err != nil {
		return err
	}
	return c.Call(ctx, method, route, body, reply)
}

// served reports whether a server is set and has answered. If not, the command goes on
// as it would without one. A body of nil makes it a GET.
func (a *cli) served(ctx context.Context, settings config.Config, route string, body, reply any) bool {
	if settings.Server.URL == "" {
		return false
	}
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	err := call(ctx, settings, method, route, body, reply)
	// What the server does not show to this user, the scheduler still may.
	refusal, _ := errors.AsType[api.Refusal](err)
	if isHidden := refusal.Code == "not_found" || refusal.Code == "forbidden"; err != nil && (!isHidden || scheduler.Installed() == "") {
		a.warn(fmt.Errorf("going on without the server: %w", err))
	}
	return err == nil
}

func jobRoute(id, part string) string { return "/jobs/" + url.PathEscape(id) + part }

// servedJobs returns up to so many of the last jobs, oldest first.
func (a *cli) servedJobs(ctx context.Context, settings config.Config, query url.Values, most int) (jobs []job.Job, ok bool) {
	query.Set("limit", strconv.Itoa(service.LongestPage))
	for more := true; more && len(jobs) < most; {
		var page service.JobsPage
		if !a.served(ctx, settings, "/jobs?"+query.Encode(), nil, &page) {
			return nil, false
		}
		for _, entry := range page.Jobs {
			jobs = append(jobs, entry.Job)
		}
		query.Set("cursor", page.Next)
		more = page.Next != ""
	}
	slices.Reverse(jobs)
	return jobs, true
}
