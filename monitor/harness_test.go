package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// fakeJob is a job on the fake cluster, which uses load cores while it runs.
type fakeJob struct {
	scheduler.Status
	load       float64
	unmeasured bool
	script     string
	stops      int
}

// cluster behaves as a scheduler does in a restart. Its fault hook may fail a
// call before or after it takes effect.
type cluster struct {
	jobs  []*fakeJob
	byID  map[string]*fakeJob
	nodes map[string]scheduler.Node
	fault func(call string, done bool) error
}

func (c *cluster) call(name string, effect func()) error {
	if c.fault != nil {
		if err := c.fault(name, false); err != nil {
			return err
		}
	}
	effect()
	if c.fault != nil {
		return c.fault(name, true)
	}
	return nil
}

func (c *cluster) find(id string) *fakeJob { return c.byID[id] }

func (c *cluster) list(call string, wanted func(job.State) bool) (listing scheduler.Listing, err error) {
	err = c.call(call, func() {
		for _, j := range c.jobs {
			seen := j.Job
			if wanted(j.State) {
				seen.CPU.Known = !j.unmeasured
				listing.Jobs = append(listing.Jobs, seen)
			}
		}
	})
	if err != nil {
		return scheduler.Listing{}, err
	}
	return listing, nil
}

func (c *cluster) Running(context.Context) (scheduler.Listing, error) {
	return c.list("running", func(s job.State) bool { return s == job.Running })
}

func (c *cluster) Finished(context.Context, time.Time, time.Time) (scheduler.Listing, error) {
	return c.list("finished", job.State.Ended)
}

func (c *cluster) Stuck(context.Context) (scheduler.Listing, error) {
	listing, err := c.list("stuck", func(s job.State) bool { return s == job.Pending })
	listing.Jobs = slices.DeleteFunc(listing.Jobs, func(j job.Job) bool { return !j.Stuck })
	return listing, err
}

func (c *cluster) Nodes(context.Context) (map[string]scheduler.Node, error) { return c.nodes, nil }

func (c *cluster) Cancel(_ context.Context, target job.Job) error {
	return c.call("cancel", func() { c.find(target.ID).State = job.Cancelled })
}

func (c *cluster) Measure(_ context.Context, jobs []job.Job) scheduler.Listing {
	return scheduler.Listing{Jobs: jobs}
}

func (c *cluster) Detail(_ context.Context, j job.Job) (d job.Detail, err error) {
	err = c.call("detail", func() { d = job.Detail{Script: c.find(j.ID).script, Shape: c.find(j.ID).Shape} })
	return d, err
}

func (c *cluster) Status(_ context.Context, j job.Job) (s scheduler.Status, err error) {
	err = c.call("status", func() {
		s = c.find(j.ID).Status
		s.CPU.Known = !c.find(j.ID).unmeasured
	})
	return s, err
}

func (c *cluster) SaveOutput(context.Context, job.Job, job.SavedOutput) (job.SavedOutput, error) {
	return job.SavedOutput{Left: "log"}, c.call("save", func() {})
}

func (c *cluster) Stop(_ context.Context, target job.Job) error {
	return c.call("stop", func() {
		if j := c.find(target.ID); j.State == job.Running && !j.NoRerun || target.State == job.Failed {
			j.Terminated = false
			j.State, j.Held, j.HeldByStop, j.Restarts, j.stops = job.Pending, true, true, j.Restarts+1, j.stops+1
		}
	})
}

func (c *cluster) Reshape(_ context.Context, target job.Job, to job.Shape, _ job.SavedOutput) error {
	return c.call("reshape", func() {
		if j := c.find(target.ID); j.State == job.Pending {
			j.Shape, j.Cores, j.Mem, j.Impossible = to, to.Cores(), to.Mem(), false
		}
	})
}

func (c *cluster) Release(_ context.Context, target job.Job) error {
	return c.call("release", func() { j := c.find(target.ID); j.Held, j.HeldByStop, j.LaunchFailed = false, false, false })
}

// site is a monitor on a fake cluster, with a clock that the test moves.
type site struct {
	*Monitor
	cluster
	t        testing.TB
	now      time.Time
	alerts   []job.Alert
	problems []error
	mails    []store.Message
	mailDown bool
}

var errInjected = errors.New("injected fault")

func newSite(t testing.TB, yaml string) *site {
	s := newSiteWithoutStore(t)
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	s.Store = db
	require.NoError(t, yamlfile.Parse("test", yaml, &s.Config))
	return s
}

func newSiteWithoutStore(t testing.TB) *site {
	s := &site{t: t, cluster: cluster{byID: map[string]*fakeJob{}}, now: time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)}
	s.Monitor = &Monitor{
		Observer: &s.cluster, Controller: &s.cluster, Deliver: s.deliver, sleep: func(time.Duration) {},
		OnAlert: func(a job.Alert) { s.alerts = append(s.alerts, a) },
		Logger:  logging.Plain(func(err error) { s.problems = append(s.problems, err) }),
	}
	return s
}

func (s *site) deliver(ctx context.Context) error {
	outbox, err := s.Store.Outbox(ctx)
	if s.mailDown || err != nil {
		return err
	}
	var batch store.Batch
	for _, m := range outbox {
		batch.MarkSent(m, s.now)
	}
	s.mails = append(s.mails, outbox...)
	return s.Store.Apply(ctx, batch)
}

func (s *site) start(id string, cores int, load float64) *fakeJob {
	j := &fakeJob{load: load}
	j.Job = job.Job{
		ID: id, User: "alice", Name: "run" + id, State: job.Running, Queue: "short", Nodes: []string{"n1"}, Start: s.now,
		Cores: cores, Mem: 8 * job.GiB, Elapsed: job.Some[job.Seconds](0),
	}
	j.Shape = job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: cores, MemPerNode: j.Mem}
	s.jobs, s.byID[id] = append(s.jobs, j), j
	return j
}

func (s *site) finished(id string, cores int, load, hours float64) *fakeJob {
	j := s.start(id, cores, load)
	j.State, j.Elapsed.Value, j.CPU.Value = job.Completed, job.Seconds(hours*3600), job.Seconds(hours*3600*load)
	return j
}

const interval = 5 * time.Minute

func (s *site) tick() {
	s.now = s.now.Add(interval)
	for _, j := range s.jobs {
		if j.State == job.Running {
			j.Elapsed.Value += job.Seconds(interval.Seconds())
			j.CPU.Value += job.Seconds(interval.Seconds() * min(j.load, float64(j.Cores)))
		} else if j.State == job.Pending && !j.Held && !j.Impossible {
			j.State, j.Start, j.Elapsed.Value, j.CPU.Value = job.Running, s.now, 0, 0
		}
	}
}

func (s *site) runFor(minutes int) {
	for range minutes / 5 {
		s.tick()
		require.NoError(s.t, s.Pass(s.t.Context(), s.now))
	}
}

// story lists the alerts as "09:25 1 cpu_stop resize 1".
func (s *site) story() (lines []string) {
	for _, a := range s.alerts {
		action := string(a.Action)
		if a.Would != "" {
			action = "would-" + string(a.Would)
		}
		_, suggested, _ := strings.Cut(a.Change(a.Job), "→ ")
		lines = append(lines, fmt.Sprintf("%s %s %s %s %v", a.At.Format("15:04"), a.Job.ID, a.Kind, action, suggested))
	}
	return lines
}
