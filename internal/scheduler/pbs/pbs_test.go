package pbs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/testutil/property"
)

func capture(t testing.TB, name string) string {
	content, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(content)
}

// recorded is a cluster on which the given command lines print their output,
// and all others fail. It also returns the lines that were run.
func recorded(dialect directive.Dialect, outputs map[string]string) (*Cluster, *[]string) {
	var calls []string
	return &Cluster{dialect: dialect, seesGroups: true, now: time.Now, runner: func(_ context.Context, c proc.Command) (proc.Output, error) {
		line := c.Name + " " + strings.Join(c.Args, " ")
		calls = append(calls, line)
		if out, ok := outputs[line]; ok {
			return proc.Output{Stdout: out}, nil
		}
		return proc.Output{}, errors.New(line + " failed")
	}}, &calls
}

func status(t *testing.T, id, record string) scheduler.Status {
	c, _ := recorded(directive.PBS, map[string]string{"qstat -f -t -x " + id: record})
	s, err := c.Status(t.Context(), job.Job{ID: id})
	require.NoError(t, err)
	return s
}

func summaries(listing scheduler.Listing) (lines []string) {
	for _, j := range listing.Jobs {
		used := "?"
		if load, measured := j.Load(); measured {
			used = fmt.Sprint(load)
		}
		lines = append(lines, fmt.Sprintf("%s %s %s %s of %d on %v", j.ID, j.User, j.State, used, j.Cores, j.Nodes))
	}
	return lines
}

func TestAJobsLife(t *testing.T) {
	want := job.Job{
		Cluster: "n1", Submit: time.Date(2026, 12, 25, 4, 22, 37, 0, time.UTC),
		ID: "0.n1", User: "alice", Name: "busy_then_idle", Layout: "select=1:ncpus=4:mem=2gb", State: job.Pending, Queue: "workq", Cores: 4, Mem: 2 * job.GiB, TimeLimit: 1800,
		Waiting: "Not Running: Not enough free nodes available",
	}
	assert.Equal(t, want, status(t, "0", capture(t, "queued.txt")).Job)

	want.State, want.Waiting, want.Account, want.Nodes = job.Running, "", "lab", []string{"n1"}
	want.Start, want.MemPeak, want.VMemPeak = time.Date(2026, 12, 25, 4, 22, 55, 0, time.UTC), 321196*job.KiB, 328948*job.KiB
	want.Elapsed, want.CPU = job.Some[job.Seconds](48), job.Some[job.Seconds](23)
	assert.Equal(t, want, status(t, "0", capture(t, "running-busy.txt")).Job)

	want.Elapsed.Value, want.CPU.Value = 308, 32
	assert.Equal(t, want, status(t, "0", capture(t, "running-idle.txt")).Job)

	want.State, want.Elapsed.Value, want.End = job.Completed, 332, time.Date(2026, 12, 25, 4, 28, 28, 0, time.UTC)
	assert.Equal(t, want, status(t, "0", capture(t, "finished.txt")).Job)
}

func TestIdlenessComesFromCPUTime(t *testing.T) {
	record := capture(t, "running-idle.txt")
	require.Contains(t, record, "cpupercent = 48")
	for _, percent := range []string{"0", "48", "400"} {
		load, _ := status(t, "0", strings.Replace(record, "cpupercent = 48", "cpupercent = "+percent, 1)).Load()
		assert.InDelta(t, 32.0/308, load, 1e-9)
	}
}

func TestAStoppedJobHasNotEnded(t *testing.T) {
	s := status(t, "335.n1", capture(t, "held-after-rerun.txt"))
	assert.Equal(t, job.Pending, s.State)
	assert.Equal(t, 1, s.Restarts)
	assert.True(t, s.HeldByStop)
	assert.Equal(t, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 8, MemPerNode: 4 * job.GiB, Native: "1:ncpus=8:mem=4gb"}, s.Shape)
}

func TestEndings(t *testing.T) {
	for exit, want := range map[string]job.State{"1": job.Failed, "271": job.Cancelled, "-11": job.Cancelled, "-27": job.OutOfMemory, "-29": job.Timeout} {
		record := strings.Replace(capture(t, "finished.txt"), "Exit_status = 0", "Exit_status = "+exit, 1)
		assert.Equal(t, want, status(t, "0", record).State, exit)
	}
}

func TestADeletedJobHasNotFailed(t *testing.T) {
	record := strings.NewReplacer("Exit_status = 0", "Exit_status = 143", "substate = 92", "substate = 91").Replace(capture(t, "finished.txt"))
	assert.Equal(t, job.Cancelled, status(t, "0", record).State)
}

func TestArrays(t *testing.T) {
	c, _ := recorded(directive.PBS, map[string]string{
		"qstat -f -t": capture(t, "array.txt"), "qstat -f -t -x 355[]": capture(t, "array.txt"), "qstat -f -t -x 355": "",
		"qselect -T": "355[1].n1 355[2].n1 355[3].n1 355[4].n1",
	})
	want := []string{
		"355[1].n1 alice completed 0 of 8 on [n1]", "355[2].n1 alice running ? of 8 on [n1]",
		"355[3].n1 alice running ? of 8 on [n1]", "355[4].n1 alice pending ? of 8 on []",
	}
	for _, id := range []string{"355[]", "355"} {
		listing, err := c.Jobs(t.Context(), scheduler.Query{IDs: []string{id}})
		require.NoError(t, err)
		assert.Equal(t, want, summaries(listing))
	}
	running, err := c.Running(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want[1:3], summaries(running))
	assert.False(t, running.Jobs[0].CPU.Known, "it has not been sampled yet")
}

func TestHoldsThatSomeoneMustRelease(t *testing.T) {
	s := newServer()
	s.submit("alice", "-h work.sh")
	s.submit("alice", "-W depend=afterok:1 work.sh")
	s.submit("alice", "-h -J 1-3 work.sh")
	stuck, err := s.cluster("root").Stuck(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"1.n1 alice pending ? of 1 on []", "3[].n1 alice pending ? of 1 on []"}, summaries(stuck))

	for id, want := range map[string]string{"2": "held for its dependency afterok:1.n1", "3[1]": "held"} {
		now, err := s.cluster("alice").Status(t.Context(), job.Job{ID: id})
		require.NoError(t, err)
		assert.Equal(t, want, now.Waiting)
	}
}

func TestAUsersJobsWithAndWithoutHistory(t *testing.T) {
	s := newServer()
	s.submit("alice", "next.sh")
	s.submit("alice", "work.sh")
	s.submit("bob", "work.sh")
	want := []string{"1.n1 alice completed ? of 1 on [n1]", "2.n1 alice running ? of 1 on [n1]"}
	for _, want := range [][]string{want, want[1:]} {
		listing, err := s.cluster("alice").Jobs(t.Context(), scheduler.Query{User: "alice"})
		require.NoError(t, err)
		assert.Equal(t, want, summaries(listing))
		s.noHistory = true
	}
}

func TestOnlyTheServerSaysThatAJobIsUnknown(t *testing.T) {
	s := newServer()
	s.submit("alice", "next.sh")
	c := s.cluster("alice")
	assert.False(t, c.NoSuchJob(t.Context(), "1"))
	assert.True(t, c.NoSuchJob(t.Context(), "2"))
	_, err := c.Status(t.Context(), job.Job{ID: "2"})
	require.ErrorIs(t, err, scheduler.ErrUnknownJob)

	s.down = true
	assert.False(t, c.NoSuchJob(t.Context(), "2"))
	_, err = c.Status(t.Context(), job.Job{ID: "2"})
	assert.ErrorContains(t, err, "cannot connect")
}

func TestOnlyIDsReachACommand(t *testing.T) {
	c, calls := recorded(directive.PBS, nil)
	for _, id := range []string{"", "-x", "workq", "1 2", "1@elsewhere", "1\n"} {
		_, err := c.Jobs(t.Context(), scheduler.Query{IDs: []string{id}})
		require.ErrorContains(t, err, "not a PBS job id")
		require.ErrorContains(t, c.Cancel(t.Context(), job.Job{ID: id}), "not a PBS job id")
	}
	assert.Empty(t, *calls)
}

func TestAWideJobKeepsAllItsCores(t *testing.T) {
	vnodes := strings.Repeat("+(node:ncpus=64:mem=2097152kb)", 2000)[1:]
	record := strings.Replace(capture(t, "running-busy.txt"), "(n1:ncpus=4:mem=2097152kb)", folded(vnodes, 70), 1)
	assert.Equal(t, 128000, status(t, "0", record).Cores)
}

func TestLimits(t *testing.T) {
	c, _ := recorded(directive.PBS, map[string]string{
		"qstat -Q -f": capture(t, "queues.txt"), "qstat -B -f": "Server: n1\n    default_queue = workq\n", "pbsnodes -av": capture(t, "pbsnodes.txt"),
	})
	limits, err := c.Limits(t.Context())
	require.NoError(t, err)
	assert.True(t, limits.Queues["workq"].Default)
	q := limits.Queues["limited"]
	assert.Equal(t, []any{false, 16, 64 * job.GiB, 24 * time.Hour}, []any{q.Default, q.MaxCores, q.MaxMem, q.MaxTime})
	nodes, err := c.Nodes(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]scheduler.Node{"n1": {Cores: 64, Mem: 256 * job.GiB}}, nodes)
}

func torque(t *testing.T) (*Cluster, *[]string) {
	all := capture(t, "torque.txt")
	records := strings.SplitAfter(all, "\n\n")
	return recorded(directive.Torque, map[string]string{
		"qstat -f -t": all, "qstat -f -t 41.srv": records[0], "qstat -f -t 43.srv": records[2], "qstat -Q -f": "Queue: batch\n",
		"qselect ": "41.srv 42[3].srv 43.srv", "qselect -s C": "43.srv",
		"pbsnodes -a": "a\n     np = 16\n     status = rectime=1,loadave=3.50,ncpus=16\n",
	})
}

func TestTorqueRecords(t *testing.T) {
	c, _ := torque(t)
	running, err := c.Running(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"41.srv alice running 10 of 16 on [a b]", "42[3].srv bob running 1 of 3 on [a]"}, summaries(running))
	wide, task := running.Jobs[0], running.Jobs[1]
	assert.Equal(t, []any{16 * job.GiB, 1, false}, []any{wide.Mem, wide.Restarts, wide.FirstNodeOnly})
	assert.Equal(t, []any{6 * job.GiB, 2, true}, []any{task.Mem, task.GPUs, task.NoRerun})

	finished, err := c.Finished(t.Context(), wide.Start, wide.Start)
	require.NoError(t, err)
	assert.Equal(t, []string{"43.srv bob timeout 1 of 1 on [b]"}, summaries(finished))

	nodes, err := c.Nodes(t.Context())
	require.NoError(t, err)
	assert.Equal(t, scheduler.Node{Cores: 16, Load: job.Some(3.5)}, nodes["a"])
}

func TestTorqueResizeKeepsMemoryAndProperties(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PBS_HOME", home)
	require.NoError(t, os.MkdirAll(filepath.Join(home, "server_priv/jobs"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(home, "server_priv/jobs/41.srv.SC"), []byte("sleep 1\n"), 0o600))
	c, _ := torque(t)
	d, err := c.Detail(t.Context(), job.Job{ID: "41.srv", State: job.Running})
	require.NoError(t, err)
	assert.Equal(t, "sleep 1\n", d.Script)
	assert.Empty(t, d.Obstacle)
	to := d.Shape
	to.CoresPerTask, to.MemPerCore = 2, 4*job.GiB
	assert.Equal(t, "nodes=2:ppn=2:fast,pmem=4194304kb", c.resources(to))
}

func TestTorqueDoesNotReviveACompletedJob(t *testing.T) {
	c, calls := torque(t)
	require.NoError(t, c.Stop(t.Context(), job.Job{ID: "43.srv", Start: time.Date(2026, 12, 25, 3, 0, 0, 0, time.UTC)}))
	assert.Equal(t, []string{"qstat -f -t 43.srv"}, *calls)
}

func TestValuesSurviveFoldingAnywhere(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.StringMatching(`[A-Za-z][\w.]{0,20}`), rapid.StringMatching(`[ -~]{0,200}`)).Draw(t, "attributes")
		width, record := rapid.IntRange(1, 80).Draw(t, "width"), "Job Id: 1.n1\n"
		for name, value := range want {
			record += "    " + name + " = " + folded(value, width) + "\n"
		}
		require.Equal(t, []block{{heading: "1.n1", attributes: want}}, blocks(record+"\n", "Job Id:"))
	})
}

func FuzzQstat(f *testing.F) {
	for _, name := range []string{"running-busy.txt", "finished.txt", "held-after-rerun.txt", "array.txt", "torque.txt"} {
		f.Add(capture(f, name))
	}
	f.Fuzz(func(t *testing.T, output string) {
		for _, dialect := range []directive.Dialect{directive.PBS, directive.Torque} {
			c, _ := recorded(dialect, nil)
			all, listed := blocks(output, "Job Id:"), map[string]bool{}
			for _, j := range c.listing(t.Context(), all, func(string) bool { return true }).Jobs {
				require.NoError(t, checkIDs(j.ID))
				require.False(t, listed[j.ID], "listed twice")
				listed[j.ID] = true
				require.True(t, min(j.Cores, j.GPUs) >= 0 && min(j.Mem, j.MemPeak) >= 0 && min(j.CPU.Value, j.Elapsed.Value) >= 0, "%+v", j)
			}
			for _, b := range all {
				if shape, err := c.shape(b.attributes); err == nil {
					require.Positive(t, shape.Cores())
					require.NotEmpty(t, c.resources(shape))
				}
			}
		}
	})
}

func TestTorqueMayKeepAScriptInASubfolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PBS_HOME", home)
	folder := filepath.Join(home, "server_priv", "jobs", "2")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "42.srv.SC"), []byte("./run\n"), 0o600))
	c, _ := torque(t)
	assert.Equal(t, "./run\n", c.script(t.Context(), job.Job{ID: "42.srv"}))
	assert.Equal(t, "./run\n", c.script(t.Context(), job.Job{ID: "42[3].srv"}))
}

func TestAListingSaysWhyItHasNoFinishedJobs(t *testing.T) {
	c := &Cluster{dialect: directive.PBS, runner: func(_ context.Context, call proc.Command) (proc.Output, error) {
		if strings.Contains(strings.Join(call.Args, " "), "-x") {
			return proc.Output{Stderr: "qselect: PBS is " + noHistory}, errors.New("exit status 1")
		}
		return proc.Output{}, nil
	}}
	listing, err := c.Jobs(t.Context(), scheduler.Query{User: "alice"})
	require.NoError(t, err)
	assert.ErrorContains(t, listing.NoHistory, "job_history_enable")
}
