package pbs

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

// Examine only reads.
func (c *Cluster) Examine(ctx context.Context, needs check.Needs) []check.Finding {
	const remedy = "see that qstat -B works here; a service may lack the PATH of your shell"
	out, err := c.run(ctx, "qstat", "-B", "-f")
	servers := blocks(out.Stdout, "Server:")
	if err != nil {
		return []check.Finding{check.Scheduler.Fails(err, remedy)}
	} else if len(servers) == 0 {
		return []check.Finding{check.Scheduler.Fails("qstat -B -f names no server", remedy)}
	}
	server := servers[0].attributes
	found := []check.Finding{
		check.Scheduler.Passes("%s %s answers, on %s", c.dialect.Title(), cmp.Or(server["pbs_version"], "of an unknown version"), servers[0].heading),
		needs.OrdinaryRights(), c.examineHistory(ctx, server, needs.PassGap),
	}
	if !needs.IsRoot {
		return found
	}
	found[1] = check.Rights.Passes("root may restart jobs, if this is the server's host")
	if _, err := exec.LookPath("printjob"); err != nil && c.dialect == directive.PBS {
		return append(found, check.Scripts.Warns("printjob is not on PATH, so no script can be read, and no job is restarted",
			"run the monitor on the server's host, with PBS's bin folder on PATH"))
	}
	return found
}

// examineHistory wants finished jobs kept for two passes, so that a slow or failed one loses none.
func (c *Cluster) examineHistory(ctx context.Context, server map[string]string, gap time.Duration) check.Finding {
	const forgets = "the server forgets a job when it ends, so finished jobs cannot be read"
	enough := int(max(time.Hour, 4*gap).Seconds())
	// An unset job_history_duration is two weeks.
	kept := duration(cmp.Or(server["job_history_duration"], "336:00:00")).Value
	holder := "the server"
	remedy := fmt.Sprintf(`qmgr -c "set server job_history_duration = %d"`, enough)
	if c.dialect == directive.Torque {
		var queue string
		kept, queue = c.shortestKeep(ctx, server)
		remedy = fmt.Sprintf(`qmgr -c "set server keep_completed = %d"`, enough)
		if queue != "" {
			holder = "queue " + queue
			remedy = fmt.Sprintf(`qmgr -c "set queue %s keep_completed = %d"`, queue, enough)
		}
	}
	short := fmt.Sprintf("%s keeps a finished job for %s, and passes are up to %s apart", holder, kept, job.Seconds(gap.Seconds()))
	switch {
	case c.dialect == directive.PBS && !strings.EqualFold(server["job_history_enable"], "true"):
		return check.Accounting.Fails(forgets, `qmgr -c "set server job_history_enable = True"`)
	case kept == 0:
		return check.Accounting.Fails(strings.Replace(forgets, "the server", holder, 1), remedy)
	case kept.Duration() < gap:
		return check.Accounting.Fails(short+", so the monitor misses jobs", remedy)
	case kept.Duration() < 2*gap:
		return check.Accounting.Warns(short+", so a late pass misses jobs", remedy)
	}
	return check.Accounting.Passes("the server keeps finished jobs for %s", kept)
}

// shortestKeep returns the least keep_completed of Torque's execution queues, and the queue if that is its own.
func (c *Cluster) shortestKeep(ctx context.Context, server map[string]string) (kept job.Seconds, queue string) {
	out, _ := c.run(ctx, "qstat", "-Q", "-f")
	queues := slices.DeleteFunc(blocks(out.Stdout, "Queue:"), func(q block) bool {
		return strings.EqualFold(q.attributes["queue_type"], "route")
	})
	keepOf := func(q block) int { return number(cmp.Or(q.attributes["keep_completed"], server["keep_completed"])) }
	var shortest block
	if len(queues) > 0 {
		shortest = slices.MinFunc(queues, func(a, b block) int { return cmp.Compare(keepOf(a), keepOf(b)) })
	}
	if shortest.attributes["keep_completed"] != "" {
		queue = shortest.heading
	}
	return job.Seconds(keepOf(shortest)), queue
}
