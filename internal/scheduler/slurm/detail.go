package slurm

import (
	"context"
	"fmt"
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
	d.Shape = shape(row)
	d.Dir = row["WorkDir"]
	s, err := c.restartFactsOf(ctx, j)
	if err != nil {
		return d, fmt.Errorf("reading the limits for job %s: %w", j.ID, err)
	}
	c.addEnvironment(ctx, j, s.config, &d)
	c.addRestartFacts(ctx, j, row, s, &d)
	return d, nil
}

// script asks the controller first, which forgets a job minutes after its end.
func (c *Cluster) script(ctx context.Context, j job.Job) string {
	// This exits 0 even if it fails.
	out, _ := c.run(ctx, "scontrol", []string{"write", "batch_script", j.ID, "-"})
	if strings.HasPrefix(out.Stdout, "#!") {
		return out.Stdout
	}
	stored, _ := c.stored(ctx, j, "--batch-script")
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
func (c *Cluster) stored(ctx context.Context, j job.Job, what ...string) (string, error) {
	out, err := c.run(ctx, "sacct", append(what, "--jobs="+j.ID))
	const headerLines = 2
	if parts := strings.SplitN(out.Stdout, "\n", headerLines+1); len(parts) > headerLines {
		// It is printed again for each piece of a resized job.
		first, _, _ := strings.Cut(parts[headerLines], parts[0]+"\n"+parts[1]+"\n")
		return first, err
	}
	return "", err
}

func (c *Cluster) addEnvironment(ctx context.Context, j job.Job, config record, d *job.Detail) {
	stored, err := c.stored(ctx, j, "--env-vars")
	d.Env = variablesIn(stored)
	if d.Env == nil {
		const accountingLag = 60
		d.Unchecked = "Slurm does not show the variables that the job was submitted with"
		d.AskAgain = strings.Contains(config["AccountingStoreFlags"], "job_env") && (err != nil || j.Elapsed.Value < accountingLag)
	}
}

// Environment implements scheduler.EnvironmentReader.
func (c *Cluster) Environment(ctx context.Context, j job.Job) map[string]string {
	if checkIDs(j.ID) != nil {
		return nil
	}
	stored, _ := c.stored(ctx, j, "--env-vars")
	return variablesIn(stored)
}

var variableLine = text.Pattern(`(?m)^(\w+)=(.*)$`)

// variablesIn takes the first line of a value that has several. It returns nil if there are none.
func variablesIn(stored string) (env map[string]string) {
	for _, m := range variableLine().FindAllStringSubmatch(stored, -1) {
		if env == nil {
			env = map[string]string{}
		}
		env[m[1]] = m[2]
	}
	return env
}
