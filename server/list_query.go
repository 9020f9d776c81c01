package server

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/service"
	"jobcoach/store/index"
)

// finished is the value of the parameter state for every job that neither runs nor waits.
const finished = "finished"

// readListQuery reads the parameters that the page and the API share. A form sends its empty fields too.
func readListQuery(given url.Values, now time.Time) (q service.JobListQuery, err error) {
	values := withoutEmpty(given)
	values["state"] = slices.DeleteFunc(values["state"], func(state string) bool { return state == finished })
	q.EndedOnly = slices.Contains(given["state"], finished)
	if q.Filter, err = api.ReadFilter(values); err != nil {
		return q, err
	}
	q.User, q.Text, q.ID = values.Get("user"), values.Get("q"), values.Get("array")
	q.Node, q.Queue = values.Get("node"), values.Get("queue")
	q.Order, q.Reverse = index.Order(values.Get("sort")), values.Get("reverse") == "true"
	if values.Has("month") {
		month, err := report.ParsePeriod(values.Get("month"), now)
		if err != nil {
			return q, fmt.Errorf("month: %w", err)
		}
		q.Since, q.Until = month.From, month.To
	}
	for _, name := range []string{"from", "to"} {
		if !values.Has(name) {
			continue
		}
		date, err := report.ParseDate(values.Get(name), now)
		switch {
		case err != nil:
			return q, fmt.Errorf("%s: %w", name, err)
		case name == "from":
			q.Since = date.From
		default:
			q.Until = date.To
		}
	}
	return q, nil
}

func withoutEmpty(given url.Values) url.Values {
	values := url.Values{}
	for name, list := range given {
		for _, value := range list {
			value = strings.TrimSpace(value)
			if value != "" {
				values.Add(name, value)
			}
		}
	}
	return values
}
