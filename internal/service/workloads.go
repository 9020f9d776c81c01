package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/emit"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// maxWorkloads bounds how many of one user's are evaluated.
const maxWorkloads = 200

// Workloads returns a row for each, with its recommendation.
func (s Session) Workloads(ctx context.Context, q api.WorkloadsQuery) (api.Workloads, error) {
	all := api.Workloads{Workloads: []api.Workload{}}
	s, err := s.resolve(ctx)
	if err != nil {
		return all, err
	}
	users, err := s.usersAskedFor(ctx, q.User)
	if err != nil {
		return all, err
	}
	for _, user := range users {
		if err := s.addWorkloads(ctx, &all, user, q); err != nil {
			return all, err
		}
	}
	slices.SortStableFunc(all.Workloads, byWaste)
	return all, nil
}

func byWaste(a, b api.Workload) int {
	return cmp.Or(cmp.Compare(b.Waste, a.Waste), cmp.Compare(b.CoreHours, a.CoreHours), cmp.Compare(a.Name, b.Name))
}

// usersAskedFor has everyone in a file, unless one is named.
func (s Session) usersAskedFor(ctx context.Context, named string) (users []string, err error) {
	user, err := s.Owner(ctx, named)
	if err != nil || s.File == nil || named != "" || !s.caller.Admin {
		return []string{user}, err
	}
	err = s.pastOfAll().VisitJobs(ctx, store.JobQuery{Last: 1}, func(user string, _ []job.Job) error {
		users = append(users, user)
		return nil
	})
	return users, err
}

func (s Session) addWorkloads(ctx context.Context, all *api.Workloads, user string, q api.WorkloadsQuery) error {
	h, err := s.history(ctx, user)
	if err != nil {
		return err
	}
	history := h.with(nil)
	var since time.Time
	if s.File == nil {
		since = time.Now().AddDate(0, 0, -q.Days)
	}
	groups := slices.DeleteFunc(workload.List(history, since), func(g *workload.Group) bool {
		hasName := strings.Contains(strings.ToLower(g.Name()), strings.ToLower(q.Name))
		return !hasName || q.Kind != "" && q.Kind != g.Kind()
	})
	rows, err := s.evaluate(ctx, groups, history, q.Risk)
	for _, row := range rows {
		all.Workloads = append(all.Workloads, row.Workload)
	}
	all.More += len(groups) - len(rows)
	return err
}

// Evaluated is a workload with its recommendation.
type Evaluated struct {
	api.Workload
	// Last is its LastJob.
	Last job.Job
	// IsWorthChanging says that the recommendation is far enough from the request to be shown.
	IsWorthChanging bool

	group *workload.Group
}

// evaluate returns the costliest maxWorkloads of one user's groups, in that order.
func (s Session) evaluate(ctx context.Context, groups []*workload.Group, history []*job.Job, risk string) ([]Evaluated, error) {
	rows := make([]Evaluated, len(groups))
	for i, g := range groups {
		rows[i] = Evaluated{Workload: s.ofCluster(ctx, g.Last.Cluster).rowOf(g), Last: *g.Last, group: g}
	}
	slices.SortStableFunc(rows, func(a, b Evaluated) int { return byWaste(a.Workload, b.Workload) })
	rows = rows[:min(len(rows), maxWorkloads)]

	// The scheduler gets one wait for all the scripts.
	limited, cancel := context.WithTimeout(ctx, schedulerTimeout)
	defer cancel()
	scripts := s.scripts(limited)
	for i := range rows {
		row := &rows[i]
		policy, err := s.ofCluster(ctx, row.Last.Cluster).policy(ctx, risk)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if workload.HasRun(&row.Last) {
			r := advice.Evaluate(policy, workload.Among(row.Last, history), scripts)
			row.Recommended, row.Bundle = r.Recommended, r.Bundle
			row.Edits, row.Notes = r.Edits, r.Notes
			row.Rule = emit.RuleOf(row.group.Pipeline, &r)
			row.IsWorthChanging = r.IsWorthShowing() && r.HasChange()
		}
	}
	return rows, nil
}

func (s Session) rowOf(g *workload.Group) api.Workload {
	last := g.Last
	row := api.Workload{
		Name: g.Name(), Kind: g.Kind(), User: last.User, Cluster: last.Cluster, Runs: len(g.Jobs), States: map[job.State]int{}, LastJob: last.ID,
		Request: api.Request{Cores: last.CoresChosen(), Mem: last.Mem, Time: last.TimeLimit, GPUs: last.GPUs},
	}
	policy := s.Thresholds()
	for _, j := range g.Jobs {
		row.States[j.State]++
		row.CoreHours += float64(j.Cores) * float64(j.Elapsed.Value) / 3600
		row.Waste += policy.Waste(j)
		if j.End.After(row.LastEnd) {
			row.LastEnd = j.End
		}
	}
	return row
}
