package pbs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

func queuedArray(t *testing.T, args string) (*server, scheduler.Waiting) {
	s := newServer()
	_, no := s.run("alice", "qsub", strings.Fields("-J 1-3%1 "+args+" work.sh")...)
	require.Nil(t, no)
	s.jobs[0].more = []attribute{{"array_state_count", "Queued:2 Running:1 Exiting:0 Expired:0"}}
	parts, err := s.cluster("alice").WaitingUnder(t.Context(), "1[2]")
	require.NoError(t, err)
	return s, parts[0]
}

func TestAnArraysLaterTasksStartWithItsNewRequest(t *testing.T) {
	s, w := queuedArray(t, "-l select=1:ncpus=8:mem=4gb:ompthreads=8")
	assert.Equal(t, "1[].n1: 2", fmt.Sprint(w.Job.ID, ": ", w.Count))
	to := w.Request
	to.CoresPerTask = 2
	require.NoError(t, scheduler.Change(t.Context(), s.cluster("alice"), w, to))
	s.finish(s.jobs[1], "0")
	assert.Equal(t, "(n1:ncpus=8:mem=4194304kb)", s.jobs[1].vnodes)
	assert.Equal(t, "(n1:ncpus=2:mem=4194304kb)", s.jobs[2].vnodes)
	assert.Contains(t, s.jobs[2].starts[0], "OMP_NUM_THREADS=2")

	listing, err := s.cluster("coach").Waiting(t.Context())
	require.NoError(t, err)
	require.Len(t, listing.Jobs, 1)
	assert.Equal(t, 2, listing.Jobs[0].Cores)
}

func TestAQueuesMinimumHoldsForAChange(t *testing.T) {
	s, w := queuedArray(t, "-q limited -l select=1:ncpus=8")
	d, err := s.cluster("coach").WaitingDetail(t.Context(), w)
	require.NoError(t, err)
	assert.Equal(t, 4, d.MinCores)
	assert.Empty(t, d.Obstacle)

	to := w.Request
	to.CoresPerTask = 2
	assert.ErrorContains(t, scheduler.Change(t.Context(), s.cluster("alice"), w, to), "violates queue")
	assert.Equal(t, "1:ncpus=8", s.jobs[0].asked)
}

func TestKeepingAWaitingArrayOrJob(t *testing.T) {
	s, w := queuedArray(t, "-l select=1:ncpus=8")
	_, no := s.run("alice", "qsub", "-h", "work.sh")
	require.Nil(t, no)
	c := s.cluster("alice")
	for _, id := range []string{w.Job.ID, "2", w.Job.ID} {
		parts, err := c.WaitingUnder(t.Context(), id)
		require.NoError(t, err)
		require.NoError(t, c.KeepWaiting(t.Context(), parts[0], "alice"))
		parts, err = c.WaitingUnder(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, []any{job.Keep, "work.sh"}, []any{parts[0].Job.Answer, parts[0].Job.Name}, id)
	}
}

func TestAnOwnersFileIsTheScriptOnlyIfItIsUnchanged(t *testing.T) {
	dir, c := t.TempDir(), newServer().cluster("alice")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "work.sh"), []byte("./run\n"), 0o600))
	b := block{attributes: map[string]string{"Submit_arguments": "-l select=1:ncpus=8 work.sh"}}
	own := job.Job{User: c.nameOf(t.Context(), fmt.Sprint(os.Getuid())), Submit: time.Now().Add(time.Minute)}
	assert.Equal(t, "./run\n", c.submittedScript(t.Context(), own, b, dir))
	assert.Empty(t, c.submittedScript(t.Context(), job.Job{User: own.User, Submit: time.Now().Add(-time.Hour)}, b, dir))
	assert.Empty(t, c.submittedScript(t.Context(), job.Job{User: "someone-else", Submit: own.Submit}, b, dir))
}

func TestWhoIsAuthorized(t *testing.T) {
	for list, want := range map[string]bool{"alice@n1": true, "-bob,+*": true, "bob@n1": false, "-alice,*": false, "": false} {
		assert.Equal(t, want, isAuthorized(list, "alice"), list)
	}
}
