package pbs

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

func TestNoListingOpensAConnectionForEachJob(t *testing.T) {
	for name, account := range map[string]string{"plain": "lab", "with text that looks like an attribute": "x\n    queue = express"} {
		t.Run(name, func(t *testing.T) {
			s := newServer()
			for _, task := range s.submit("alice", "-J 1-700 work.sh", "-A", account).tasks {
				task.state, task.exit, task.end = "X", "0", s.now
			}
			var ids []string
			for range 100 {
				ids = append(ids, job.ShortID(s.submit("alice", "next.sh", "-A", account).id))
			}
			c, ctx := s.cluster("root"), t.Context()
			for name, query := range map[string]struct {
				list func() (scheduler.Listing, error)
				jobs int
			}{
				"a user's":   {func() (scheduler.Listing, error) { return c.Jobs(ctx, scheduler.Query{User: "alice"}) }, 800},
				"everyone's": {func() (scheduler.Listing, error) { return c.Jobs(ctx, scheduler.Query{Ended: true}) }, 800},
				"an array":   {func() (scheduler.Listing, error) { return c.Jobs(ctx, scheduler.Query{IDs: []string{"1"}}) }, 700},
				"many ids":   {func() (scheduler.Listing, error) { return c.Jobs(ctx, scheduler.Query{IDs: ids}) }, 100},
				"finished":   {func() (scheduler.Listing, error) { return c.Finished(ctx, s.now, s.now) }, 800},
			} {
				s.connections = 0
				listing, err := query.list()
				require.NoError(t, err, name)
				assert.Empty(t, listing.Problems, name)
				assert.Len(t, listing.Jobs, query.jobs, name)
				assert.LessOrEqual(t, s.connections, 3, name)
			}
		})
	}
}

func TestAPassLooksAtManyIdleJobsOnAFewConnections(t *testing.T) {
	w := watch(t)
	for range 100 {
		w.submit("alice", idleJob).setHolds("u")
		w.submit("bob", idleJob).load = 8
	}
	w.passes(1)
	w.connections = 0
	w.passes(1)
	assert.Len(t, w.reasons, 100)
	assert.Less(t, w.connections, 10)
}

func TestTorqueListsManyJobsWithoutNamingThem(t *testing.T) {
	var records, ids []string
	completed := strings.SplitAfter(capture(t, "torque.txt"), "\n\n")[2]
	for i := range 50 {
		id := strconv.Itoa(100+i) + ".srv"
		records, ids = append(records, strings.Replace(completed, "43.srv", id, 1)), append(ids, id)
	}
	c, calls := recorded(directive.Torque, map[string]string{
		"qstat -f -t": strings.Join(records, "\n"), "qselect ": strings.Join(ids, "\n"), "qselect -u bob": strings.Join(ids[:20], "\n"),
	})
	listing, err := c.Jobs(t.Context(), scheduler.Query{User: "bob"})
	require.NoError(t, err)
	assert.Len(t, listing.Jobs, 20)
	assert.Len(t, *calls, 3)
}

func TestCommandsLeaveMostPortsFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ran := 0
		run := rateLimited(rate.NewLimiter(commandsPerSecond, commandsAtOnce), func(context.Context, proc.Command) (proc.Output, error) {
			ran++
			return proc.Output{}, nil
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var err error
		for err == nil {
			_, err = run(ctx, proc.Command{Name: "qstat", Args: []string{fmt.Sprint(ran)}})
		}
		assert.InDelta(t, 180, ran, 1)
		assert.ErrorContains(t, err, "to leave ports for others")
	})
}
