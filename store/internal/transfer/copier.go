package transfer

import (
	"context"
	"errors"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// BatchSize is how many records go in one write.
const BatchSize = 5000

// Copier writes what a source reads out.
type Copier struct {
	To   Store
	Jobs int
}

// State takes the monitor's state beside what else a batch holds, and the mail in its order.
func (c *Copier) State(ctx context.Context, b store.Batch, state store.State, mail []store.Message) error {
	b.Watches, b.Marks, b.Restarts, b.Waiting = store.ChangesOf(state.Watches), store.ChangesOf(state.Marks), store.ChangesOf(state.Restarts), store.ChangesOf(state.Waiting)
	for i, m := range mail {
		// A batch queues its messages by id.
		if i > 0 && m.ID < mail[i-1].ID {
			if err := c.To.Apply(ctx, b); err != nil {
				return err
			}
			b = store.Batch{}
		}
		b.Outbox.Put(m.ID, m)
	}
	return c.To.Apply(ctx, b)
}

// Observations takes the nodes, the prior, and the timelines of jobs.
func (c *Copier) Observations(ctx context.Context, from store.Store, jobs []string) error {
	nodes, nodesErr := from.Nodes(ctx)
	prior, priorErr := from.Prior(ctx)
	if err := errors.Join(nodesErr, priorErr); err != nil {
		return err
	}
	b := store.Batch{Nodes: store.ChangesOf(nodes)}
	if !prior.At.IsZero() || len(prior.Rates) > 0 {
		b.Prior = &prior
	}
	const jobsAtOnce = 200
	for ids := range slices.Chunk(jobs, jobsAtOnce) {
		found, err := from.Timelines(ctx, ids)
		var timelines []job.Timeline
		for _, id := range ids {
			timelines = append(timelines, found[id]...)
		}
		if err == nil {
			err = c.To.Apply(ctx, store.Batch{Timelines: timelines})
		}
		if err != nil {
			return err
		}
	}
	return c.To.Apply(ctx, b)
}

// History lists the scripts after the jobs, so that a job which arrives meanwhile has its own.
func (c *Copier) History(ctx context.Context, from store.History, scriptIDs func(context.Context) ([]string, error)) error {
	var pending []job.Job
	flush := func() error {
		added, err := c.To.WriteJobs(ctx, pending, nil, true)
		c.Jobs += added
		pending = pending[:0]
		return err
	}
	err := from.VisitJobs(ctx, store.JobQuery{}, func(_ string, jobs []job.Job) error {
		for _, j := range jobs {
			pending = append(pending, j)
			if len(pending) == BatchSize {
				if err := flush(); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	all, err := scriptIDs(ctx)
	if err != nil {
		return err
	}
	return c.scripts(ctx, from, all)
}

func (c *Copier) scripts(ctx context.Context, from store.History, all []string) (err error) {
	const scriptsAtOnce = 200
	for ids := range slices.Chunk(all, scriptsAtOnce) {
		scripts := map[string]string{}
		for _, id := range ids {
			if scripts[id], err = from.Script(ctx, id); err != nil {
				return err
			}
		}
		if _, err := c.To.AddJobs(ctx, nil, scripts); err != nil {
			return err
		}
	}
	return nil
}
