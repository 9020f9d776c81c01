package pbs

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// Detail returns the script and, for a running job, all that a restart depends on.
func (c *Cluster) Detail(ctx context.Context, j job.Job) (job.Detail, error) {
	if err := checkIDs(j.ID); err != nil || j.Interactive {
		return job.Detail{}, err
	}
	d := job.Detail{Script: c.script(ctx, j), Scheduler: string(c.dialect), RanksFollowCores: c.dialect == directive.Torque}
	if j.State != job.Running {
		return d, nil
	}
	b, err := c.runningRecord(ctx, j)
	if err != nil {
		return d, err
	}
	env, isWhole := c.environment(b)
	d.Env = env
	d.Dir = env["PBS_O_WORKDIR"]
	if !isWhole {
		d.Unchecked = "its environment could not be read"
	}
	var uneven error
	d.Shape, uneven = c.shape(b.attributes)
	switch {
	case j.Array() != "":
		d.Obstacle = "one task of an array cannot be resized"
	case b.isForged():
		d.Obstacle = errForged.Error()
	case uneven != nil:
		d.Obstacle = uneven.Error()
	default:
		d.Obstacle = c.obstacleInRecord(b)
	}
	if d.Script == "" {
		d.Obstacle = cmp.Or(d.Obstacle, "its script could not be read")
	}
	err = c.checkCluster(ctx, c.job(b), b, &d)
	return d, err
}

// script reads the server's own copy, which only root may; the file that was
// submitted may have changed since.
func (c *Cluster) script(ctx context.Context, j job.Job) string {
	if c.dialect == directive.PBS {
		id := j.ID
		run := c.run
		// An array's tasks share their script.
		if array := j.Array(); array != "" {
			id = array + "[]" + strings.TrimPrefix(j.ID, job.ShortID(j.ID))
			run = c.runCached
		}
		out, _ := run(ctx, "printjob", "-s", id)
		const headerLines = 3
		if parts := strings.SplitN(out.Stdout, "\n", headerLines+1); len(parts) > headerLines && strings.HasPrefix(parts[1], "Jobscript for") {
			return strings.TrimSuffix(parts[headerLines], " \n")
		}
	}
	name := strings.NewReplacer("[", "-", "]", "").Replace(j.ID) + ".SC"
	if array := j.Array(); array != "" && c.dialect == directive.Torque {
		name = array + strings.TrimPrefix(name, job.ShortID(name))
	}
	// Torque's use_jobs_subdirs files a job under the last digit of its number.
	subfolder := fmt.Sprint("server_priv/jobs/", serial(j.ID)%10)
	for _, folder := range []string{"server_priv/jobs", subfolder, "mom_priv/jobs"} {
		if source, err := script.ReadRegularFile(filepath.Join(c.home(), folder, name)); err == nil {
			return string(source)
		}
	}
	return ""
}
