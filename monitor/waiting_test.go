package monitor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// queue is a cluster whose waiting jobs can be changed. Like PBS, it keeps no note of that.
type queue struct{ *cluster }

func (q queue) Waiting(context.Context) (scheduler.Listing, error) {
	return q.list("waiting", func(s job.State) bool { return s == job.Pending })
}

func (q queue) WaitingUnder(_ context.Context, id string) (parts []scheduler.Waiting, _ error) {
	for _, j := range q.jobs {
		if j.State != job.Pending || j.ID != id && j.Submission() != id {
			continue
		}
		request := job.Request{Shape: j.Shape, TimeLimit: j.TimeLimit}
		i := slices.IndexFunc(parts, func(w scheduler.Waiting) bool { return w.Request == request })
		if i < 0 {
			i, parts = len(parts), append(parts, scheduler.Waiting{Job: j.Job, Request: request, Impossible: j.Impossible})
		}
		parts[i].Targets = append(parts[i].Targets, j.ID)
		parts[i].Count++
	}
	if parts == nil {
		return nil, scheduler.ErrUnknownJob
	}
	return parts, q.call("read", func() {})
}

func (q queue) WaitingDetail(_ context.Context, w scheduler.Waiting) (job.Detail, error) {
	return job.Detail{Script: q.find(w.Job.ID).script, Scheduler: "slurm", Shape: w.Request.Shape}, q.call("detail", func() {})
}

func (q queue) SetRequest(_ context.Context, w scheduler.Waiting, to job.Request) error {
	return q.call("set", func() {
		for _, id := range w.Targets {
			j := q.find(id)
			j.Shape, j.Cores, j.Mem, j.TimeLimit, j.Impossible, j.Stuck = to.Shape, to.Cores(), to.Mem(), to.TimeLimit, false, false
		}
	})
}

func (q queue) KeepWaiting(_ context.Context, w scheduler.Waiting, _ string) error {
	return q.call("keep", func() {
		for _, id := range w.Targets {
			q.find(id).Answer = job.Keep
		}
	})
}

func queueSite(t *testing.T, yaml string) *site {
	s := newSite(t, yaml)
	s.Observer, s.Controller = queue{&s.cluster}, queue{&s.cluster}
	return s
}

// submit adds a job of 8 cores that waits until the test starts it.
func (s *site) submit(id string) *fakeJob {
	j := s.start(id, 8, 1)
	j.Name, j.script, j.TimeLimit, j.Submit = "sweep", "#!/bin/bash\n#SBATCH -c 8\n./sweep\n", 4*3600, s.now
	j.State, j.Held, j.Start, j.Nodes, j.Elapsed = job.Pending, true, time.Time{}, nil, job.Maybe[job.Seconds]{}
	return j
}

// ran ends a job now, after an hour at a load.
func (s *site) ran(j *fakeJob, state job.State, load float64) {
	j.State, j.Start, j.End, j.Nodes = state, s.now.Add(-time.Hour), s.now, []string{"n1"}
	j.Elapsed, j.CPU = job.Some[job.Seconds](3600), job.Some(job.Seconds(3600*load))
}

// array has ten tasks, of which three have completed on one busy core.
func (s *site) array() (tasks []*fakeJob) {
	for i := range 10 {
		tasks = append(tasks, s.submit(fmt.Sprint("7_", i)))
		if i < 3 {
			s.ran(tasks[i], job.Completed, 1)
		}
	}
	return tasks
}

func (s *site) waitingStory() (lines []string) {
	for _, a := range s.alerts {
		if a.Kind.IsAboutWaiting() {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s%s: %s", a.At.Format("15:04"), a.Job.ID, a.Action, a.Would, a.Resizing)))
		}
	}
	return lines
}

func (s *site) waitingMails() int {
	return len(slices.DeleteFunc(slices.Clone(s.mails), func(m store.Message) bool { return len(m.Alerts) == 0 || !m.Alerts[0].Kind.IsAboutWaiting() }))
}

func (s *site) reasonsOn(id string) (reasons string) {
	log, err := s.Store.Log(s.t.Context(), store.LogQuery{JobID: id})
	require.NoError(s.t, err)
	for _, a := range log {
		reasons += a.Reason + "\n"
	}
	return reasons
}

const enforcing = "{mode: enforce}"

func TestWaitingTasksLoseTheirIdleCoresAfterAWarning(t *testing.T) {
	for _, policy := range []string{"standard", "strict"} {
		s := queueSite(t, "{mode: enforce, strike_gap: 30m, policy: "+policy+"}")
		tasks := s.array()
		s.runFor(30)
		assert.Equal(t, 8, tasks[9].Cores)
		s.runFor(120)
		assert.Equal(t, []string{
			"09:05 7 warn: 1 core in place of 8, for 7 waiting tasks", "09:35 7 change: 1 core in place of 8, for 7 waiting tasks",
		}, s.waitingStory())
		assert.Equal(t, job.Size{Cores: 1, Mem: 8 * job.GiB, TimeLimit: 4 * 3600}, tasks[9].Size())
		assert.Equal(t, 2, s.waitingMails())
		assert.Empty(t, s.problems)
	}
}

func TestWhatKeepsAWaitingJobAsItIs(t *testing.T) {
	each := func(change func(*fakeJob)) func(*site, []*fakeJob) {
		return func(_ *site, tasks []*fakeJob) {
			for _, j := range tasks {
				change(j)
			}
		}
	}
	script := func(body string) func(*site, []*fakeJob) { return each(func(j *fakeJob) { j.script += body }) }
	for name, c := range map[string]struct {
		yaml, reason string
		change       func(*site, []*fakeJob)
	}{
		"two runs":   {enforcing, "", func(s *site, tasks []*fakeJob) { s.ran(tasks[2], job.Failed, 1) }},
		"a busy run": {enforcing, "some runs of its work may need its cores", func(s *site, tasks []*fakeJob) { s.ran(tasks[3], job.Completed, 7) }},
		"a busy running one": {enforcing, "some runs of its work may need its cores", func(s *site, tasks []*fakeJob) {
			s.ran(tasks[3], job.Running, 7)
			tasks[3].End, tasks[3].load = time.Time{}, 7
		}},
		"other work": {enforcing, "fewer than three finished runs", func(_ *site, tasks []*fakeJob) {
			each(func(j *fakeJob) { j.script = "#!/bin/bash\n./other\n" })(nil, tasks[3:])
		}},
		"a fixed count": {enforcing, "sets --threads to 8", script("./sweep --threads 8\n")},
		"its script":    {enforcing, "its request is not changed", script("# jobcoach restart=no\n")},
		"a tight limit": {enforcing, "its time limit is 1 h 10 min", func(s *site, tasks []*fakeJob) {
			each(func(j *fakeJob) { j.TimeLimit = 4200 })(s, tasks)
			s.ran(tasks[0], job.Completed, 2)
		}},
		"keep":       {enforcing, "its owner chose to keep it", each(func(j *fakeJob) { j.Answer = job.Keep })},
		"a GPU":      {enforcing, "it uses a GPU", each(func(j *fakeJob) { j.GPUs = 1 })},
		"exempt":     {"{mode: enforce, exempt: {users: alice}}", "it is exempt", script("")},
		"little":     {"{mode: enforce, lost_core_hours: 50}", "would free too little", script("")},
		"turned off": {"{mode: enforce, resize_waiting: false}", "", script("")},
		"notify":     {"{mode: notify}", "", script("")},
		"a broken gauge": {enforcing, "the measuring is in doubt", func(s *site, _ []*fakeJob) {
			for i := range 20 {
				j := s.start(fmt.Sprint(100+i), 8, 0)
				j.Elapsed.Value, j.User = 3600, "bob"
			}
			s.Config.Overrides.IdleLately = new(false)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := queueSite(t, c.yaml)
			tasks := s.array()
			c.change(s, tasks)
			s.runFor(60)
			assert.Equal(t, 8, tasks[9].Cores)
			assert.Empty(t, s.waitingStory())
			assert.Contains(t, s.reasonsOn("7"), c.reason)
		})
	}
}

func TestNoWaitingJobIsChangedWithoutADeliveredWarning(t *testing.T) {
	s := queueSite(t, enforcing)
	tasks := s.array()
	s.mailDown = true
	s.runFor(60)
	s.mailDown = false
	s.runFor(30)
	assert.Equal(t, 8, tasks[9].Cores)
	s.runFor(5)
	assert.Equal(t, 1, tasks[9].Cores)

	s = queueSite(t, "{mode: enforce, require_consent: true}")
	tasks = s.array()
	s.runFor(120)
	assert.Equal(t, 8, tasks[9].Cores)
	assert.Equal(t, 1, s.waitingMails())
}

func TestAWarningAboutJobsThatHaveStartedIsWithdrawn(t *testing.T) {
	s := queueSite(t, enforcing)
	tasks := s.array()
	s.mailDown = true
	s.runFor(5)
	for _, j := range tasks[3:] {
		s.ran(j, job.Cancelled, 0)
	}
	s.mailDown = false
	s.runFor(10)
	assert.Zero(t, s.waitingMails())
}

func TestObserveOnlyRecordsWhatItWouldChange(t *testing.T) {
	s := queueSite(t, "{mode: observe}")
	tasks := s.array()
	s.runFor(120)
	assert.Equal(t, []string{
		"09:05 7 nonewarn: 1 core in place of 8, for 7 waiting tasks", "10:05 7 nonechange: 1 core in place of 8, for 7 waiting tasks",
	}, s.waitingStory())
	s.Config.Mode = config.Enforce
	s.runFor(30)
	assert.Equal(t, 8, tasks[9].Cores, "its owner has yet to be warned")
	assert.Equal(t, 1, s.waitingMails())
}

func TestSimilarJobsShareOneWarningAndOneKeep(t *testing.T) {
	for _, isKept := range []bool{false, true} {
		s := queueSite(t, enforcing)
		var jobs []*fakeJob
		for i := range 18 {
			jobs = append(jobs, s.submit(fmt.Sprint(10+i)))
			if i < 3 {
				s.ran(jobs[i], job.Completed, 1)
			}
		}
		changed := func() int {
			return len(slices.DeleteFunc(slices.Clone(jobs), func(j *fakeJob) bool { return j.Cores == 8 }))
		}
		s.runFor(10)
		if isKept {
			jobs[3].Answer = job.Keep
			s.runFor(60)
			assert.Zero(t, changed())
			continue
		}
		s.runFor(25)
		assert.Equal(t, 10, changed(), "at most ten in a pass")
		s.runFor(5)
		assert.Equal(t, 15, changed())
		assert.Equal(t, 2, s.waitingMails())
	}
}

func TestTheOldRequestIsPutBackIfAChangedJobFaresWorse(t *testing.T) {
	for reason, end := range map[string]func(*site, *fakeJob){
		"":                           func(s *site, j *fakeJob) { s.ran(j, job.Completed, 1) },
		"job 7_3 failed":             func(s *site, j *fakeJob) { s.ran(j, job.Failed, 1) },
		"job 7_3 ran out of time":    func(s *site, j *fakeJob) { s.ran(j, job.Timeout, 1) },
		"job 7_3 wanted more cores":  func(s *site, j *fakeJob) { s.ran(j, job.Completed, 4) },
		"job 7_3 filled its cores":   func(s *site, j *fakeJob) { s.ran(j, job.Running, 3); j.End, j.Elapsed.Value = time.Time{}, 3*3600 },
		"would not start it":         func(_ *site, j *fakeJob) { j.Impossible, j.Stuck = true, true },
		"its owner chose to keep it": func(_ *site, j *fakeJob) { j.Answer = job.Keep },
	} {
		s := queueSite(t, enforcing)
		tasks := s.array()
		s.runFor(40)
		end(s, tasks[3])
		s.runFor(120)
		if reason == "" {
			assert.Equal(t, 1, tasks[9].Cores)
			continue
		}
		assert.Equal(t, job.Size{Cores: 8, Mem: 8 * job.GiB, TimeLimit: 4 * 3600}, tasks[9].Size(), reason)
		assert.Contains(t, s.reasonsOn("7"), reason)
		if strings.HasPrefix(reason, "job") {
			s.submit("8_1")
			s.runFor(60)
			assert.Equal(t, 3, s.waitingMails(), "the next array is left alone")
		}
	}
}

func TestAChangedJobIsStoredWithTheRequestThatWasSubmitted(t *testing.T) {
	s := queueSite(t, enforcing)
	tasks := s.array()
	s.runFor(40)
	s.ran(tasks[3], job.Completed, 1)
	s.runFor(5)
	stored, err := s.Store.Attempts(t.Context(), "7_3")
	require.NoError(t, err)
	assert.Equal(t, []int{1, 8}, []int{stored[0].Cores, stored[0].Original.Cores})
}

func TestAChangeSurvivesAFaultAtAnyCall(t *testing.T) {
	for failing, calls := 0, 1; failing < calls; failing++ {
		s := queueSite(t, enforcing)
		tasks := s.array()
		s.runFor(30)
		calls = 0
		s.fault = func(string, bool) error {
			calls++
			if calls-1 == failing {
				return errInjected
			}
			return nil
		}
		s.tick()
		_ = s.Pass(t.Context(), s.now)
		s.fault = nil
		s.runFor(20)
		require.Equal(t, job.Size{Cores: 1, Mem: 8 * job.GiB, TimeLimit: 4 * 3600}, tasks[9].Size(), "call %d", failing)
		require.Equal(t, 2, s.waitingMails(), "call %d", failing)
	}
}

func TestAnswersForWaitingJobsComeThroughTheStore(t *testing.T) {
	_, oak := twoSites(t, "{mode: notify}")
	oak.Observer, oak.Controller = queue{&oak.cluster}, queue{&oak.cluster}
	tasks := oak.array()
	oak.runFor(5)
	listed, err := store.WaitingJobs.Get(t.Context(), oak.Store, "alice")
	require.NoError(t, err)
	require.Len(t, listed, 1)
	answer := func(answer job.Answer) {
		var b store.Batch
		store.WaitingAnswers.Put(&b, "7", store.RelayedAnswer{Job: underOneID(listed[0]), Answer: answer, By: "alice", At: oak.now})
		require.NoError(t, oak.Store.Apply(t.Context(), b))
		oak.runFor(10)
	}
	answer(job.Consent)
	assert.Equal(t, []string{"09:10 7 change: 1 core in place of 8, for 7 waiting tasks"}, oak.waitingStory())
	assert.Equal(t, 1, oak.waitingMails())
	answer(job.Keep)
	assert.Equal(t, job.Keep, tasks[9].Answer)
	assert.Equal(t, 8, tasks[9].Cores)
}
