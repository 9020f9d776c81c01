package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/store/index"
)

// Everyone is the user of a list of all the jobs that the caller may see.
const Everyone = "*"

// MaxSkipped is how deep the pages of a list go. An export has every job.
const MaxSkipped = 10_000

// JobListQuery picks from all jobs, of any age.
type JobListQuery struct {
	// Query's Within is set by the service.
	index.Query
	// User is "" for the caller. Another, or Everyone, is for admins, and for a leader with one of Accounts.
	// Across users, a single account includes those below it, as its report does.
	User string
	// EndedOnly leaves out the jobs that run or wait.
	EndedOnly   bool
	Skip, Limit int
}

// JobList is a page of a list, with the totals of all of it.
type JobList struct {
	// User is a name, or Everyone.
	User     string
	Jobs     []Ranked
	Totals   index.Totals
	Currency string
	// Notes say what the list may lack.
	Notes []string
}

// FindJobs returns a page of jobs. Those that run or wait come first.
func (s Session) FindJobs(ctx context.Context, q JobListQuery) (JobList, error) {
	l, err := s.openList(ctx, q)
	if err != nil {
		return JobList{}, err
	}
	return l.page(ctx)
}

// WastefulJobs returns the finished jobs of a period that wasted most. The user may be Everyone, and the account "".
func (s Session) WastefulJobs(ctx context.Context, user, account string, p report.Period, limit int) (JobList, error) {
	filter := job.Filter{Since: p.From, Until: p.To}
	if account != "" {
		filter.Accounts = []string{account}
	}
	list, err := s.FindJobs(ctx, JobListQuery{Query: index.Query{Filter: filter, Order: index.Waste}, User: user, EndedOnly: true, Limit: limit})
	list.Jobs = slices.DeleteFunc(list.Jobs, func(r Ranked) bool { return r.Waste.Value <= 0 })
	return list, err
}

// ExportJobs visits every job of a list, in its order.
func (s Session) ExportJobs(ctx context.Context, q JobListQuery, visit func(profile.Entry) error) error {
	l, err := s.openList(ctx, q)
	if err != nil {
		return err
	}
	return l.snapshot.Each(ctx, l.query.Query, func(jobs []job.Job) error {
		for _, j := range jobs {
			if err := visit(l.entryOf(j)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (q JobListQuery) check() error {
	const maxLength = 256
	switch {
	case max(len(q.Text), len(q.ID), len(q.Node), len(q.Queue), len(q.User)) > maxLength:
		return fmt.Errorf("a search, id, user, node or queue may be %d bytes long", maxLength)
	case q.Order != "" && !slices.Contains(index.Orders, q.Order):
		return fmt.Errorf("a list cannot be sorted by %q; use one of %v", text.Clip(string(q.Order), 40), index.Orders)
	case q.Skip < 0 || q.Limit < 0 || q.Skip >= MaxSkipped:
		return fmt.Errorf("pages reach the first %s; narrow the list, reverse it, or export it", report.Count(MaxSkipped, "job"))
	}
	return q.Check()
}

// openedList is a query that the caller may put, with the jobs that it picks from.
type openedList struct {
	session  Session
	query    JobListQuery
	policy   advice.Policy
	snapshot *index.Snapshot
	notes    []string
}

func (s Session) openList(ctx context.Context, q JobListQuery) (*openedList, error) {
	if err := q.check(); err != nil {
		return nil, invalid("%v", err)
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return nil, err
	}
	if q, err = s.limitList(ctx, q); err != nil {
		return nil, err
	}
	l := &openedList{session: s, query: q, policy: s.listPolicy(ctx)}
	user := q.User
	if user == Everyone {
		user = ""
	}
	if l.snapshot, err = s.jobIndex().Snapshot(ctx, user, measureOf(l.policy)); err != nil {
		return nil, err
	}
	isOpenState := func(state job.State) bool {
		return state == job.Running || state == job.Pending || state == "suspended"
	}
	if q.EndedOnly || len(q.States) > 0 && !slices.ContainsFunc(q.States, isOpenState) {
		return l, nil
	}
	return l, l.addOpenJobs(ctx, user)
}

// limitList decides whose jobs a caller gets.
func (s Session) limitList(ctx context.Context, q JobListQuery) (JobListQuery, error) {
	q.Within = func(cluster, _ string) bool { return s.filter.Takes(cluster) }
	user, refusal := s.subject(q.User)
	q.User = user
	isOfGroup := len(q.Accounts) == 1 && (user == Everyone || refusal != nil)
	if !isOfGroup {
		return q, refusal
	}
	view, err := s.viewForList(ctx, q.Accounts[0])
	if errors.Is(err, ErrForbidden) {
		return q, kindError{ErrForbidden, errors.New("other users' jobs are for admins, and for the leaders of their account")}
	} else if err != nil {
		return q, err
	}
	q.Accounts = nil
	q.Within = func(cluster, account string) bool {
		return s.filter.Takes(cluster) && view.includes(&job.Job{Cluster: cluster, Account: account})
	}
	return q, nil
}

// viewForList spares an admin the scheduler's accounting at each click. A leader's right is looked up afresh.
func (s Session) viewForList(ctx context.Context, name string) (*accountView, error) {
	if !s.caller.Admin {
		return s.viewAccount(ctx, name)
	}
	known, err := s.lists.accounts.get(ctx, "", func(ctx context.Context) (*accountView, error) { return s.viewAccount(ctx, name) })
	if err != nil {
		return nil, cmp.Or(ctx.Err(), schedulerError(err))
	}
	view := &accountView{session: s, name: name, tree: known.tree, seesAll: true, verdicts: map[[2]string]bool{}}
	if lower := strings.ToLower(name); view.exists(lower) {
		view.name = lower
	}
	return view, nil
}

func (l *openedList) page(ctx context.Context) (JobList, error) {
	jobs, totals, err := l.snapshot.Page(ctx, l.query.Query, l.query.Skip, l.query.Limit)
	list := JobList{User: l.query.User, Totals: totals, Currency: l.policy.Prices.CurrencyName(), Notes: l.notes}
	l.session.several = l.session.several || len(clustersOf(jobs)) > 1
	for i := range jobs {
		waste := l.policy.Waste(&jobs[i])
		isKnown := waste > 0 || measure.ShowsCores(&jobs[i])
		list.Jobs = append(list.Jobs, Ranked{Entry: l.entryOf(jobs[i]), Waste: job.Maybe[float64]{Value: waste, Known: isKnown}})
	}
	return list, err
}

// entryOf gives a leader the figures of another user's job, and nothing from its script or logs.
func (l *openedList) entryOf(j job.Job) profile.Entry {
	entry := profile.Labelled(l.policy, j)
	entry.SeveralClusters = l.session.several
	if !l.session.maySee(j) {
		entry.Work = j.Pipeline().Work()
		entry.Script, entry.Failure, entry.Profile = "", nil, nil
	}
	return entry
}

// KeepIndex reads the past jobs, and then each change, until ctx ends. Without it, lists do so when they are asked for.
func (s *Service) KeepIndex(ctx context.Context) {
	const interval = 2 * time.Second
	for ctx.Err() == nil {
		// A list reports a store that fails, and so does the monitor.
		_, _ = s.jobIndex().Snapshot(ctx, "", measureOf(s.listPolicy(ctx)))
		select {
		case <-ctx.Done():
		case <-time.After(interval):
		}
	}
}
