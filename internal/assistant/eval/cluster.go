// Package eval scores the assistant on a made-up cluster, against answers that are
// worked out from that cluster's records.
package eval

import (
	"context"
	"embed"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"jobcoach/internal/assistant/docsearch"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// Cluster is what an assistant under test answers from.
type Cluster struct {
	service *service.Service
	pages   *docsearch.Index
	now     time.Time
	db      io.Closer
}

//go:embed pages
var sitePages embed.FS

// NewCluster has the jobs of the two weeks before now. The caller closes it.
func NewCluster(ctx context.Context, now time.Time) (*Cluster, error) {
	index, err := openPages()
	if err != nil {
		return nil, err
	}
	db, err := backend.NewMemory(ctx, store.State{})
	if err != nil {
		return nil, err
	}
	now = now.Truncate(time.Second)
	var jobs fakeScheduler
	for _, r := range records {
		jobs = append(jobs, r.job(now))
	}
	if err := jobs.fill(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Cluster{&service.Service{Store: db, Live: jobs, Scheduler: directive.Slurm, Site: limits}, index, now, db}, nil
}

// Close drops the cluster's store.
func (c *Cluster) Close() error { return c.db.Close() }

func openPages() (*docsearch.Index, error) {
	folder, err := os.MkdirTemp("", "jobcoach-eval")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, sitePages); err != nil {
		return nil, err
	}
	index, skipped, err := docsearch.Open(folder+"/pages", "https://docs.example.edu/")
	return index, errors.Join(append(skipped, err)...)
}

// fakeScheduler holds a job for each of records, and answers as their scheduler.
type fakeScheduler []job.Job

func (m fakeScheduler) fill(ctx context.Context, db store.Store) error {
	var b store.Batch
	var ended []job.Job
	scripts := map[string]string{}
	for i, j := range m {
		source := records[i].script()
		parsed, err := script.OfJob(job.Detail{Script: source})
		if err != nil {
			return err
		}
		if j.State == job.Running {
			store.RunningJobs.Put(&b, j.User, []job.Job{j})
		} else if !j.End.IsZero() {
			j.Work = parsed.Work()
			j.Script = store.ScriptID(source)
			ended = append(ended, j)
			scripts[j.Script] = source
		}
		if j.State == requeued {
			j.State = job.Running
			j.End = time.Time{}
			b.Log = append(b.Log, job.Alert{
				Advice: job.Advice{Kind: job.CPUStop, SuggestedCores: recordOf(j.ID).cores}, At: m[i].End, Job: j, Action: job.Resize,
			})
		}
	}
	_, err := db.AddJobs(ctx, ended, scripts)
	return errors.Join(err, db.Apply(ctx, b))
}

func (m fakeScheduler) Jobs(_ context.Context, q scheduler.Query) (listing scheduler.Listing, _ error) {
	for _, j := range m {
		inPeriod := j.End.IsZero() && !q.Ended || j.End.After(q.Since)
		isOfUser := q.User == "" || q.User == j.User
		if slices.Contains(q.IDs, j.ID) || len(q.IDs) == 0 && isOfUser && inPeriod {
			listing.Jobs = append(listing.Jobs, j)
		}
	}
	return listing, nil
}

func (m fakeScheduler) Wait(_ context.Context, id string) (scheduler.Wait, error) {
	for _, j := range m {
		if j.ID == id && j.State == job.Pending {
			return scheduler.Wait{Dialect: directive.Slurm, Job: j, Target: id, Shape: shapeOf(j), Ahead: job.Some(17), Queue: limits().Limits.Queues[j.Queue]}, nil
		}
	}
	return scheduler.Wait{}, scheduler.ErrUnknownJob
}

func shapeOf(j job.Job) job.Shape {
	return job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: j.Cores, MemPerNode: j.Mem}
}

func (fakeScheduler) Detail(_ context.Context, j job.Job) (job.Detail, error) {
	return job.Detail{Script: recordOf(j.ID).script(), Scheduler: string(directive.Slurm), Shape: shapeOf(j)}, nil
}

func (fakeScheduler) LongestQuery() time.Duration { return 365 * day }

func (fakeScheduler) Answer(context.Context, job.Job, job.Answer, string) error {
	return errors.New("a made-up job cannot be changed")
}

func (fakeScheduler) Snapshot(context.Context) (scheduler.Snapshot, error) {
	return scheduler.Snapshot{}, errors.New("the made-up cluster has no live nodes")
}
