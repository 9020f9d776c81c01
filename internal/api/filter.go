package api

import (
	"fmt"
	"net/url"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

// Start returns when the list's period begins.
func (q ListQuery) Start(now time.Time) time.Time {
	if !q.Filter.Since.IsZero() {
		return q.Filter.Since
	}
	return now.AddDate(0, 0, -q.Days)
}

func addFilter(query url.Values, f job.Filter) {
	for _, state := range f.States {
		query.Add("state", string(state))
	}
	query["name"], query["account"] = f.Names, f.Accounts
	for name, at := range map[string]time.Time{"since": f.Since, "until": f.Until} {
		if !at.IsZero() {
			query.Set(name, at.Format(time.RFC3339))
		}
	}
}

// ReadFilter reads the parameters of a list of jobs.
func ReadFilter(query url.Values) (f job.Filter, err error) {
	f.Names, f.Accounts = query["name"], query["account"]
	for _, written := range query["state"] {
		state, err := job.ParseState(written)
		if err != nil {
			return f, err
		}
		f.States = append(f.States, state)
	}
	for name, at := range map[string]*time.Time{"since": &f.Since, "until": &f.Until} {
		if !query.Has(name) {
			continue
		}
		if *at, err = time.Parse(time.RFC3339, query.Get(name)); err != nil {
			return f, fmt.Errorf("%s must be a time such as 2026-03-04T09:00:00Z", name)
		}
	}
	return f, f.Check()
}

// Filtered returns a visitor that passes on only the jobs that a filter takes.
func Filtered(f job.Filter, visit func(profile.Entry) error) func(profile.Entry) error {
	takes := f.Matcher()
	return func(e profile.Entry) error {
		if !takes(&e.Job) {
			return nil
		}
		return visit(e)
	}
}
