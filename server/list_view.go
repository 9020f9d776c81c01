package server

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/store/index"
)

// listView is a page of jobs, with the form that picks them.
type listView struct {
	service.JobList
	// Form has the parameters, with a month as its first and last day.
	Form    url.Values
	Names   []nameGroup
	Problem string
	query   service.JobListQuery
}

func newListView(given url.Values, q service.JobListQuery, list service.JobList) listView {
	v := listView{JobList: list, Form: withoutEmpty(given), query: q}
	v.Form.Del("page")
	if v.Form.Has("month") && !q.Since.IsZero() && !q.Until.IsZero() {
		v.Form.Del("month")
		v.Form.Set("from", q.Since.Format(time.DateOnly))
		v.Form.Set("to", q.Until.Add(-time.Second).Format(time.DateOnly))
	}
	return v
}

func (v listView) title(caller string) string {
	title := "The jobs of " + text.Visible(v.User)
	switch {
	case v.User == caller:
		title = "All my jobs"
	case v.User == everyone && v.Form.Has("account"):
		title = "The jobs of account " + text.Visible(v.Form.Get("account"))
	case v.User == everyone:
		title = "Everyone’s jobs"
	}
	if v.Form.Has("node") {
		title += " on " + text.Visible(v.Form.Get("node"))
	}
	return title
}

// Link is the list's address without its prefix, with pairs of parameters and values changed.
func (v listView) Link(pairs ...string) string {
	values := maps.Clone(v.Form)
	for i := 0; i+1 < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return strings.TrimSuffix("/jobs?"+withoutEmpty(values).Encode(), "?")
}

// namedLink is a link, or an option of a form.
type namedLink struct {
	Label, Address string
	IsCurrent      bool
}

// Filters lists those that are set, each with the address of the list without it.
func (v listView) Filters() (links []namedLink) {
	for _, name := range strings.Fields("q name array state account node queue month from to since until") {
		if v.Form.Has(name) {
			label := strings.Replace(name, "array", "job", 1) + ": " + strings.Join(v.Form[name], ", ")
			links = append(links, namedLink{Label: strings.TrimPrefix(label, "q: "), Address: v.Link(name, "")})
		}
	}
	return links
}

// Hidden has the parameters that the form must keep, and has no field for.
func (v listView) Hidden() url.Values {
	hidden := url.Values{}
	for _, name := range strings.Fields("cluster name array since until") {
		hidden[name] = v.Form[name]
	}
	// Their fields have the first value.
	for _, name := range []string{"state", "account"} {
		hidden[name] = v.Form[name][min(1, len(v.Form[name])):]
	}
	return hidden
}

// options takes pairs of values and labels. It adds a chosen value that is not among them, or the form would drop it.
func (v listView) options(name string, pairs ...string) (options []namedLink) {
	chosen := v.Form.Get(name)
	if chosen != "" && !slices.Contains(pairs, chosen) {
		pairs = append(pairs, chosen, chosen)
	}
	for i := 0; i+1 < len(pairs); i += 2 {
		options = append(options, namedLink{Label: pairs[i+1], Address: pairs[i], IsCurrent: pairs[i] == chosen})
	}
	return options
}

// StateOptions are those of the form.
func (v listView) StateOptions() []namedLink {
	return v.options("state", "", "Any", "running", "Running", "pending", "Waiting", finished, "Finished", "completed", "Completed",
		"unsuccessful", "Failed in any way", "timeout", "Out of time", "out_of_memory", "Out of memory", "cancelled", "Cancelled")
}

// SortOptions are those of the form.
func (v listView) SortOptions() []namedLink {
	pairs := []string{"", "Newest", "waste", "Most waste", "core-hours", "Most core-hours", "gpu-hours", "Most GPU-hours",
		"elapsed", "Longest", "cores", "Most cores", "memory", "Most memory", "name", "Name"}
	if v.Currency != "" {
		pairs = append(pairs, "cost", "Highest cost")
	}
	if v.User == everyone {
		pairs = append(pairs, "user", "User")
	}
	return v.options("sort", pairs...)
}

// StateCounts lead to the part of the list in each state, the largest first.
func (v listView) StateCounts() (links []namedLink) {
	counts := v.Totals.States
	byCount := func(a, b job.State) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }
	for _, state := range slices.SortedFunc(maps.Keys(counts), byCount) {
		link := namedLink{Label: report.Figure(float64(counts[state])) + " " + stateWords(state)}
		if _, err := job.ParseState(string(state)); err == nil {
			link.Address = v.Link("state", string(state))
		}
		links = append(links, link)
	}
	return links
}

func stateWords(state job.State) string {
	if state == job.Pending {
		return "waiting"
	}
	return strings.ReplaceAll(string(state), "_", " ")
}

// HidesFinished reports whether the jobs that run or wait push the others out of sight.
func (v listView) HidesFinished() bool {
	const screenful = 10
	open := v.Totals.States[job.Running] + v.Totals.States[job.Pending]
	return open > screenful && open < v.Totals.Jobs
}

// Count is the number of jobs in words.
func (v listView) Count() string { return report.Count(v.Totals.Jobs, "job") }

// Sums says what all the list's jobs held, wasted and cost.
func (v listView) Sums() string {
	sums := "Held: " + report.Figure(v.Totals.CoreHours) + " core-hours"
	if v.Totals.GPUHours > 0 {
		sums += " and " + report.Figure(v.Totals.GPUHours) + " GPU-hours"
	}
	sums += ". Waste: " + report.Figure(v.Totals.Waste) + "."
	if v.Totals.Cost > 0 {
		sums += " Cost: " + report.Money(v.Totals.Cost, v.Currency) + "."
	}
	return sums
}

// listPlace is where a page lies in its list.
type listPlace struct {
	Range, Previous, Next string
	// IsCut says that more jobs follow than pages reach.
	IsCut bool
}

// Place has addresses without their prefix.
func (v listView) Place() listPlace {
	page := v.query.Skip/listPageLength + 1
	end := v.query.Skip + listPageLength
	var place listPlace
	if v.Totals.Jobs > listPageLength && len(v.Jobs) > 0 {
		place.Range = fmt.Sprintf("%s to %s of %s", report.Figure(float64(v.query.Skip+1)), report.Figure(float64(min(end, v.Totals.Jobs))), v.Count())
	}
	if page > 1 {
		lastPage := (v.Totals.Jobs-1)/listPageLength + 1
		place.Previous = v.Link("page", strconv.Itoa(min(page-1, lastPage)))
	}
	place.IsCut = end < v.Totals.Jobs && end >= service.MaxSkipped
	if end < v.Totals.Jobs && !place.IsCut {
		place.Next = v.Link("page", strconv.Itoa(page+1))
	}
	return place
}

// nameGroup is the users, accounts or nodes that a search has found.
type nameGroup struct {
	Heading string
	Links   []namedLink
	More    int
}

func nameGroups(links view, names index.Names) (groups []nameGroup) {
	const maxShown = 12
	add := func(heading string, names []string, address func(string) string) {
		group := nameGroup{Heading: heading, More: max(len(names)-maxShown, 0)}
		for _, name := range names[:len(names)-group.More] {
			group.Links = append(group.Links, namedLink{Label: name, Address: address(name)})
		}
		if len(names) > 0 {
			groups = append(groups, group)
		}
	}
	add("Users", names.Users, links.User)
	add("Accounts", names.Accounts, links.Account)
	add("Nodes", names.Nodes, func(node string) string { return links.Among("node", node) })
	return groups
}
