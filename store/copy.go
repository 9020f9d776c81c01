package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jobcoach/internal/job"
)

// ErrIncomplete refuses a store that a copy or a restore has not finished filling.
var ErrIncomplete = errors.New("a copy or restore into it is under way or was cut short; repeat that jobcoach copy-store or jobcoach restore")

// whole is a store that can be read out and filled entirely, as all that Open returns can.
type whole interface {
	Store
	isEmpty(ctx context.Context) (bool, error)
	isIncomplete(ctx context.Context) (bool, error)
	markIncomplete(ctx context.Context, isIncomplete bool) error
	clear(ctx context.Context) error
	copyTo(ctx context.Context, c *copier) error
	addJobs(ctx context.Context, jobs []job.Job, scripts map[string]string, verbatim bool) (added int, err error)
}

// Copy fills an empty store with all that another holds, and returns how many past jobs
// that is. The source may be in use: its journal, marks, mail and log are those of one instant.
// A target that an earlier copy left incomplete counts as empty.
func Copy(ctx context.Context, from, to Store) (jobs int, err error) {
	source, canRead := from.(whole)
	target, canWrite := to.(whole)
	if !canRead || !canWrite {
		return 0, errors.New("only a file or a Redis database can be copied")
	}
	if err := RequireDurable(ctx, to); err != nil {
		return 0, err
	}
	ctx, release, err := lockBriefly(ctx, to)
	if err != nil {
		return 0, fmt.Errorf("the target: %w", err)
	}
	defer release()
	isEmpty, emptyErr := target.isEmpty(ctx)
	isIncomplete, incompleteErr := target.isIncomplete(ctx)
	if err := errors.Join(emptyErr, incompleteErr); err != nil {
		return 0, err
	}
	if !isEmpty && !isIncomplete {
		return 0, errors.New("the target is not empty; name a new file, or a Redis database without jobcoach's keys")
	}
	return overwrite(ctx, source, target)
}

// lockBriefly keeps monitors from making a pass on half a store.
func lockBriefly(ctx context.Context, s Store) (bound context.Context, release func(), err error) {
	briefly, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lease, err := s.Lock(briefly)
	lease.isCopy = true
	return lease.Bind(ctx), lease.Release, err
}

// overwrite marks the target first, so that however it ends, half a copy never opens.
func overwrite(ctx context.Context, source, target whole) (jobs int, err error) {
	if err := target.markIncomplete(ctx, true); err != nil {
		return 0, err
	}
	c := &copier{to: target}
	err = target.clear(ctx)
	if err == nil {
		err = source.copyTo(ctx, c)
	}
	if err != nil {
		return 0, fmt.Errorf("the copy is incomplete, and will not open until it is repeated: %w", err)
	}
	return c.jobs, target.markIncomplete(ctx, false)
}

// Backup copies a store to a new SQLite file, which appears only once it is complete.
func Backup(ctx context.Context, from Store, path string) (jobs int, err error) {
	source, canRead := from.(whole)
	if !canRead {
		return 0, errors.New("only a file or a Redis database can be copied")
	}
	errExists := fmt.Errorf("%s exists, and a backup never overwrites; name a new file", path)
	if exists(path) {
		return 0, errExists
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), ".jobcoach-backup-")
	if err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, "draft.db")
	to, err := openFile(ctx, draft, openOptions{})
	if err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, err)
	}
	c := &copier{to: to}
	err = source.copyTo(ctx, c)
	if err == nil {
		err = to.setCondition(ctx, conditionBackup)
	}
	if err := errors.Join(err, to.closeAsOneFile(context.WithoutCancel(ctx))); err != nil {
		return 0, fmt.Errorf("no backup was written: %w", err)
	}
	// Unlike a rename, a link fails if the name was taken meanwhile.
	if err = os.Link(draft, path); errors.Is(err, fs.ErrExist) {
		return 0, errExists
	} else if err != nil {
		return 0, err
	}
	return c.jobs, syncFolderOf(path)
}

// copyAtOnce is how many records go in one write.
const copyAtOnce = 5000

// copier writes what a source reads out.
type copier struct {
	to   whole
	jobs int
}

// state takes the monitor's state beside what else a batch holds, and the mail in its order.
func (c *copier) state(ctx context.Context, b Batch, state State, mail []Message) error {
	b.Watches, b.Marks, b.Restarts, b.Waiting = puts(state.Watches), puts(state.Marks), puts(state.Restarts), puts(state.Waiting)
	for i, m := range mail {
		// A batch queues its messages by id.
		if i > 0 && m.ID < mail[i-1].ID {
			if err := c.to.Apply(ctx, b); err != nil {
				return err
			}
			b = Batch{}
		}
		b.Outbox.Put(m.ID, m)
	}
	return c.to.Apply(ctx, b)
}

func shelve(b *Batch, bucket, key string, record json.RawMessage) {
	b.bucket(bucket).Records.Put(key, record)
}

// observations takes the nodes, the prior, and the timelines of jobs.
func (c *copier) observations(ctx context.Context, from Store, jobs []string) error {
	nodes, nodesErr := from.Nodes(ctx)
	prior, priorErr := from.Prior(ctx)
	if err := errors.Join(nodesErr, priorErr); err != nil {
		return err
	}
	b := Batch{Nodes: puts(nodes)}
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
			err = c.to.Apply(ctx, Batch{Timelines: timelines})
		}
		if err != nil {
			return err
		}
	}
	return c.to.Apply(ctx, b)
}

// history lists the scripts after the jobs, so that a job which arrives meanwhile has its own.
func (c *copier) history(ctx context.Context, from History, scriptIDs func(context.Context) ([]string, error)) error {
	var pending []job.Job
	flush := func() error {
		added, err := c.to.addJobs(ctx, pending, nil, true)
		c.jobs += added
		pending = pending[:0]
		return err
	}
	err := from.VisitJobs(ctx, JobQuery{}, func(_ string, jobs []job.Job) error {
		for _, j := range jobs {
			pending = append(pending, j)
			if len(pending) == copyAtOnce {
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

func (c *copier) scripts(ctx context.Context, from History, all []string) (err error) {
	const scriptsAtOnce = 200
	for ids := range slices.Chunk(all, scriptsAtOnce) {
		scripts := map[string]string{}
		for _, id := range ids {
			if scripts[id], err = from.Script(ctx, id); err != nil {
				return err
			}
		}
		if _, err := c.to.AddJobs(ctx, nil, scripts); err != nil {
			return err
		}
	}
	return nil
}
