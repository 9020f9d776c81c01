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
	type listed struct {
		api.Workload
		group *workload.Group
	}
	var rows []listed
	for _, g := range workload.List(history, since) {
		hasName := strings.Contains(strings.ToLower(g.Name()), strings.ToLower(q.Name))
		if hasName && (q.Kind == "" || q.Kind == g.Kind()) {
			rows = append(rows, listed{s.ofCluster(ctx, g.Last.Cluster).rowOf(g), g})
		}
	}
	slices.SortStableFunc(rows, func(a, b listed) int { return byWaste(a.Workload, b.Workload) })
	all.More += max(len(rows)-maxWorkloads, 0)

	// The scheduler gets one wait for all the scripts.
	limited, cancel := context.WithTimeout(ctx, schedulerTimeout)
	defer cancel()
	scripts := s.scripts(limited)
	for _, row := range rows[:min(len(rows), maxWorkloads)] {
		last := row.group.Last
		policy, err := s.ofCluster(ctx, last.Cluster).policy(ctx, q.Risk)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if workload.HasRun(last) {
			r := advice.Evaluate(policy, workload.Among(*last, history), scripts)
			row.Recommended, row.Bundle = r.Recommended, r.Bundle
			row.Edits, row.Notes = r.Edits, r.Notes
			row.Rule = emit.RuleOf(row.group.Pipeline, &r)
		}
		all.Workloads = append(all.Workloads, row.Workload)
	}
	return nil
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
