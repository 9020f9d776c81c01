package slurm

import (
	"context"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Detail returns the script and, for a running job, all that a restart depends
// on. A script that Slurm did not keep is left empty.
func (c *Cluster) Detail(ctx context.Context, j job.Job) (job.Detail, error) {
	if err := checkIDs(j.ID); err != nil || j.Interactive {
		return job.Detail{}, err
	}
	d := job.Detail{Script: c.script(ctx, j), Scheduler: "slurm"}
	if j.State != job.Running {
		return d, nil
	}
	row, err := c.queueRow(ctx, j.ID)
	if err != nil {
		return d, err
	}
	d.Shape, d.Env, d.Dir = shape(row), c.environment(ctx, j), row["WorkDir"]
	if d.Env == nil {
		d.Unchecked = "Slurm does not show the variables that it was submitted with"
	}
	return d, c.addRestartFacts(ctx, j, row, &d)
}

// script asks the controller first, which forgets a job minutes after its end.
func (c *Cluster) script(ctx context.Context, j job.Job) string {
	// This exits 0 even if it fails.
	out, _ := c.run(ctx, "scontrol", []string{"write", "batch_script", j.ID, "-"})
	if strings.HasPrefix(out.Stdout, "#!") {
		return out.Stdout
	}
	stored := c.stored(ctx, j, "--batch-script")
	if !strings.HasPrefix(stored, "#!") {
		return ""
	}
	// Before 24.11, sacct adds a newline.
	if strings.HasSuffix(stored, "\n\n") {
		return stored[:len(stored)-1]
	}
	return stored
}

// stored returns what accounting keeps only if AccountingStoreFlags says so.
func (c *Cluster) stored(ctx context.Context, j job.Job, what string) string {
	out, _ := c.run(ctx, "sacct", []string{what, "--jobs=" + j.ID})
	const headerLines = 2
	if parts := strings.SplitN(out.Stdout, "\n", headerLines+1); len(parts) > headerLines {
		return parts[headerLines]
	}
	return ""
}

// environment is nil unless AccountingStoreFlags has job_env. Of a value with several lines,
// it has the first.
func (c *Cluster) environment(ctx context.Context, j job.Job) (env map[string]string) {
	for _, m := range variableLine().FindAllStringSubmatch(c.stored(ctx, j, "--env-vars"), -1) {
		if env == nil {
			env = map[string]string{}
		}
		env[m[1]] = m[2]
	}
	return env
}

var variableLine = text.Pattern(`(?m)^(\w+)=(.*)$`)
