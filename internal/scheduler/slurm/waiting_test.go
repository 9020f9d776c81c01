package slurm

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/testutil/property"
)

func waitingTask(task int, changes record) record {
	row := record{
		"JobID": "9", "JobArrayID": fmt.Sprint("9_", task), "State": "PENDING", "UserName": "alice", "UserID": "54321", "PriorityLong": "50", "SubmitTime": "900",
		"NumCPUs": "8", "NumTasks": "1", "cpus-per-task": "8", "MinMemory": "2048M", "tres-alloc": "cpu=8,mem=16384M,node=1", "TimeLimit": "1:00:00", "Comment": "mine",
	}
	maps.Copy(row, changes)
	return row
}

func TestOnlyWaitingTasksThatAskAlikeAreChangedTogether(t *testing.T) {
	rows := []record{waitingTask(2, record{"TimeLimit": "5:00"}), waitingTask(3, nil), waitingTask(4, nil), waitingTask(7, nil)}
	c := answering(map[string]string{"--states=PENDING": printed(rows, waitingFields, testDelimiter).Stdout})
	parts, err := c.WaitingUnder(t.Context(), "9")
	require.NoError(t, err)
	require.Len(t, parts, 2)
	assert.Equal(t, []string{"9_2"}, parts[1].Targets)

	var sent []string
	c.runner = func(_ context.Context, call proc.Command) (proc.Output, error) {
		sent = call.Args
		return proc.Output{}, nil
	}
	w := parts[0]
	w.Original = job.Some(w.Request)
	to := job.Request{Shape: job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 16 * job.GiB}, TimeLimit: 3600}
	require.NoError(t, c.SetRequest(t.Context(), w, to))
	assert.Equal(t, "--uid=54321 update JobId=9_[3-4,7] CPUsPerTask=2 NumCPUs=2 MinCPUsNode=2 MinMemoryNode=16384 Comment=mine jobcoach:was:1:1:0:8:0:2048:60", strings.Join(sent, " "))
}

func TestALongListOfTasksFitsInArguments(t *testing.T) {
	var rows []record
	for task := 1; task < 100_000; task += 2 {
		rows = append(rows, record{"JobArrayID": fmt.Sprint("9_", task)})
	}
	count := 0
	for _, target := range targetsOf(rows) {
		assert.Less(t, len(target), 128<<10)
		count += strings.Count(target, ",") + 1
	}
	assert.Equal(t, len(rows), count)
}

func TestAChangeIsNotedOnlyOnTheTasksThatItReached(t *testing.T) {
	const note = "jobcoach:was:1:1:0:8:0:2048:60"
	changed := queuedJob(waitingTask(1, record{"Comment": note, "NumCPUs": "2", "cpus-per-task": "2"}))
	assert.Equal(t, job.Size{Cores: 8, Mem: 16 * job.GiB, TimeLimit: 3600}, changed.Original)
	assert.Zero(t, queuedJob(waitingTask(1, record{"Comment": note, "State": "RUNNING"})).Original)
}

func TestAKeepGivenWhileWaitingHoldsForTheRun(t *testing.T) {
	for comment, want := range map[string]job.Answer{"jobcoach:keep:900": job.Keep, "jobcoach:resize:900": "", "jobcoach:keep:0": "", "jobcoach:keep:899": ""} {
		assert.Equal(t, want, queuedJob(waitingTask(1, record{"Comment": comment})).Answer, comment)
		assert.Equal(t, want, queuedJob(waitingTask(1, record{"Comment": comment, "State": "RUNNING", "StartTime": "1000"})).Answer, comment)
	}
}

func TestTheOriginalRequestReadsBack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		count := func(name string, least int) int { return rapid.IntRange(least, 999).Draw(t, name) }
		r := job.Request{TimeLimit: job.Seconds(60 * count("minutes", 1)), Shape: job.Shape{
			Nodes: count("nodes", 1), Tasks: count("tasks", 1), TasksPerNode: count("each", 0), CoresPerTask: count("cores", 1), MemPerCore: job.Bytes(count("MiB", 0)) * job.MiB,
		}}
		own := rapid.StringMatching(`([a-z:\d]{1,9}( [a-z]{1,5})?)?`).Draw(t, "comment")
		noted := withOriginal(withOriginal(own, job.Some(job.Request{})), job.Some(r))
		require.Equal(t, job.Some(r), originalIn(noted))
		require.Equal(t, own, withOriginal(noted, job.Maybe[job.Request]{}))
	})
}

func FuzzOriginal(f *testing.F) {
	f.Add("mine jobcoach:was:1:1:0:8:0:2048:60")
	f.Fuzz(func(t *testing.T, comment string) {
		if r := originalIn(comment); r.Known {
			require.True(t, r.Value.Cores() > 0 && r.Value.Mem() >= 0, r)
		}
	})
}
