package pbs

import (
	"cmp"
	"context"
	"os/exec"
	"strings"

	"jobcoach/internal/doctor/check"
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
		needs.OrdinaryRights(), c.examineHistory(server),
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

func (c *Cluster) examineHistory(server map[string]string) check.Finding {
	const forgets = "the server forgets a job when it ends, so finished jobs cannot be read"
	switch {
	case c.dialect == directive.Torque && number(server["keep_completed"]) == 0:
		return check.Accounting.Fails(forgets, `qmgr -c "set server keep_completed = 3600"`)
	case c.dialect == directive.PBS && !strings.EqualFold(server["job_history_enable"], "true"):
		return check.Accounting.Fails(forgets, `qmgr -c "set server job_history_enable = True"`)
	}
	return check.Accounting.Passes("the server keeps finished jobs")
}
